import { boundsOf } from "../../../components/changes/forecast";
import { oneOf } from "../../../components/input/fields";
import { entriesAt, type Validator, type SettingsOf, withDefault } from "../../../components/input/schema";
import { DEFAULT_REPLICAS, type PoolSettings } from "../../../components/node-pool/settings";
import { type ClusterConfig, clusterName, poolName } from "../../../components/platform/config";
import { type AgentClusterConfig, agentClusterShape, validateArchitecture } from "../../agent/public/settings";
import { addressAt, PLACES } from "../plan";
import type { MachineSize } from "../settings";

const MOST_MACHINES = 200;

/** An autoscaling pool has a VM ready for every node up to its maximum. */
export function machineCount({
  autoScaling,
  replicas = DEFAULT_REPLICAS,
}: Pick<PoolSettings, "autoScaling" | "replicas">): number {
  return boundsOf(autoScaling ?? { replicas })[1];
}

export const libvirtClusterShape = {
  ...agentClusterShape,
  controllerAvailabilityPolicy: withDefault(
    oneOf(["HighlyAvailable", "SingleReplica"]),
    "SingleReplica",
    "Whether the control plane runs on three workers or on one.",
  ),
};

export type LibvirtClusterConfig = ClusterConfig<MachineSize> & SettingsOf<typeof libvirtClusterShape>;

export function validateMachineCount(pool: PoolSettings, validator: Validator): void {
  if (validator.valid("replicas", "autoScaling") && machineCount(pool) > MOST_MACHINES)
    validator.refuse(pool.autoScaling ? "autoScaling.max" : "replicas", `is over ${MOST_MACHINES} VMs. Lower it.`);
}

export function validateDiscovery(cluster: LibvirtClusterConfig, validator: Validator): void {
  const pools = entriesAt(cluster.nodePools, "nodePools", validator).map(([key, pool]) => [
    key,
    { ...pool, hosts: {} },
  ]);
  validateArchitecture({ ...cluster, nodePools: Object.fromEntries(pools) }, validator);
  if (validator.valid("discovery") && !cluster.discovery.enabled)
    validator.refuse("discovery.enabled", "is false, and the VMs boot the discovery image. Remove this key.");
}

/** A lab has no load balancer, so unless the cluster says otherwise its API is a node port of the first master. */
function withApiOnLab(cluster: LibvirtClusterConfig, cidr: string): LibvirtClusterConfig {
  if (cluster.apiServerAddress || cluster.services?.APIServer) return cluster;
  return { ...cluster, services: { ...cluster.services, APIServer: { address: addressAt(cidr, PLACES.masters) } } };
}

/** The cluster as the agent platform sees it: each pool with numbered hosts, of which the last ones leave first. */
export function asAgentCluster(
  clusterKey: string,
  given: LibvirtClusterConfig,
  { lab, network }: { lab?: object; network: { cidr: string } },
): AgentClusterConfig<MachineSize> {
  const cluster = lab ? withApiOnLab(given, network.cidr) : given;
  const name = clusterName(clusterKey, given);
  const pools = Object.entries(cluster.nodePools).map(([key, { memoryMiB, cpus, diskGiB, ...pool }]) => {
    const hosts = Array.from({ length: machineCount(pool) }, (_, index) => [
      `${poolName(name, key, pool)}-${index}`,
      { memoryMiB, cpus, diskGiB },
    ]);
    return [key, { ...pool, hosts: Object.fromEntries(hosts) }];
  });
  return { ...cluster, nodePools: Object.fromEntries(pools) };
}
