import { valueAt } from "./json";

/** The list at a dotted path of unvalidated data, such as `overrides`. Any other value counts as an empty list. */
export function listAt(root: unknown, path: string): unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}
