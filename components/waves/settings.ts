import { closest } from "fastest-levenshtein";
import type { z } from "zod";
import { dnsLabel, integer } from "../input/fields";
import type { Problem } from "../input/invalid";
import { listOf, optional, section, uniqueValues, withDefault } from "../input/schema";
import { duration } from "../input/units";

export const rolloutShape = {
  waves: withDefault(
    listOf(listOf(dnsLabel)),
    [],
    "The clusters of each wave, in order, as in `[[canary], [search, billing]]`. Clusters that are not named form the last wave.",
  ),
  maxParallel: optional(
    integer(1, 2000),
    "How many clusters of a wave may upgrade or roll at once. By default, all of them may.",
  ),
  soak: withDefault(duration, "0s", "How long a wave must stay healthy after it has finished, before the next starts."),
};

export const rolloutSchema = section(rolloutShape, ({ waves }, validator) => {
  if (!validator.valid("waves")) return;
  const requireUnique = uniqueValues(validator);
  waves.forEach((names, index) => {
    if (names.length === 0) validator.refuse(`waves.${index}`, "is empty. Name a cluster, or remove this wave.");
    names.forEach((name, place) => requireUnique(`cluster ${name}`, `waves.${index}.${place}`));
  });
});

export type RolloutSettings = z.output<typeof rolloutSchema>;

export const rolloutKey = {
  rollout: optional(
    rolloutSchema,
    "Takes upgrades, and changes that roll nodes, through the clusters in waves. Without it, all clusters change at once.",
  ),
};

const MOST_SUGGESTIONS = 20;

/** The names in `waves` that no cluster has. A misspelt canary would otherwise upgrade with the last wave. */
export function unknownClusters({ waves }: Pick<RolloutSettings, "waves">, clusters: readonly string[]): Problem[] {
  const known = new Set(clusters);
  return waves
    .flatMap((names, index) => names.map((name, place) => ({ name, key: `waves.${index}.${place}` })))
    .filter(({ name }) => !known.has(name))
    .map(({ name, key }, count) => {
      const nearest = clusters.length > 0 && count < MOST_SUGGESTIONS && closest(name, [...clusters]);
      const fix = nearest ? `Did you mean ${nearest}? If not, take it out of the wave.` : "Take it out of the wave.";
      return { key, message: `there is no cluster ${name}. ${fix}` };
    });
}
