import { valueAt } from "./json";

/** The list at a dotted path of unvalidated data, such as `overrides`. Any other value counts as an empty list. */
export function listAt(root: unknown, path: string): unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

/** For each item, whether an earlier one equals it. */
export function repeatsIn(items: readonly unknown[]): boolean[] {
  const seen = new Set<unknown>();
  return items.map((item) => seen.size === seen.add(item).size);
}

/** Sorts items into lists by a key of each, in their order. Node 20 has no `Map.groupBy`. */
export function groupBy<Key, Item>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
