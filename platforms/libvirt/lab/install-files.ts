import type { JsonObject } from "../../../components/input/json";
import type { Mirror } from "../../../components/mirror/mirror";
import { macOf } from "../plan";
import { mirrorInstallConfig } from "./mirror";
import type { LabPlan } from "./plan";
import type { LabSettings } from "./settings";

export interface Installation {
  readonly name: string;
  readonly owner: string;
  readonly cidr: string;
  readonly lab: LabSettings;
  readonly plan: LabPlan;
  readonly mirror?: Mirror;
}

/** The install-config.yaml, without the pull secret and the SSH key. */
export function installConfig({ name, cidr, lab, plan, mirror }: Installation): JsonObject {
  const { clusterNetwork, hostPrefix, serviceNetwork } = lab.networking;
  return {
    apiVersion: "v1",
    metadata: { name },
    baseDomain: lab.baseDomain,
    controlPlane: { name: "master", architecture: "amd64", replicas: lab.masters.replicas },
    compute: [{ name: "worker", architecture: "amd64", replicas: lab.workers.replicas }],
    networking: {
      networkType: "OVNKubernetes",
      machineNetwork: [{ cidr }],
      clusterNetwork: [{ cidr: clusterNetwork, hostPrefix }],
      serviceNetwork: [serviceNetwork],
    },
    // On `baremetal` the cluster holds its own virtual IPs, so the installation needs no load balancer.
    platform:
      lab.masters.replicas === 1 ? { none: {} } : { baremetal: { apiVIPs: [plan.api], ingressVIPs: [plan.ingress] } },
    ...(mirror && mirrorInstallConfig(mirror)),
  };
}

/** agent-config.yaml. Addresses come from DHCP, so the host needs no nmstatectl. */
export function agentConfig({ name, owner, plan }: Installation): JsonObject {
  return {
    apiVersion: "v1beta1",
    kind: "AgentConfig",
    metadata: { name },
    rendezvousIP: plan.firstMaster,
    hosts: plan.nodes.map(({ hostname, role }) => ({
      hostname,
      role,
      interfaces: [{ name: "enp1s0", macAddress: macOf(owner, hostname) }],
      rootDeviceHints: { deviceName: "/dev/vda" },
    })),
  };
}
