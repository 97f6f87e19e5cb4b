import { type AnyObject, type Kind, qualifiedName } from "../kubernetes/objects";

// The objects of Cluster API, in a control plane's namespace, that hold a pool's machines.

/** Every released operator serves and reads this version. The newer ones also serve v1beta2. */
export const CLUSTER_API = "cluster.x-k8s.io/v1beta1";

export const MACHINE: Kind = { apiVersion: CLUSTER_API, kind: "Machine" };

/** The operator puts the pool's namespace and name on each of its Machines. */
const POOL_ANNOTATION = "hypershift.openshift.io/nodePool";

export function machinesOfPool<Machine extends AnyObject>(
  machines: readonly Machine[],
  pool: { namespace?: string; name: string },
): Machine[] {
  return machines.filter(({ metadata }) => metadata.annotations?.[POOL_ANNOTATION] === qualifiedName(pool));
}
