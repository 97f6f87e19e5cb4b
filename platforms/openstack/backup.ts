import { resourcesOf } from "../../components/backup/manifests";
import type { PlatformBackup } from "../../components/hosted-cluster/backups";

export const OPENSTACK_BACKUP: PlatformBackup = {
  resources: resourcesOf(
    "infrastructure.cluster.x-k8s.io",
    "OpenStackCluster",
    "OpenStackMachineTemplate",
    "OpenStackMachine",
  ),
  nodesAfterRestore: "Its nodes are replaced, since HyperShift cannot take back those on OpenStack.",
};
