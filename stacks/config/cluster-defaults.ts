import type { z } from "zod";
import type { Problem } from "../../components/input/invalid";
import { isPlainObject, type JsonObject, mapValues } from "../../components/input/json";
import { fixedKeys, schemaUnder } from "../../components/input/walk";

const MOST_CLUSTERS = 2000;
const MOST_POOLS_PER_CLUSTER = 200;

function entriesOf(map: unknown): [string, unknown][] {
  return isPlainObject(map) ? Object.entries(map) : [];
}

function child(map: unknown, key: string): unknown {
  return isPlainObject(map) ? map[key] : undefined;
}

/** Counts the clusters and pools. It runs before the schema does, so that a file past the limits is refused at once. */
export function sizeProblems({ clusters }: JsonObject): Problem[] {
  const tooMany = (key: string, map: unknown, limit: number): Problem[] => {
    const { length } = entriesOf(map);
    return length > limit ? [{ key, message: `has ${length} entries, and the limit is ${limit}. Split them up.` }] : [];
  };
  return [
    ...tooMany("clusters", clusters, MOST_CLUSTERS),
    ...entriesOf(clusters).flatMap(([name, cluster]) =>
      tooMany(`clusters.${name}.nodePools`, child(cluster, "nodePools"), MOST_POOLS_PER_CLUSTER),
    ),
  ];
}

/** The key that says the same thing in another way. A cluster that sets one gets no default for the other. */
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
 * Merges a cluster's values over the defaults. A `null` removes a default, but inside `overrides` it is kept, since
 * there it removes a field of the spec.
 */
function overDefaults(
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

export function withClusterDefaults(values: JsonObject, clusterSchema: z.core.$ZodType | undefined): JsonObject {
  const { clusters, clusterDefaults } = values;
  if (!isPlainObject(clusters) || !isPlainObject(clusterDefaults)) return values;
  return {
    ...values,
    clusters: mapValues(clusters, (cluster) => overDefaults(clusterSchema, clusterDefaults, cluster || {})),
  };
}

/** Whether a dotted path leads to a value, or to the file that holds it. A key on the way may have dots of its own. */
function isWritten(root: unknown, path: string): boolean {
  if (typeof root !== "object" || root === null) return false;
  return Object.entries(root).some(
    ([key, value]) =>
      key === path ||
      key === `${path}File` ||
      (path.startsWith(`${key}.`) && isWritten(value, path.slice(key.length + 1))),
  );
}

/** Reports a wrong default once, at its key in `clusterDefaults`, and not for each cluster that inherits it. */
export function atItsSource({ key, message }: Problem, { clusters, clusterDefaults }: JsonObject): Problem {
  const [top, name = "", ...path] = key.split(".");
  const isIn = (root: unknown): boolean => isWritten(root, path.join("."));
  const inherited = top === "clusters" && path.length > 0 && isIn(clusterDefaults) && !isIn(child(clusters, name));
  return { key: inherited ? ["clusterDefaults", ...path].join(".") : key, message };
}
