/** What changing a field does to a cluster that exists. */
export type Effect =
  /** The preview fails. */
  | "refused"
  /** Every node is replaced, or updated in place. */
  | "rolls"
  /** Nodes are replaced under `upgradeType: Replace`. Under `InPlace`, only new nodes get it. */
  | "machines"
  | "newNodes";

/**
 * What changing one key does to a running cluster. The preview and the manual both use it. A `KeyTable` has one for
 * each key that is not free to change.
 */
export interface ChangeRule {
  /** The key in a stack file, below the cluster or the pool. */
  readonly key: string;
  /** Other keys that set the same field. */
  readonly otherKeys?: readonly string[];
  /** Whether `key` starts at the top of the stack file instead. */
  readonly inStack?: boolean;
  /** The field, below `spec`. */
  readonly path: string;
  readonly effect: Effect;
  /** The operator rolls the nodes without turning any Updating condition True. */
  readonly unannounced?: boolean;
  /** Whether it rolls depends on the operator's version, or on what a controller makes of the value. */
  readonly uncertain?: boolean;
  /** The first release on whose pools the change has an effect. */
  readonly fromRelease?: string;
  /** Under `upgradeType: InPlace`, not even new nodes get it. */
  readonly ignoredInPlace?: boolean;
  /** The value that the API assumes when the field is absent. */
  readonly unset?: unknown;
  /** Why it is refused although the API would accept it, or when the effect applies. */
  readonly reason?: string;
  /** Returns true for a particular change that is harmless, and so exempt from this rule. */
  allows?(live: unknown, wanted: unknown): boolean;
}

/** For a field that may be set and changed, but never taken away. */
export function unlessRemoved(_live: unknown, wanted: unknown): boolean {
  return wanted !== undefined;
}
