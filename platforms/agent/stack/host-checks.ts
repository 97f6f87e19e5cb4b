import type { ClusterClaim } from "../../../components/hosted-cluster/claim";
import { type Concern, isBelow } from "../../../components/input/concerns";
import { HOSTED_CLUSTER, NODE_POOL } from "../../../components/kubernetes/objects";
import { poolName } from "../../../components/platform/config";
import { reportConcerns } from "../../../components/run/concerns";
import type { AgentClusterConfig } from "./cluster-schema";

/** Reports one cluster's concerns in a check. A concern about a host is an error if the host's pool is new. */
export function checkHostConcerns(
  { management, key, settings: { name } }: ClusterClaim,
  { namespace, nodePools }: AgentClusterConfig,
  concerns: readonly Concern[],
): void {
  const own = concerns.filter((concern) => isBelow(key, concern));
  if (own.length === 0) return;
  void management.inspect(key, "its hosts", async (live, report) => {
    for (const concern of own) {
      const pool = Object.entries(nodePools).find(([poolKey]) => isBelow(`${key}.nodePools.${poolKey}`, concern));
      const subject = pool ? { ...NODE_POOL, name: poolName(name, ...pool) } : { ...HOSTED_CLUSTER, name };
      reportConcerns([concern], !(await live.find({ ...subject, namespace })), report);
    }
  });
}
