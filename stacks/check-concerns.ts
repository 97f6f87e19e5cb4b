import { type Concern, isBelow } from "../components/input/concerns";
import { HOSTED_CLUSTER, NODE_POOL, type ObjectRef } from "../components/kubernetes/objects";
import type { Management } from "../components/management/management";
import { type ClusterConfig, clusterName, poolName } from "../components/platform/config";
import { checkConcerns } from "../components/run/concerns";

/** The NodePool or HostedCluster that a concern is about, going by the concern's key. */
function subjectOf(concern: Concern, clusters: Record<string, ClusterConfig>): ObjectRef | undefined {
  const [top, at = ""] = concern.key.split(".");
  const cluster = top === "clusters" ? clusters[at] : undefined;
  if (!cluster) return undefined;
  const { namespace, nodePools } = cluster;
  const name = clusterName(at, cluster);
  const pool = Object.entries(nodePools).find(([key]) => isBelow(`clusters.${at}.nodePools.${key}`, concern));
  return pool ? { ...NODE_POOL, namespace, name: poolName(name, ...pool) } : { ...HOSTED_CLUSTER, namespace, name };
}

/**
 * Reports all of a stack's concerns, since only the stack knows those between clusters. Components report their own
 * concerns too, but the checks print each message only once.
 */
export function checkStackConcerns(
  management: Management,
  concerns: readonly Concern[],
  clusters: Record<string, ClusterConfig>,
): void {
  for (const concern of concerns) {
    const subject = subjectOf(concern, clusters);
    const isNew =
      subject && management.inspect(concern.key, "whether it exists", async (live) => !(await live.find(subject)));
    checkConcerns(management, [concern], Promise.resolve(isNew));
  }
}
