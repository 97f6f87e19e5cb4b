import { isDeepStrictEqual } from "node:util";
import { counted } from "../input/counted";
import { minorsBetween } from "../input/release";
import type { ChangeRule } from "./rule";

export type PoolSize = { readonly replicas: number } | { readonly min: number; readonly max: number };

/** A changed key that affects a pool's nodes. */
export interface Cause extends Pick<
  ChangeRule,
  "key" | "effect" | "unannounced" | "uncertain" | "fromRelease" | "ignoredInPlace"
> {
  /** The roll begins as soon as the cluster's upgrade does. */
  readonly withUpgrade?: boolean;
  /** The Secret or ConfigMap whose content changes. Absent for a change to a spec. */
  readonly content?: { readonly kind: string; readonly name: string };
}

export function causeOf(rule: ChangeRule, key = rule.key): Cause {
  const { effect, unannounced, uncertain, fromRelease, ignoredInPlace } = rule;
  return { key, effect, unannounced, uncertain, fromRelease, ignoredInPlace };
}

export function appliesTo({ fromRelease }: Cause, version: string | undefined): boolean {
  return !fromRelease || !version || minorsBetween(fromRelease, version) >= 0;
}

export function keysOf(causes: readonly Cause[]): string {
  return `(${[...new Set(causes.map(({ key }) => key))].join(", ")})`;
}

export interface PoolChange {
  /** Absent for a pool that does not exist yet. `rolling` means that a roll from before this run has not ended. */
  readonly live?: { readonly size: PoolSize; readonly nodes: number; readonly rolling?: boolean };
  readonly size: PoolSize;
  readonly inPlace: boolean;
  readonly causes: readonly Cause[];
}

export function nodeCount(count: number): string {
  return counted(count, "node");
}

export function boundsOf(size: PoolSize): [min: number, max: number] {
  return "replicas" in size ? [size.replicas, size.replicas] : [size.min, size.max];
}

/** How many existing nodes a roll would touch. Those that a scale-down removes do not count. */
function keptNodes({ live, size }: PoolChange): number {
  return Math.min(live?.nodes ?? 0, boundsOf(size)[1]);
}

/** The causes that replace or update existing nodes. */
export function rollingCauses(change: PoolChange): Cause[] {
  const rolls = ({ effect }: Cause): boolean => effect === "rolls" || (effect === "machines" && !change.inPlace);
  return keptNodes(change) > 0 ? change.causes.filter(rolls) : [];
}

/** How many of a pool's nodes a change affects, in each way. */
export type NodeEffects = Record<"replaced" | "updatedInPlace" | "perhapsRolled" | "added" | "removed", number>;

export function nodeEffects(change: PoolChange): NodeEffects {
  const { live, size, inPlace } = change;
  const [min, max] = boundsOf(size);
  const present = live && "replicas" in live.size ? live.size.replicas : (live?.nodes ?? 0);
  const resizes = !isDeepStrictEqual(live?.size, size);
  const growth = resizes ? Math.min(Math.max(present, min), max) - present : 0;
  const causes = rollingCauses(change);
  const rolled = causes.some(({ uncertain }) => !uncertain) ? keptNodes(change) : 0;
  return {
    replaced: inPlace ? 0 : rolled,
    updatedInPlace: inPlace ? rolled : 0,
    perhapsRolled: causes.length > 0 ? keptNodes(change) - rolled : 0,
    added: Math.max(growth, 0),
    removed: Math.max(-growth, 0),
  };
}

export const NO_EFFECT = "nothing happens to its nodes";

/** What a change does to a pool's nodes, and which keys cause it, in one line. */
export function forecast(change: PoolChange): string {
  const { live, size, inPlace, causes } = change;
  const [min, max] = boundsOf(size);
  if (!live) return `new pool, with ${min === max ? "" : `${min} to `}${nodeCount(max)}`;

  const rolling = rollingCauses(change);
  const ignored = causes.filter(({ ignoredInPlace }) => inPlace && ignoredInPlace);
  const newNodesOnly = causes.filter((cause) => !rolling.includes(cause) && !ignored.includes(cause));
  const parts = [
    resizing(live, size),
    live.rolling && "goes on with a roll that is under way",
    rolling.length > 0 && `${describeRoll(change, rolling)} ${keysOf(rolling)}`,
    newNodesOnly.length > 0 && `reaches new nodes only ${keysOf(newNodesOnly)}`,
    ignored.length > 0 && `has no effect under InPlace ${keysOf(ignored)}`,
  ];
  return parts.filter(Boolean).join("; ") || NO_EFFECT;
}

function describeRoll(change: PoolChange, causes: Cause[]): string {
  const verb = change.inPlace ? "update" : "replace";
  // Reverting a change in the middle of a roll spares the nodes that the roll has not reached.
  const nodes = `${change.live?.rolling ? "up to " : ""}${nodeCount(keptNodes(change))}${change.inPlace ? " in place" : ""}`;
  if (causes.every(({ uncertain }) => uncertain)) return `may ${verb} ${nodes}`;
  const early = causes.find(({ withUpgrade }) => withUpgrade);
  const again = early && causes.some(({ withUpgrade, uncertain }) => !withUpgrade && !uncertain);
  return `${verb}s ${nodes}${again ? `${early.uncertain ? ", perhaps" : ""} twice` : ""}`;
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
