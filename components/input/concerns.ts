import type { Problem } from "./invalid";

/**
 * Something wrong with settings that the schema accepts. The schema cannot refuse it, because a cluster may already run
 * with that value, and its stack file must keep working.
 */
export interface Concern extends Problem {
  /** Whether it is an error for a cluster or pool that does not exist yet. Otherwise it is only a warning. */
  readonly refusedIfNew: boolean;
}

/** A concern that is only ever a warning, because the value is sometimes right. */
export function warning(key: string, message: string): Concern {
  return { key, message, refusedIfNew: false };
}

/** A concern about a value with which a new cluster or pool would fail. */
export function refusedIfNew(key: string, message: string): Concern {
  return { key, message, refusedIfNew: true };
}

/** Prefixes the key of each concern with `parent`. */
export function below(parent: string, concerns: readonly Concern[]): Concern[] {
  return concerns.map((concern) => ({ ...concern, key: concern.key ? `${parent}.${concern.key}` : parent }));
}

export function isBelow(parent: string, { key }: Problem): boolean {
  return key === parent || key.startsWith(`${parent}.`);
}
