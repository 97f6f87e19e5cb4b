import { managersOf } from "../changes/compare";
import { boundsOf, type PoolSize } from "../changes/forecast";
import type { ClusterBefore } from "../hosted-cluster/live-cluster";
import { lastCompleted } from "../hosted-cluster/status";
import type { LivePool } from "../hypershift/node-pool-api";
import { isOlder, minorsBetween } from "../input/release";
import { isOutsider, ownerOf } from "../management/marks";
import type { Report } from "../run/scope";
import { sizeOf } from "./manifest";
import { describeSize } from "./status";

/**
 * After `oc scale`, another field manager owns `replicas`. Pulumi sees that only on a refresh, and cannot remove it.
 */
export function checkScaledOutside(pool: LivePool, size: PoolSize, key: string, report: Report): void {
  if ("replicas" in size && ownerOf(pool) && managersOf(pool, "autoScaling").some(isOutsider)) {
    const { name, namespace } = pool.metadata;
    const patch = JSON.stringify({ spec: { autoScaling: null, replicas: size.replicas } });
    report.warn(
      `${key}.replicas`,
      "autoscaling was turned on outside Pulumi, which not even a refresh can undo. Set `autoScaling` in the stack, " +
        `or run \`oc patch -n ${namespace} nodepool/${name} --type=merge -p '${patch}'\`.`,
    );
  }
  if (!managersOf(pool, "replicas").some(isOutsider)) return;
  const liveSize = describeSize(sizeOf(pool.spec ?? {}));
  if (!("replicas" in size)) {
    const first = ownerOf(pool)
      ? "run `pulumi up --refresh` once with any other `replicas`"
      : "adopt it with its `replicas`";
    report.error(
      `${key}.autoScaling`,
      `cannot be turned on while another tool holds the pool at ${liveSize}. First ${first}.`,
    );
  } else if (ownerOf(pool) && liveSize !== describeSize(size)) {
    report.warn(
      `${key}.replicas`,
      `the pool was scaled to ${liveSize} outside Pulumi. \`pulumi up --refresh\` restores ${size.replicas}.`,
    );
  }
}

/**
 * Whether the operator holds the pool back. It does so while the pool is a minor release ahead of the cluster's last
 * completed version, and a cluster with no nodes cannot complete an upgrade.
 */
export function isHeldBack(version: string | undefined, cluster: ClusterBefore | undefined): boolean {
  const completed = lastCompleted(cluster?.object)?.version;
  return Boolean(version && completed && cluster?.nodes === 0 && minorsBetween(completed, version) > 0);
}

export function releaseProblem(
  version: string | undefined,
  size: PoolSize,
  pool: LivePool | undefined,
  cluster: ClusterBefore | undefined,
): string | undefined {
  const running = pool?.status?.replicas ? pool.status.version : undefined;
  if (version && running && isOlder(version, running)) {
    return `cannot go back from ${running} to ${version}: nodes have no downgrades. Restore ${running}, or add a new pool at ${version}.`;
  }
  if (boundsOf(size)[1] > 0 && isHeldBack(version, cluster)) {
    const completed = lastCompleted(cluster?.object)?.version;
    return `a pool at ${version} gets no nodes until its cluster completes that upgrade, which needs nodes. Set this to ${completed} for one run.`;
  }
  return undefined;
}
