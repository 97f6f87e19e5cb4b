export { kubevirtCluster, type KubeVirtClusterArgs } from "./platform";
export { kubevirtPool, type KubeVirtPoolArgs } from "./pool-platform";
