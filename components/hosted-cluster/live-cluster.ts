import type { Cause } from "../changes/forecast";
import type { Review } from "../changes/review";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { otherNamespacesIn } from "../hypershift/namespaces";
import { below } from "../input/concerns";
import { NODE_POOL, refOf } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { DONE } from "../management/progress";
import type { Ready } from "../run/component";
import { checkConcerns } from "../run/concerns";
import { type CheckedCluster, checkIfNew, checkOnceKnown, checkPools, checkRelease, checkSshKey } from "./checks";
import { clusterConcerns } from "./concerns";
import { checkHandOver } from "./hand-over-checks";
import type { ClusterPlan } from "./manifest";
import { checkMirror } from "./mirror-checks";
import { checkRolls, warnOfRotations } from "./rolls";
import { warnOfUndeclaredSecrets } from "./secret-fields";
import { isPaused } from "./settings";
import { assessHealth, describeTrouble } from "./trouble";

/** What the checks found out about a cluster that exists. */
export interface ClusterBefore {
  readonly object: LiveCluster;
  readonly nodes: number;
  /** The changes of this run that roll every pool. */
  readonly causes: Cause[];
  /** What was wrong with it before this run. */
  readonly trouble?: string;
}

export interface ClusterChecks {
  readonly before: Promise<ClusterBefore | undefined>;
  /** For `dependsOn`: the checks that need the value of an output. */
  readonly late: Ready;
  /** What this run rotates without giving it to the nodes, such as `pull secret`. */
  readonly keptByNodes: Promise<string[]>;
}

/** Adds all checks of one cluster. */
export function checkCluster(
  cluster: CheckedCluster,
  plan: ClusterPlan,
  review: Review,
  declaredPools: () => string[],
): ClusterChecks {
  const { name } = plan.manifest.metadata;
  const { management, key, settings, platform } = cluster;
  const found = management.inspect(key, "the live cluster", async (live, report) => {
    const object = await live.find<LiveCluster>(refOf(plan.manifest));
    await checkRelease(cluster, object, report);
    if (!object) return { before: undefined };
    warnOfUndeclaredSecrets(cluster.spec, object, key, report);
    const changes = await review.beforeAnything(object, report);
    const nodes = await countNodes(live, settings.namespace, name);
    const health = isPaused(settings.pausedUntil) ? DONE : assessHealth(object, nodes > 0, platform);
    const trouble = describeTrouble(health);
    // An `up` goes on to wait for the cluster, and so reports what is still wrong by then.
    if (trouble && management.summary)
      report.warn(key, `${health.state === "waiting" ? "is not settled" : "is already failing"}: ${trouble}`);
    return { before: { object, changes, nodes, trouble } };
  });
  const isGone = found.then((result) => result && !result.before);
  checkIfNew(cluster, name, isGone);
  // A cluster that is restored has run with these settings, and may still hold its addresses in a cloud.
  const isNew = isGone.then((gone) => gone && !settings.restoreFrom);
  const existing = found.then((result) => result?.before?.object);
  platform.check?.(existing);
  checkHandOver(cluster, name, existing);
  const concerns = [
    ...clusterConcerns({ ...settings, name }, platform.defaults),
    ...(platform.concerns?.(settings) ?? []),
  ];
  checkConcerns(management, below(key, concerns), isNew);
  const late = checkOnceKnown(cluster, isNew);
  checkSshKey(cluster);
  checkMirror(cluster, plan);
  checkPools(cluster, name, declaredPools);
  const otherNamespaces = otherNamespacesIn(cluster.spec);
  cluster.operator?.addCluster?.({ key, name, namespace: settings.namespace, otherNamespaces });
  const compared = found.then((result) => result?.before);
  const before = Promise.all([compared, checkRolls(cluster, plan, compared)]).then(
    ([live, causes = []]) => live && { object: live.object, nodes: live.nodes, trouble: live.trouble, causes },
  );
  const keptByNodes = warnOfRotations(
    cluster,
    plan,
    before.then((live) => live?.causes),
  );
  return { before, late, keptByNodes };
}

async function countNodes(live: Snapshot, namespace: string, name: string): Promise<number> {
  const counts = await live.once(`nodes by cluster in ${namespace}`, async () => {
    const byCluster = new Map<unknown, number>();
    for (const { spec, status } of await live.list({ ...NODE_POOL, namespace })) {
      byCluster.set(spec?.clusterName, (byCluster.get(spec?.clusterName) ?? 0) + Number(status?.replicas ?? 0));
    }
    return byCluster;
  });
  return counts.get(name) ?? 0;
}
