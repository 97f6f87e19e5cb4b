import type { Effect } from "./rule";

export type PoolSize = { readonly replicas: number } | { readonly min: number; readonly max: number };

/** A key whose change reaches a pool's nodes. */
export interface Cause {
  readonly key: string;
  readonly effect: Effect;
  readonly unannounced?: boolean;
}

export interface PoolChange {
  /** Absent for a pool that does not exist yet. */
  readonly live?: { readonly size: PoolSize; readonly nodes: number };
  readonly size: PoolSize;
  readonly inPlace: boolean;
  readonly causes: readonly Cause[];
}

export function nodeCount(count: number): string {
  return count === 1 ? "1 node" : `${count} nodes`;
}

export function boundsOf(size: PoolSize): [min: number, max: number] {
  return "replicas" in size ? [size.replicas, size.replicas] : [size.min, size.max];
}

/** How many of today's nodes the change replaces or updates. Those that a scale-down removes do not count. */
export function rolledNodes({ live, size, inPlace, causes }: PoolChange): number {
  return causes.some((cause) => rolls(cause, inPlace)) ? Math.min(live?.nodes ?? 0, boundsOf(size)[1]) : 0;
}

function rolls({ effect }: Cause, inPlace: boolean): boolean {
  return effect === "rolls" || (effect === "machines" && !inPlace);
}

/** What a change does to a pool's nodes, and which keys cause it, in one line. */
export function forecast(change: PoolChange): string {
  const { live, size, inPlace, causes } = change;
  const [min, max] = boundsOf(size);
  if (!live) return `new pool, with ${min === max ? "" : `${min} to `}${nodeCount(max)}`;

  const rolled = rolledNodes(change);
  const rolling = causes.filter((cause) => rolled > 0 && rolls(cause, inPlace));
  const gentle = causes.filter((cause) => !rolling.includes(cause));
  const because = (found: Cause[]): string => `(${[...new Set(found.map(({ key }) => key))].join(", ")})`;
  const parts = [
    resizing(live, size),
    rolled > 0 &&
      `${inPlace ? `updates ${nodeCount(rolled)} in place` : `replaces ${nodeCount(rolled)}`} ${because(rolling)}`,
    gentle.length > 0 && `reaches new nodes only ${because(gentle)}`,
  ];
  return parts.filter(Boolean).join("; ") || "nothing happens to its nodes";
}

function resizing(live: NonNullable<PoolChange["live"]>, size: PoolSize): string | undefined {
  if ("replicas" in size) {
    const from = "replicas" in live.size ? live.size.replicas : live.nodes;
    if (from !== size.replicas) return `scales from ${from} to ${size.replicas} (replicas)`;
    return "replicas" in live.size ? undefined : `stops autoscaling at ${nodeCount(from)} (replicas)`;
  }
  if ("min" in live.size && live.size.min === size.min && live.size.max === size.max) return undefined;
  const target = Math.min(Math.max(live.nodes, size.min), size.max);
  const scaling = target === live.nodes ? "" : `scales from ${live.nodes} to ${target}, then `;
  return `${scaling}autoscales between ${size.min} and ${size.max} (autoScaling)`;
}
