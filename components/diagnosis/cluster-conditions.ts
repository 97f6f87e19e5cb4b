import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { condition, type Condition, describeCondition } from "../kubernetes/objects";
import { type Facts, isNodeless } from "./facts";
import { type Finding, finding, firstFault, type Level } from "./finding";
import { type Clock, isPausedAt, isRecent, overdue, specWrites } from "./time";

// A HostedCluster lists its conditions in no useful order. These lists put causes before their effects. The healthy
// value of each is that of `ExpectedHCConditions` in HyperShift's support/conditions.

/** The operator does nothing further while one of these is False, and waiting cures none. */
const INPUT = [
  "SupportedHostedCluster",
  "ValidConfiguration",
  "ValidReleaseImage",
  "PlatformCredentialsFound",
  "ValidHostedControlPlaneConfiguration",
  "ValidReleaseInfo",
  "IgnitionServerValidReleaseInfo",
];

/** In the order in which `reconcileAvailabilityStatus` of the control plane operator looks for a cause. */
const CONTROL_PLANE = [
  "InfrastructureReady",
  "UnmanagedEtcdAvailable",
  "EtcdAvailable",
  "KubeAPIServerAvailable",
  "IgnitionEndpointAvailable",
  "Available",
];

/** These are normally False until a cluster has nodes, and until it has completed its installation. */
const GUEST = [
  "DataPlaneConnectionAvailable",
  "ControlPlaneConnectionAvailable",
  "ClusterVersionAvailable",
  "ClusterVersionSucceeding",
];

export function isInstalled({ status }: LiveCluster): boolean {
  return status?.version?.history?.some(({ state }) => state === "Completed") ?? false;
}

/** Whether a release is rolling out, or has been accepted and is about to. */
export function isRollingOut(cluster: LiveCluster): boolean {
  const { version, controlPlaneVersion } = cluster.status ?? {};
  return (
    [version, controlPlaneVersion].some((one) => one?.history?.[0]?.state === "Partial") ||
    condition(cluster, "Progressing")?.status === "True"
  );
}

function falseOnes(cluster: LiveCluster, types: readonly string[]): Condition[] {
  return types.flatMap((type) => condition(cluster, type) ?? []).filter(({ status }) => status === "False");
}

function report(level: Level, conditions: readonly (Condition | false | undefined)[]): Finding[] {
  const present = conditions.filter((one) => one !== false && one !== undefined);
  // `Available` repeats the message of its cause, which is not worth reading twice.
  return present.map((one, index) => {
    const isRepeated = present.slice(0, index).some(({ message }) => message === one.message);
    return finding(level, "cluster", describeCondition(isRepeated ? { ...one, message: undefined } : one));
  });
}

/** A fault that often passes by itself is only a warning until it has stood for some minutes. */
function reportOnceLasting(level: Level, conditions: readonly Condition[], { now, atOnce }: Clock): Finding[] {
  return conditions.flatMap((one) => {
    // Controllers meet write conflicts on every healthy cluster, so not even a soak counts one at once.
    const mayPass = !atOnce || one.message?.includes("the object has been modified");
    return report(level === "fault" && mayPass && isRecent(one.lastTransitionTime, now) ? "warning" : level, [one]);
  });
}

/** OLM's catalogs redeploy by themselves whenever their image changes, which makes a healthy cluster `Degraded`. */
function isOnlyCatalogs({ message }: Condition): boolean {
  const deployments = message?.match(/[\w-]+(?= deployment has \d+ unavailable replicas)/g);
  return deployments?.every((name) => name.endsWith("-catalog")) ?? false;
}

/** The conditions of what users configure, such as an identity provider. The cluster works despite them. */
function advisories(cluster: LiveCluster): Condition[] {
  return (cluster.status?.conditions ?? []).filter(
    ({ type, status }) => status === "False" && !INPUT.includes(type) && /^Valid|^ExternalDNSReachable$/.test(type),
  );
}

function inputFindings(cluster: LiveCluster): Finding[] {
  const progressing = condition(cluster, "Progressing");
  const invalid = falseOnes(cluster, INPUT);
  // Invalid input and a pause block a cluster too. Otherwise it is an upgrade that the cluster itself objects to.
  const isPaused = condition(cluster, "ReconciliationActive")?.status === "False";
  const blocked = progressing?.reason === "Blocked" && invalid.length === 0 && !isPaused;
  return report("fault", blocked ? [...falseOnes(cluster, ["ClusterVersionUpgradeable"]), progressing] : invalid);
}

/** What is wrong with the cluster's input and its control plane. Nodes depend on both. */
export function controlPlaneFindings({ cluster, pools }: Facts, clock: Clock): Finding[] {
  const isPaused = isPausedAt(cluster.spec?.pausedUntil, clock.now);
  const late = isPaused ? undefined : overdue(clock, "controlPlane", cluster.metadata.creationTimestamp);
  const level = isInstalled(cluster) || late || clock.atOnce ? "fault" : "info";
  const [available, degraded, recovery] = ["Available", "Degraded", "EtcdRecoveryActive"].map((type) =>
    condition(cluster, type),
  );
  // `Degraded` is True whenever a Deployment lacks a replica, as each does while it rolls out. A cluster with no nodes
  // never ends its rollout, so that is no excuse there.
  const mayLackReplicas = !clock.atOnce && isRollingOut(cluster) && !isNodeless(pools);
  const lacking = degraded?.status === "True" ? [degraded] : [];
  const silent = "has no Available condition. Check that the HyperShift operator runs";
  return [
    ...inputFindings(cluster),
    ...report("fault", [recovery?.reason === "EtcdRecoveryJobFailed" && recovery]),
    ...report("warning", [recovery?.status === "True" && recovery]),
    ...reportOnceLasting(level, falseOnes(cluster, ["ReconciliationSucceeded"]), clock),
    ...report(level, [...falseOnes(cluster, CONTROL_PLANE), available?.status === "Unknown" && available]),
    ...(available || isPaused ? [] : [finding(level, "cluster", silent)]),
    ...reportOnceLasting(mayLackReplicas || lacking.some(isOnlyCatalogs) ? "info" : level, lacking, clock),
  ];
}

/** What is wrong inside the cluster. That depends on its nodes, so it comes last. */
export function guestFindings({ cluster, pools, wantsNodes }: Facts, clock: Clock): Finding[] {
  const installed = isInstalled(cluster);
  const refused = report(installed ? "fault" : "info", falseOnes(cluster, ["ClusterVersionReleaseAccepted"]));
  const advice = report("warning", advisories(cluster));
  if (isNodeless(pools)) {
    // Only a cluster with nodes completes its installation. One that never has may be waiting for its first pool.
    const lost = "has no nodes left, but the stack file asks for some. `pulumi up --refresh` brings its pools back";
    return [...(installed && wantsNodes ? [finding("fault", "cluster", lost)] : []), ...refused, ...advice];
  }

  const newest = cluster.status?.version?.history?.[0];
  // An installation cannot end before there are nodes, which may have been asked for long after the cluster was made.
  const nodesAskedFor = installed ? [] : (pools ?? []).flatMap(specWrites);
  const mayBeLate = pools && newest?.state === "Partial" && !isPausedAt(cluster.spec?.pausedUntil, clock.now);
  const late = mayBeLate ? overdue(clock, "version", newest.startedTime, ...nodesAskedFor) : undefined;
  const progressing = condition(cluster, "ClusterVersionProgressing");
  const level = installed || late ? "fault" : "info";
  return [
    ...refused,
    ...reportOnceLasting(level, falseOnes(cluster, ["ConfigOperatorReconciliationSucceeded"]), clock),
    ...report(level, falseOnes(cluster, GUEST)),
    ...report("info", [progressing?.status === "True" && progressing]),
    ...(late ? [finding("fault", "cluster", `has been rolling out ${newest?.version ?? "its release"} ${late}`)] : []),
    ...advice,
  ];
}

/** The first fault of a cluster whose work is done, however new that fault is. */
export function clusterFault(cluster: LiveCluster, judgesGuest: boolean): string | undefined {
  const clock = { now: Date.now(), atOnce: true };
  const guest = judgesGuest ? guestFindings({ cluster }, clock) : [];
  return firstFault([...controlPlaneFindings({ cluster }, clock), ...guest]);
}

/** The conditions of a cluster that is being deleted say only that its parts are going. */
export function deletionFindings(cluster: LiveCluster, clock: Clock): Finding[] {
  const late = overdue(clock, "delete", cluster.metadata.deletionTimestamp);
  return [
    ...report("info", falseOnes(cluster, ["CloudResourcesDestroyed"])),
    late ? finding("fault", "cluster", `has been deleting ${late}`) : finding("info", "cluster", "is being deleted"),
  ];
}
