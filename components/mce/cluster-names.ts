import { controlPlaneNamespace } from "../hypershift/names";
import { namespacesOf, type PlacedCluster } from "../hypershift/namespaces";
import { type Concern, refusedIfNew } from "../input/concerns";
import { DEFAULT_OPERATOR_NAMESPACE } from "../operator/settings";
import type { MceSettings } from "./settings";

// MCE imports each hosted cluster as a ManagedCluster of the same name. It takes over the namespace of that name, even
// one that exists already, and deletes it with the ManagedCluster (stolostron/managedcluster-import-controller).

const SYSTEM_NAMESPACE =
  /^(default|hive|openshift|kube-(system|public|node-lease)|open-cluster-management(-hub|-agent|-agent-addon|-global-set)?)$/;

export function takenNamespace(name: string, holds: string): string {
  return `the namespace ${name} ${holds}. The engine takes the namespace of a cluster's name for that cluster, and deletes it with all that it holds once the cluster is gone.`;
}

/** The namespace in which MCE runs a cluster's agents. The klusterlet operator deletes it when the cluster detaches. */
export function klusterletNamespace(name: string): string {
  return `klusterlet-${name}`;
}

export function takenForKlusterlet(name: string, holds: string): string {
  return `the namespace ${klusterletNamespace(name)} ${holds}. The engine runs the agents of the cluster ${name} there, and deletes it with all that it holds once that cluster is gone.`;
}

/** What is wrong with the names of the clusters that MCE will import. Each concern has its full key. */
export function clusterNameConcerns(
  clusters: readonly PlacedCluster[],
  { targetNamespace, localClusterName }: Pick<MceSettings, "targetNamespace" | "localClusterName">,
): Concern[] {
  const uses = new Map([
    [DEFAULT_OPERATOR_NAMESPACE, "is the HyperShift operator's"],
    [targetNamespace, "is the engine's own"],
    [localClusterName, "is the engine's own"],
  ]);
  for (const cluster of clusters) {
    uses.set(
      controlPlaneNamespace(cluster.namespace, cluster.name),
      `holds the control plane of the cluster ${cluster.name}`,
    );
    for (const [field, namespace] of namespacesOf(cluster))
      uses.set(namespace, `is in use as the \`${field}\` of the cluster ${cluster.name}`);
  }
  const byKlusterlet = new Map(clusters.map((cluster) => [klusterletNamespace(cluster.name), cluster]));
  return clusters.flatMap((cluster) => {
    const { key, name } = cluster;
    const use = SYSTEM_NAMESPACE.test(name) ? "is the management cluster's own" : uses.get(name);
    const klusterletUse = uses.get(klusterletNamespace(name));
    const inLocalCluster = namespacesOf(cluster).filter(([, namespace]) => namespace === localClusterName);
    return [
      ...(use ? [refusedIfNew(key, `${takenNamespace(name, use)} Give the cluster another name.`)] : []),
      ...(klusterletUse
        ? [refusedIfNew(key, `${takenForKlusterlet(name, klusterletUse)} Give the cluster another name.`)]
        : []),
      ...namespacesOf(cluster).flatMap(([field, namespace]) => {
        const other = byKlusterlet.get(namespace);
        if (!other || other === cluster) return [];
        return refusedIfNew(`${key}.${field}`, `${takenForKlusterlet(other.name, "is not free")} Choose another.`);
      }),
      ...inLocalCluster.map(([field]) =>
        refusedIfNew(`${key}.${field}`, `the engine deletes ${localClusterName} when it goes. Choose another.`),
      ),
    ];
  });
}
