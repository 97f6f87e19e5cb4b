import { clusterFault } from "../diagnosis/cluster-conditions";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { parseRelease } from "../input/release";
import { failing, type Progress } from "../management/progress";
import type { ClusterPlatform } from "./platform";
import { assessCluster, lastCompleted, lastStarted } from "./status";

/** Whether an upgrade has begun and not completed. A first installation does not count. */
export function isUpgrading(cluster: LiveCluster | undefined): boolean {
  return lastStarted(cluster)?.state === "Partial" && lastCompleted(cluster) !== undefined;
}

/** Judges a cluster by its own spec, whatever the stack says: its work must be done, and `status` must see no fault. */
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
  const fault = clusterFault(cluster, canComplete);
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
