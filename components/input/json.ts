export type JsonObject = Record<string, unknown>;

/** True for `{...}` alone: not for lists, and not for class instances such as Pulumi's outputs. */
export function isPlainObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function mapValues<A, B>(
  object: Readonly<Record<string, A>>,
  convert: (value: A, key: string) => B,
): Record<string, B> {
  // The copy has each key already, so even one named `__proto__` is set as a plain entry.
  const mapped: Record<string, unknown> = { ...object };
  for (const key of Object.keys(mapped)) mapped[key] = convert(mapped[key] as A, key);
  return mapped as Record<string, B>;
}

/** The value at a dotted path such as `dns.baseDomain`. */
export function valueAt(root: unknown, path: string): unknown {
  // This runs thousands of times for each cluster, and mostly ends at the first key. So the path is not split up front.
  if (!isPlainObject(root)) return undefined;
  const dot = path.indexOf(".");
  return dot < 0 ? root[path] : valueAt(root[path.slice(0, dot)], path.slice(dot + 1));
}

/** Maps merge key by key. Lists and scalars replace. `null` removes the key. */
export function deepMerge(base: JsonObject, overrides: JsonObject = {}): JsonObject {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(overrides)) {
    const current = merged.get(key);
    if (value === null) merged.delete(key);
    else if (isPlainObject(value)) merged.set(key, deepMerge(isPlainObject(current) ? current : {}, value));
    else if (value !== undefined) merged.set(key, value);
  }
  return Object.fromEntries(merged);
}

/** Drops `undefined`, and the maps and lists that are empty without it. */
export function withoutEmpty(value: JsonObject): JsonObject {
  return (pruned(value) ?? {}) as JsonObject;
}

/** `withoutEmpty` for any value: gives `undefined` when nothing is left. */
export function pruned(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => pruned(item) ?? {}) : undefined;
  if (!isPlainObject(value)) return value;
  const entries = Object.entries(mapValues(value, pruned)).filter(([, child]) => child !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Keeps the entries whose keys are in `shape`, for example to take one component's settings out of a stack's. */
export function pick<T extends object, S extends object>(values: T, shape: S): Pick<T, keyof S & keyof T> {
  return Object.fromEntries(Object.entries(values).filter(([key]) => key in shape)) as Pick<T, keyof S & keyof T>;
}

/** Sets the value at a dotted path, and creates any map that is missing along the path. */
export function setAt(root: JsonObject, path: string, value: unknown): void {
  const dot = path.indexOf(".");
  const first = dot < 0 ? path : path.slice(0, dot);
  if (dot < 0) root[first] = value;
  else setAt(isPlainObject(root[first]) ? root[first] : (root[first] = {}), path.slice(dot + 1), value);
}
