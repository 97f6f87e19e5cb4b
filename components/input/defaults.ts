import type { z } from "zod";
import { isPlainObject } from "./json";
import { fixedKeys, schemaUnder } from "./walk";

// How `clusterDefaults` and `nodePoolDefaults` merge.

/** The key that says the same thing in another way. Whatever sets one gets no default for the other. */
function exclusiveWith(key: string): string {
  const pairs: Record<string, string> = {
    replicas: "autoScaling",
    autoScaling: "replicas",
    image: "imageName",
    imageName: "image",
  };
  return pairs[key] ?? (key.endsWith("File") ? key.slice(0, -4) : `${key}File`);
}

/**
 * Merges a cluster's or a pool's values over the defaults. A `null` removes a default, but inside `overrides` it is kept, since
 * there it removes a field of the spec.
 */
export function overDefaults(
  schema: z.core.$ZodType | undefined,
  defaults: unknown,
  own: unknown,
  inOverrides = false,
): unknown {
  if (!isPlainObject(defaults) || !isPlainObject(own)) return own;
  // Only keys of the schema exclude each other. A map such as `labels` may well have both image and imageName.
  const known = fixedKeys(schema);
  const isExcluded = (key: string): boolean => known.includes(key) && Object.hasOwn(own, exclusiveWith(key));
  const merged = new Map(Object.entries(defaults).filter(([key]) => !isExcluded(key)));
  for (const [key, value] of Object.entries(own)) {
    const isOverrides = inOverrides || (key === "overrides" && known.includes(key));
    if (value === null && Object.hasOwn(defaults, key) && !inOverrides) merged.delete(key);
    else merged.set(key, overDefaults(schemaUnder(schema, key), defaults[key], value, isOverrides));
  }
  return Object.fromEntries(merged);
}

/** Whether a dotted path leads to a value, or to the file that holds it. A key on the way may have dots of its own. */
export function isWritten(root: unknown, path: string): boolean {
  if (typeof root !== "object" || root === null) return false;
  if (Object.hasOwn(root, path) || Object.hasOwn(root, `${path}File`)) return true;
  // This looks keys up and never lists them, since a large map may have a problem at each of its keys.
  return [...path.matchAll(/\./g)].some(({ index }) => {
    const key = path.slice(0, index);
    return Object.hasOwn(root, key) && isWritten(Reflect.get(root, key), path.slice(index + 1));
  });
}
