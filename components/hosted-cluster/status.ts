import type { HistoryEntry, LiveCluster } from "../hypershift/hosted-cluster-api";
import type { Release } from "../input/release";
import { condition, type Condition, currentCondition, describeCondition } from "../kubernetes/objects";
import { DONE, failing, firstFalse, type Progress, waiting } from "../management/progress";

export interface ClusterGoal {
  readonly release: Release;
  /** `available` needs no nodes. `completed` needs nodes and working ingress. */
  readonly stage: "available" | "completed";
  readonly advisoryConditions?: readonly string[];
}

const VALIDITY = [
  "ValidReleaseImage",
  "ValidConfiguration",
  "SupportedHostedCluster",
  "ValidHostedControlPlaneConfiguration",
  "ValidReleaseInfo",
  "ReconciliationActive",
];

/**
 * The False conditions that never fail a run, because the cluster works despite them. Some clear by themselves: an
 * identity provider is reached through the nodes, so it cannot be verified before they exist.
 */
export function advisories(cluster: LiveCluster, ofPlatform: readonly string[] = []): string[] {
  return ["ValidIDPConfiguration", "ValidProxyConfiguration", ...ofPlatform].flatMap(
    (type) => firstFalse(cluster, [type]) ?? [],
  );
}

export function lastCompleted(cluster: LiveCluster | undefined): HistoryEntry | undefined {
  return cluster?.status?.version?.history?.find(({ state }) => state === "Completed");
}

export function isInstalledAndHealthy(cluster: LiveCluster | undefined): boolean {
  return (
    cluster !== undefined && lastCompleted(cluster) !== undefined && !firstFalse(cluster, ["ClusterVersionSucceeding"])
  );
}

/** The newest release that began to roll out. */
export function lastStarted(cluster: LiveCluster | undefined): Partial<HistoryEntry> | undefined {
  return cluster?.status?.version?.history?.[0];
}

/**
 * Whether a history entry is the wanted release. The status names an image by its digest, perhaps at a mirror, whatever
 * the spec says. Only the operator knows a tag's digest, and it keeps `Progressing` True until the status has that one.
 */
function isWanted(entry: HistoryEntry | undefined, cluster: LiveCluster, { image, version }: Release): boolean {
  if (!entry || entry.image === image) return Boolean(entry);
  const digest = image.split("@")[1];
  if (digest) return entry.image.endsWith(`@${digest}`);
  const accepted = currentCondition(cluster, "Progressing")?.status === "False";
  return accepted && entry.image === cluster.status?.version?.desired?.image && (!version || entry.version === version);
}

/** The operator says only that the version "is not upgradeable". Another condition has the cause. */
function describeBlock(cluster: LiveCluster, progressing: Condition): string {
  const cause = condition(cluster, "ClusterVersionUpgradeable");
  return [progressing, ...(cause?.status === "False" ? [cause] : [])].map(describeCondition).join("; ");
}

function fault(cluster: LiveCluster, goal: ClusterGoal): string | undefined {
  const progressing = currentCondition(cluster, "Progressing");
  const upgrading = lastCompleted(cluster) !== undefined && !isWanted(lastCompleted(cluster), cluster, goal.release);
  return (
    firstFalse(cluster, [...VALIDITY, "PlatformCredentialsFound"]) ??
    (progressing?.reason === "Blocked" ? describeBlock(cluster, progressing) : undefined) ??
    // These conditions are normally False during an installation, and on a cluster with no nodes.
    (upgrading && goal.stage === "completed"
      ? firstFalse(cluster, ["ClusterVersionReleaseAccepted", "ClusterVersionSucceeding"])
      : undefined)
  );
}

export function assessCluster(cluster: LiveCluster, goal: ClusterGoal): Progress {
  const image = cluster.spec?.release?.image;
  if (image !== goal.release.image) {
    return {
      state: "failed",
      message: `its release was changed to ${image} outside Pulumi. Set that release in the stack, or run \`pulumi up --refresh\`.`,
    };
  }
  const problem = fault(cluster, goal);
  if (problem) return failing(problem);

  const detail = [
    firstFalse(cluster, ["ReconciliationSucceeded", "ClusterVersionSucceeding"]) ?? [],
    advisories(cluster, goal.advisoryConditions),
  ]
    .flat()
    .join("; ");
  const available = currentCondition(cluster, "Available");
  if (available?.status !== "True" || !cluster.status?.kubeconfig?.name) {
    return waiting(`control plane: ${available?.status === "False" ? available.message : "starting"}`, detail);
  }

  const { version, controlPlaneVersion } = cluster.status;
  const wanted = goal.release.version ?? goal.release.image;
  if (goal.stage === "completed") {
    const newest = version?.history?.[0];
    if (newest?.state === "Completed" && isWanted(newest, cluster, goal.release)) return DONE;
    const progress = condition(cluster, "ClusterVersionProgressing");
    return waiting(`rolling out ${wanted}${progress?.status === "True" ? `: ${progress.message}` : ""}`, detail);
  }
  // `Available` stays True while an upgrade starts, so a cluster that ran another release must show the new one.
  const own = controlPlaneVersion?.history ?? [];
  const arrived =
    own.length > 1
      ? own[0]?.state === "Completed" &&
        (isWanted(own[0], cluster, goal.release) || own[0].version === goal.release.version)
      : !version?.history?.length || isWanted(version.history[0], cluster, goal.release);
  return arrived ? DONE : waiting(`control plane: moving to ${wanted}`, detail);
}
