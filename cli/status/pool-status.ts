import { leastNodes, readyNodes } from "../../components/diagnosis/facts";
import { printable } from "../../components/diagnosis/finding";
import { UPDATES } from "../../components/diagnosis/pool-conditions";
import { isPausedAt } from "../../components/diagnosis/time";
import type { LivePool } from "../../components/hypershift/node-pool-api";
import { isSameRelease, parseRelease, type Release } from "../../components/input/release";
import { condition } from "../../components/kubernetes/objects";
import { isRolling, type MachineGroup } from "../../components/node-pool/machines";
import type { DeclaredPool } from "./declared";

export interface PoolStatus {
  readonly name: string;
  readonly state:
    "missing" | "deleting" | "unhealthy" | "paused" | "creating" | "updating" | "scaling" | "behind" | "ready";
  readonly version?: string;
  readonly wantedVersion?: string;
  /** Whether the stack file has a release that the NodePool has not been given. */
  readonly behind: boolean;
  /** `min` and `max` are the same unless the pool is autoscaled. */
  readonly nodes?: { readonly ready: number; readonly min: number; readonly max: number };
  readonly rolling?: string;
}

/** A release that is named by its digest has no version until the operator has read it. */
export function nameOfRelease({ version, image }: Release): string {
  return version ?? printable(image.replace(/^.*@(sha256:.{12}).*$/, "$1").replace(/^.*\//, ""));
}

export function isBehind(liveImage: string | undefined, wanted: Release | undefined): boolean {
  return wanted !== undefined && !isSameRelease(liveImage, wanted.image);
}

export function isInPlace({ spec }: LivePool): boolean {
  return spec?.management?.upgradeType === "InPlace";
}

/** A pool's conditions say what a roll changes, but miss some rolls. Cluster API's object shows them all. */
function rollOf(pool: LivePool, group: MachineGroup | undefined): string | undefined {
  if (!pool.status?.version || leastNodes(pool) + readyNodes(pool) === 0) return undefined;
  const changes = Object.entries(UPDATES).flatMap(([type, what]) =>
    condition(pool, type)?.status === "True" ? what : [],
  );
  const rolls = group !== undefined && isRolling(group, isInPlace(pool));
  if (!rolls && changes.length === 0) return undefined;
  const { replicas = 0, updatedReplicas = 0 } = group?.status ?? {};
  const progress = isInPlace(pool) ? " (in place)" : rolls ? ` (${replicas - updatedReplicas} old left)` : "";
  return (changes.join(", ") || "nodes") + progress;
}

export function missingPool({ name, release }: DeclaredPool): PoolStatus {
  return { name, state: "missing", wantedVersion: release && nameOfRelease(release), behind: true };
}

export interface PoolView {
  readonly pool: LivePool;
  readonly group?: MachineGroup;
  readonly declared?: DeclaredPool;
  readonly hasFault: boolean;
  /** Gives the name of a release, with the help of what the pool's cluster knows of it. */
  nameOf(release: Release): string;
}

export function poolStatus({ pool, group, declared, hasFault, nameOf }: PoolView, now: number): PoolStatus {
  const image = pool.spec?.release?.image;
  const min = leastNodes(pool);
  const nodes = { ready: readyNodes(pool), min, max: pool.spec?.autoScaling?.max ?? min };
  const behind = isBehind(image, declared?.release);
  const rolling = rollOf(pool, group);
  const states: [PoolStatus["state"], unknown][] = [
    ["unhealthy", hasFault],
    ["deleting", pool.metadata.deletionTimestamp],
    ["paused", isPausedAt(pool.spec?.pausedUntil, now)],
    ["creating", !pool.status?.version && nodes.ready < min],
    ["updating", rolling],
    ["scaling", nodes.ready < min || nodes.ready > nodes.max],
    ["behind", behind],
  ];
  return {
    name: pool.metadata.name,
    state: states.find(([, applies]) => applies)?.[0] ?? "ready",
    version: pool.status?.version ? printable(pool.status.version) : undefined,
    wantedVersion: nameOf(declared?.release ?? parseRelease(image ?? "")) || undefined,
    behind,
    nodes,
    rolling,
  };
}
