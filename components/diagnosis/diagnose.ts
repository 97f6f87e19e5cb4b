import { controlPlaneFindings, deletionFindings, guestFindings } from "./cluster-conditions";
import type { Facts } from "./facts";
import type { Finding } from "./finding";
import { machineFindings } from "./machines";
import { podFindings } from "./pods";
import { poolFindings } from "./pool-conditions";
import type { Clock } from "./time";

/**
 * Says what is wrong with a cluster, or what it waits for, with causes before their effects: its input, its control
 * plane and that one's pods, its pools and their machines, and last what runs on the nodes.
 */
export function diagnose(facts: Facts, clock: Clock): Finding[] {
  const { cluster, pools = [], pods = [], machines = [], ofPlatform = [] } = facts;
  const nodes = [
    ...pools.flatMap((pool) => [...poolFindings(pool, cluster, clock), ...machineFindings(machines, pool, clock.now)]),
    ...ofPlatform,
  ];
  if (cluster.metadata.deletionTimestamp) return [...nodes, ...deletionFindings(cluster, clock)];
  return [
    ...controlPlaneFindings(facts, clock),
    ...podFindings(pods, clock.now),
    ...nodes,
    ...guestFindings(facts, clock),
  ];
}
