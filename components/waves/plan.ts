import { durationSeconds } from "../input/units";
import { listClusters, type Participant } from "./member";
import { owesSoak } from "./record";
import type { RolloutSettings } from "./settings";

/** Sorts clusters into their waves. Those that `waves` does not name form the last one. */
export function inWaves<T extends { readonly name: string }>(
  clusters: readonly T[],
  waves: RolloutSettings["waves"],
): T[][] {
  const byName = new Map(clusters.map((cluster) => [cluster.name, cluster]));
  const named = new Set(waves.flat());
  const rest = clusters.filter(({ name }) => !named.has(name));
  return [...waves.map((names) => names.flatMap((name) => byName.get(name) ?? [])), ...(rest.length > 0 ? [rest] : [])];
}

/** One line for each wave that has a disruptive change. */
export function describePlan(waves: readonly Participant[][], { soak, maxParallel }: RolloutSettings): string[] {
  const soakTime = durationSeconds(soak) > 0 && soak.replace(/(?<=[hm])0s$/, "").replace(/(?<=h)0m$/, "");
  return waves.flatMap((wave, index) => {
    const due = wave.filter(({ isDisruptive }) => isDisruptive);
    if (due.length === 0) return [];
    const earlier = waves.slice(0, index).flatMap((clusters) => clusters.filter(({ member }) => !member.paused));
    const soaks = soakTime && earlier.some(({ isDisruptive, live }) => isDisruptive || owesSoak(live));
    const start = soaks
      ? `, after a soak of ${soakTime}`
      : earlier.length > 0 && ", if the waves before it are healthy";
    const limit = maxParallel && due.length > maxParallel && ` (${maxParallel} at a time)`;
    return [`wave ${index + 1}${start || ""}: ${listClusters(due)}${limit || ""}`];
  });
}
