/** What changing a field does to a cluster that exists. */
export type Effect =
  /** The preview fails. */
  | "refused"
  /** Every node is replaced, or updated where it stands. */
  | "rolls"
  /** Nodes are replaced under `upgradeType: Replace`. Under `InPlace`, only new nodes get it. */
  | "machines"
  | "newNodes";

/** One row of the table that the preview and the manual share. A `KeyTable` gives one for each key that is not free to change. */
export interface ChangeRule {
  /** The key in a stack file, below the cluster or the pool. */
  readonly key: string;
  /** Other keys that set the same field. */
  readonly otherKeys?: readonly string[];
  /** The key starts at the top of the stack file instead. */
  readonly inStack?: boolean;
  /** The field, below `spec`. */
  readonly path: string;
  readonly effect: Effect;
  /** The operator rolls the nodes without turning any Updating condition True. */
  readonly unannounced?: boolean;
  /** Whether it rolls depends on the operator's version, or on what a controller makes of the value. */
  readonly uncertain?: boolean;
  /** It does nothing to a pool of an earlier release. */
  readonly fromRelease?: string;
  /** Under `upgradeType: InPlace`, not even new nodes get it. */
  readonly ignoredInPlace?: boolean;
  /** What the API takes an absent field to be. */
  readonly unset?: unknown;
  /** Why it is refused although the API would accept it, or when the effect applies. */
  readonly reason?: string;
  /** The changes that are harmless after all. */
  allows?(live: unknown, wanted: unknown): boolean;
}

/** For a field that may be set and changed, but never taken away. */
export function unlessRemoved(_live: unknown, wanted: unknown): boolean {
  return wanted !== undefined;
}
