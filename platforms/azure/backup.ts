import { resourcesOf } from "../../components/backup/manifests";
import type { PlatformBackup } from "../../components/hosted-cluster/backups";

export const AZURE_BACKUP: PlatformBackup = {
  resources: resourcesOf("infrastructure.cluster.x-k8s.io", "AzureCluster", "AzureMachineTemplate", "AzureMachine"),
  nodesAfterRestore: "Expect its nodes to be replaced: HyperShift does not promise to take back those on Azure.",
};
