import { below, type Concern, warning } from "../../../components/input/concerns";
import { type ClusterConfig, clusterName, type StackConfig } from "../../../components/platform/config";
import type { PlatformSchema } from "../../../components/platform/platform";
import { kubevirtClusterConcerns, kubevirtPoolConcerns } from "../concerns";
import { providerImageConcerns } from "../operator-checks";
import { kubevirtEndpoints, validateKubeVirtPublishing } from "../publishing";
import * as settings from "../settings";
import { KUBEVIRT_CLUSTER_KEYS, KUBEVIRT_POOL_KEYS } from "../spec-keys";

export type KubeVirtConfig = StackConfig<
  ClusterConfig<settings.KubeVirtPoolSettings> & settings.KubeVirtClusterSettings
>;

/** A Service reaches VMs through their pods' addresses. */
function balancerConcerns({
  baseDomain,
  routerLoadBalancer,
  nodePools,
}: KubeVirtConfig["clusters"][string]): Concern[] {
  const pools = Object.values(nodePools);
  if (
    !baseDomain ||
    routerLoadBalancer === "none" ||
    pools.length === 0 ||
    pools.some((pool) => pool.attachDefaultNetwork)
  )
    return [];
  return [
    warning(
      "routerLoadBalancer",
      "cannot reach VMs that are off the pod network. Set none, and point `*.apps` at a load balancer on their own network.",
    ),
  ];
}

function concerns({ management, clusters }: KubeVirtConfig): Concern[] {
  return Object.entries(clusters).flatMap(([at, cluster]) =>
    below(`clusters.${at}`, [
      ...kubevirtClusterConcerns(clusterName(at, cluster), cluster),
      ...balancerConcerns(cluster),
      ...providerImageConcerns(management.operator, cluster),
      ...Object.entries(cluster.nodePools).flatMap(([key, pool]) =>
        below(`nodePools.${key}`, kubevirtPoolConcerns(pool)),
      ),
    ]),
  );
}

export const kubevirtSchema: PlatformSchema<KubeVirtConfig> = {
  stack: { shape: {} },
  cluster: {
    shape: settings.kubevirtClusterShape,
    validations: [validateKubeVirtPublishing, settings.validateWithCluster],
    keys: KUBEVIRT_CLUSTER_KEYS,
    defaults: settings.KUBEVIRT_DEFAULTS,
  },
  pool: {
    shape: settings.kubevirtPoolShape,
    validations: [settings.validatePool],
    keys: KUBEVIRT_POOL_KEYS,
    limits: settings.KUBEVIRT_POOL_LIMITS,
  },
  // Red Hat supports this platform with the operator that MCE brings.
  usualOperatorSource: "mce",
  publishesDns: true,
  concerns,
  footprint: (name, cluster) => ({ endpoints: kubevirtEndpoints(name, cluster) }),
};
