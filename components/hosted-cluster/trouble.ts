import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { parseRelease } from "../input/release";
import { condition, describeCondition } from "../kubernetes/objects";
import { failing, firstFalse, type Progress } from "../management/progress";
import type { ClusterPlatform } from "./platform";
import { assessCluster, lastCompleted, lastStarted } from "./status";

/** Whether an upgrade has begun and not completed. A first installation does not count. */
export function isUpgrading(cluster: LiveCluster | undefined): boolean {
  return lastStarted(cluster)?.state === "Partial" && lastCompleted(cluster) !== undefined;
}

/** OLM's catalogs redeploy by themselves whenever their image changes, which makes a healthy cluster `Degraded`. */
function degradation(cluster: LiveCluster): string | undefined {
  const degraded = condition(cluster, "Degraded");
  if (degraded?.status !== "True") return undefined;
  const deployments = degraded.message?.match(/[\w-]+(?= deployment has \d+ unavailable replicas)/g);
  return deployments?.every((name) => name.endsWith("-catalog")) ? undefined : describeCondition(degraded);
}

/** Judges a cluster by its own spec, whatever the stack says. */
export function assessHealth(
  cluster: LiveCluster,
  hasNodes: boolean,
  { leftToDo }: Pick<ClusterPlatform, "leftToDo">,
): Progress {
  // Without nodes, or without the ingress that is left to the user, a cluster's operators never become healthy.
  const canComplete = hasNodes && (!leftToDo || lastCompleted(cluster) !== undefined);
  const release = parseRelease(cluster.spec?.release?.image ?? "");
  const progress = assessCluster(cluster, { release, stage: canComplete ? "completed" : "available" });
  if (progress.state !== "done") return progress;
  const fault = degradation(cluster) ?? (canComplete && firstFalse(cluster, ["ClusterVersionSucceeding"]));
  return fault ? failing(fault) : progress;
}

/** What is wrong, in one line. It is absent if nothing is. */
export function describeTrouble(progress: Progress): string | undefined {
  if (progress.state === "done") return undefined;
  return [progress.message, progress.detail]
    .filter(Boolean)
    .join("; ")
    .replace(/\s*\n\s*/g, " ");
}
