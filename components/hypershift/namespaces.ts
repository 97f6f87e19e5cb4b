import { type Concern, refusedIfNew } from "../input/concerns";
import { isPlainObject } from "../input/json";
import { type AnyObject, qualifiedName } from "../kubernetes/objects";
import type { HostedClusterSpec, LiveCluster } from "./hosted-cluster-api";
import { controlPlaneNamespace } from "./names";

export interface PlacedCluster {
  /** What messages call it. */
  readonly key: string;
  readonly namespace: string;
  readonly name: string;
  /** The other namespaces that the cluster's platform uses, by the key that names each. */
  readonly otherNamespaces?: Readonly<Record<string, string>>;
}

/**
 * Finds the other namespaces that a platform uses. Its part of the spec names them in fields that end in `Namespace`.
 */
export function otherNamespacesIn(spec: HostedClusterSpec | undefined): Record<string, string> {
  const fields = Object.values<unknown>(spec?.platform ?? {}).flatMap((part) =>
    isPlainObject(part) ? Object.entries(part) : [],
  );
  return Object.fromEntries(
    fields.flatMap(([field, value]) =>
      field.endsWith("Namespace") && typeof value === "string" ? [[field, value]] : [],
    ),
  );
}

/** `label` comes before the cluster's name in messages, such as `the hosted cluster`. */
export function placeOfLive({ metadata, spec }: LiveCluster, label: string): PlacedCluster {
  const { namespace = "", name } = metadata;
  return { key: `${label} ${qualifiedName(metadata)}`, namespace, name, otherNamespaces: otherNamespacesIn(spec) };
}

/** All namespaces that a cluster's keys name. */
export function namespacesOf({ namespace, otherNamespaces }: PlacedCluster): [key: string, namespace: string][] {
  return Object.entries({ namespace, ...otherNamespaces });
}

/**
 * Says which other clusters would be deleted with this one, if any. The operator deletes a cluster's control plane
 * namespace with everything in it.
 */
export function wouldTakeOthers({ metadata }: AnyObject, clusters: readonly AnyObject[]): string | undefined {
  const namespace = controlPlaneNamespace(metadata.namespace ?? "", metadata.name);
  const inside = clusters.filter(
    (other) => other.metadata.namespace === namespace && !other.metadata.deletionTimestamp,
  );
  if (inside.length === 0) return undefined;
  const names = inside.map((other) => qualifiedName(other.metadata)).join(", ");
  return `deleting it would delete the namespace ${namespace}, and with that ${names}. Keep it for as long as those exist.`;
}

/** Finds clusters that use another cluster's control plane namespace. Both get a concern, since either may be new. */
export function namespaceConcerns(clusters: readonly PlacedCluster[]): Concern[] {
  const byControlPlane = new Map(clusters.map((one) => [controlPlaneNamespace(one.namespace, one.name), one]));
  return clusters.flatMap((cluster) => {
    const twin = byControlPlane.get(controlPlaneNamespace(cluster.namespace, cluster.name));
    const shared = twin && twin !== cluster ? sharedControlPlane(cluster, twin) : [];
    const inside = namespacesOf(cluster).flatMap(([field, namespace]) => {
      const outer = byControlPlane.get(namespace);
      if (!outer || outer === cluster) return [];
      const fact = `${namespace} is the control plane namespace of ${outer.key}, and is deleted with that cluster`;
      return [
        refusedIfNew(`${cluster.key}.${field}`, `${fact}. Choose another namespace.`),
        refusedIfNew(outer.key, `${fact}, but ${cluster.key} uses it. Choose another name or namespace.`),
      ];
    });
    return [...shared, ...inside];
  });
}

function sharedControlPlane(first: PlacedCluster, second: PlacedCluster): Concern[] {
  const fact = `would share the control plane namespace ${controlPlaneNamespace(first.namespace, first.name)} with`;
  return [
    refusedIfNew(first.key, `${fact} ${second.key}. Choose another name or namespace.`),
    refusedIfNew(second.key, `${fact} ${first.key}. Choose another name or namespace.`),
  ];
}
