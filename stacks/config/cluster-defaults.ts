import type { z } from "zod";
import { isWritten, overDefaults } from "../../components/input/defaults";
import type { Problem } from "../../components/input/invalid";
import { isPlainObject, type JsonObject, mapValues } from "../../components/input/json";
import { schemaUnder } from "../../components/input/walk";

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

/** A cluster's values over `clusterDefaults`, with its `nodePoolDefaults` merged into each pool. */
function withDefaults(schema: z.core.$ZodType | undefined, defaults: unknown, own: unknown): unknown {
  const merged = overDefaults(schema, defaults, own);
  if (!isPlainObject(merged) || !isPlainObject(merged.nodePoolDefaults)) return merged;
  const { nodePoolDefaults, ...cluster } = merged;
  if (!isPlainObject(cluster.nodePools)) return cluster;
  const poolSchema = schemaUnder(schemaUnder(schema, "nodePools"), "");
  // Each pool is merged again from the bottom up, so that a `null` takes a key away from all the layers below it.
  const nodePools = mapValues(cluster.nodePools, (_, key) => {
    const [inherited, written] = [defaults, own].map((source) => child(child(source, "nodePools"), key));
    const layers = written === undefined ? [inherited] : written ? [inherited, written] : [];
    return layers.reduce((below, layer) => overDefaults(poolSchema, below, layer || {}), nodePoolDefaults);
  });
  return { ...cluster, nodePools };
}

/** The stack's values with `clusterDefaults` and each `nodePoolDefaults` merged in. */
export function withClusterDefaults(values: JsonObject, clusterSchema: z.core.$ZodType | undefined): JsonObject {
  const { clusters, clusterDefaults } = values;
  if (!isPlainObject(clusters)) return values;
  const orEmpty = (cluster: unknown): unknown => (isPlainObject(clusterDefaults) ? cluster || {} : cluster);
  return {
    ...values,
    clusters: mapValues(clusters, (cluster) => withDefaults(clusterSchema, clusterDefaults, orEmpty(cluster))),
  };
}

/** Reports a wrong default once, at the key where it is written, and not for each cluster or pool that inherits it. */
export function atItsSource({ key, message }: Problem, values: JsonObject): Problem {
  const [top, name = "", ...path] = key.split(".");
  if (top !== "clusters" || path.length === 0) return { key, message };
  const [section, , ...inPool] = path;
  const paths = section === "nodePools" && inPool.length > 0 ? [path, ["nodePoolDefaults", ...inPool]] : [path];
  const sources = paths.flatMap((below) => [
    ["clusters", name, ...below].join("."),
    ["clusterDefaults", ...below].join("."),
  ]);
  return { key: sources.find((source) => isWritten(values, source)) ?? key, message };
}
