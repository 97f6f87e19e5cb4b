import type { ClusterClaim } from "../../components/hosted-cluster/claim";
import { HOSTED_CLUSTER, NODE_POOL, qualifiedName } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { isOwnedBy, isReleased, isRetained, type StackMarks } from "../../components/management/marks";
import type { LiveOpenStackPool } from "./spec";

export function imageOf(pool: LiveOpenStackPool | undefined): string | undefined {
  return pool?.spec?.platform?.openstack?.imageName;
}

/**
 * Whether the image is used by a live pool that would outlive it, because its cluster is not in this state or is
 * released or retained. Clusters in `declared` are skipped: for those, the program says whether they are retained.
 */
export async function isUsedElsewhere(
  live: Snapshot,
  imageName: string,
  marks: StackMarks,
  declared: readonly ClusterClaim[],
): Promise<boolean> {
  const names = new Set(declared.map(({ settings }) => qualifiedName(settings)));
  const pools = (await live.list<LiveOpenStackPool>(NODE_POOL)).filter((pool) => imageOf(pool) === imageName);
  const stays = await Promise.all(
    pools.map(async ({ metadata: { namespace }, spec }) => {
      const ref = { ...HOSTED_CLUSTER, namespace, name: String(spec?.clusterName) };
      if (names.has(qualifiedName(ref))) return false;
      const cluster = await live.find(ref);
      return !isOwnedBy(cluster, marks) || isReleased(cluster) || isRetained(cluster);
    }),
  );
  return stays.includes(true);
}
