import { resourcesOf } from "../../components/backup/manifests";
import type { PlatformBackup } from "../../components/hosted-cluster/backups";

/** The VMs and their boot disks are left out, as in cmd/oadp of HyperShift. */
export const KUBEVIRT_BACKUP: PlatformBackup = {
  resources: [
    ...resourcesOf("infrastructure.cluster.x-k8s.io", "KubevirtCluster", "KubevirtMachineTemplate"),
    ...resourcesOf("cdi.kubevirt.io", "DataVolume"),
  ],
  disposableLabel: "hypershift.openshift.io/is-kubevirt-rhcos",
  plugins: ["kubevirt"],
  staysOnManagement: true,
  nodesAfterRestore: "Its nodes are made anew, since no backup holds their VMs.",
};
