import type { ClusterClaim } from "../hosted-cluster/claim";
import { clusterRef } from "../hosted-cluster/claim-problems";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { type AnyObject, HOSTED_CLUSTER, qualifiedName } from "../kubernetes/objects";
import { isOwnedBy, isReleased, isRetained, makerOf } from "../management/marks";

/** The names that a stack publishes for a live cluster. */
function recordNamesOf({ metadata, spec }: LiveCluster): string[] {
  const { baseDomainPrefix = metadata.name, baseDomain } = spec?.dns ?? {};
  const domain = [baseDomainPrefix, baseDomain].filter(Boolean).join(".");
  const apps = spec?.configuration?.ingress?.domain || `apps.${domain}`;
  return [`api.${domain}`, `api-int.${domain}`, `*.${apps}`];
}

/**
 * Refuses DNS names that another cluster has. The records of a cluster that has left a stack keep that stack's mark, so
 * a DNS provider would mistake them for those of its next cluster with that domain. The older cluster keeps the names.
 */
export function checkNamesakes(claim: ClusterClaim, key: string, names: readonly string[]): void {
  const { management, madeBy, settings } = claim;
  void management.inspect(key, "which cluster has its DNS names", async (live, report) => {
    const [own, writer] = await Promise.all([live.find(clusterRef(settings)), management.writer]);
    const createdAt = (cluster: AnyObject): string => String(cluster.metadata.creationTimestamp);
    const outside = await live.once("clusters that leave or have left", async () =>
      (await live.list<LiveCluster>(HOSTED_CLUSTER)).filter(
        (cluster) => !isOwnedBy(cluster, writer) || isReleased(cluster) || isRetained(cluster),
      ),
    );
    for (const other of outside) {
      if (makerOf(other) !== madeBy || (own && createdAt(own) <= createdAt(other))) continue;
      for (const name of recordNamesOf(other).filter((taken) => names.includes(taken))) {
        report.error(
          key,
          `the DNS name ${name} is that of the HostedCluster ${qualifiedName(other.metadata)}, which keeps its ` +
            "records. Give this cluster another name, `baseDomain` or `baseDomainPrefix`.",
        );
      }
    }
  });
}
