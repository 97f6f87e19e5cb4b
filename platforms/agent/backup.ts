import { resourcesOf } from "../../components/backup/manifests";
import type { PlatformBackup } from "../../components/hosted-cluster/backups";

/** The assisted service puts it on an Agent that is bound to a cluster. */
const BOUND_LABEL = "agent-install.openshift.io/clusterdeployment-namespace";

export function agentBackup({ namespace, shared }: { namespace: string; shared: boolean }): PlatformBackup {
  return {
    resources: [
      ...resourcesOf(
        "capi-provider.agent-install.openshift.io",
        "AgentCluster",
        "AgentMachineTemplate",
        "AgentMachine",
      ),
      ...resourcesOf("agent-install.openshift.io", "Agent", "InfraEnv", "NMStateConfig"),
      ...resourcesOf("metal3.io", "BareMetalHost"),
    ],
    namespaces: [{ name: namespace, shared, memberLabel: BOUND_LABEL }],
    nodesAfterRestore:
      "Nodes that still run can be taken back from release 4.19 and MCE 2.9 on. Other hosts are installed again.",
  };
}
