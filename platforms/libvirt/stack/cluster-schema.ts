import type { z } from "zod";
import { publishingRules } from "../../agent/services";
import { AGENT_POOL_LIMITS } from "../../agent/settings";
import { boundsOf } from "../../../components/changes/forecast";
import { dnsLabel, oneOf } from "../../../components/input/fields";
import { mapOf, section, withDefault } from "../../../components/input/schema";
import { addressAt, PLACES } from "../plan";
import { type MachineSize, workerSizeShape } from "../settings";
import { DEFAULT_REPLICAS, poolRules, type PoolSettings, poolShape } from "../../../components/node-pool/settings";
import { type AgentClusterConfig, agentClusterShape, architectureRules } from "../../agent/stack/cluster-schema";
import { clusterConfigRules, clusterName, entriesAt, poolName } from "../../../stacks/schema/stack";

const MOST_MACHINES = 200;

const poolSchema = section(
  { ...poolShape, ...workerSizeShape },
  poolRules({ ...AGENT_POOL_LIMITS, architectures: ["amd64"] }),
  (pool, rules) => {
    if (rules.valid("replicas", "autoScaling") && machineCount(pool) > MOST_MACHINES)
      rules.refuse(pool.autoScaling ? "autoScaling.max" : "replicas", `is over ${MOST_MACHINES} VMs. Lower it.`);
  },
);

/** A pool that scales by itself has a VM ready for each node that it may want. */
export function machineCount({
  autoScaling,
  replicas = DEFAULT_REPLICAS,
}: Pick<PoolSettings, "autoScaling" | "replicas">): number {
  return boundsOf(autoScaling ?? { replicas })[1];
}

export const clusterSchema = section(
  {
    ...agentClusterShape,
    controllerAvailabilityPolicy: withDefault(
      oneOf(["HighlyAvailable", "SingleReplica"]),
      "SingleReplica",
      "Whether the control plane runs on three workers or on one.",
    ),
    nodePools: withDefault(mapOf(dnsLabel, poolSchema), {}, "The cluster's pools, by key."),
  },
  clusterConfigRules({}),
  publishingRules,
  (cluster, rules) => {
    const pools = entriesAt(cluster.nodePools, "nodePools", rules).map(([key, pool]) => [key, { ...pool, hosts: {} }]);
    architectureRules({ ...cluster, nodePools: Object.fromEntries(pools) }, rules);
    if (rules.valid("discovery") && !cluster.discovery.enabled)
      rules.refuse("discovery.enabled", "is false, and the VMs boot the discovery image. Remove this key.");
  },
);

export type LibvirtClusterConfig = z.output<typeof clusterSchema>;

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
