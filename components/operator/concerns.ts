import { controlPlaneNamespace } from "../hypershift/names";
import { namespacesOf, type PlacedCluster } from "../hypershift/namespaces";
import { type Concern, refusedIfNew } from "../input/concerns";

/** Reports a cluster whose namespaces clash with `namespace`, in which a stack has installed the operator. */
export function operatorNamespaceConcerns(cluster: PlacedCluster, namespace: string): Concern[] {
  const inside = namespacesOf(cluster)
    .filter(([, used]) => used === namespace)
    .map(([field]) =>
      refusedIfNew(
        `${cluster.key}.${field}`,
        `${namespace} is the operator's namespace, and is deleted with the operator. Choose another namespace.`,
      ),
    );
  if (controlPlaneNamespace(cluster.namespace, cluster.name) !== namespace) return inside;
  const message = `its control plane namespace ${namespace} is the operator's, and is deleted with the cluster. Choose another name or namespace.`;
  return [...inside, refusedIfNew(cluster.key, message)];
}
