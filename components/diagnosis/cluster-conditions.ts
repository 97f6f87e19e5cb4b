import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { condition, type Condition, describeCondition } from "../kubernetes/objects";
import { type Facts, isNodeless } from "./facts";
import { type Finding, finding, type Level } from "./finding";
import { type Clock, isPausedAt, overdue, specWrites } from "./time";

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
  "ReconciliationSucceeded",
  "InfrastructureReady",
  "UnmanagedEtcdAvailable",
  "EtcdAvailable",
  "KubeAPIServerAvailable",
  "IgnitionEndpointAvailable",
  "Available",
];

/** These are normally False until a cluster has nodes, and until it has completed its installation. */
const GUEST = [
  "ConfigOperatorReconciliationSucceeded",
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

/** The conditions of what users configure, such as an identity provider. The cluster works despite them. */
function advisories(cluster: LiveCluster): Condition[] {
  return (cluster.status?.conditions ?? []).filter(
    ({ type, status }) => status === "False" && !INPUT.includes(type) && /^Valid|^ExternalDNSReachable$/.test(type),
  );
}

function inputFindings(cluster: LiveCluster): Finding[] {
  const progressing = condition(cluster, "Progressing");
  const invalid = falseOnes(cluster, INPUT);
  // With valid input, only an upgrade that the cluster itself objects to is blocked.
  const blocked = progressing?.reason === "Blocked" && invalid.length === 0;
  return report("fault", blocked ? [...falseOnes(cluster, ["ClusterVersionUpgradeable"]), progressing] : invalid);
}

/** What is wrong with the cluster's input and its control plane. Nodes depend on both. */
export function controlPlaneFindings({ cluster, pools }: Facts, clock: Clock): Finding[] {
  const isPaused = isPausedAt(cluster.spec?.pausedUntil, clock.now);
  const late = isPaused ? undefined : overdue(clock, "controlPlane", cluster.metadata.creationTimestamp);
  const level = isInstalled(cluster) || late ? "fault" : "info";
  const [available, degraded, recovery] = ["Available", "Degraded", "EtcdRecoveryActive"].map((type) =>
    condition(cluster, type),
  );
  // `Degraded` is True whenever a Deployment lacks a replica, as each does while it rolls out. A cluster with no nodes
  // never ends its rollout, so that is no excuse there.
  const mayLackReplicas = level === "info" || (isRollingOut(cluster) && !isNodeless(pools));
  const silent = "has no Available condition. Check that the HyperShift operator runs";
  return [
    ...inputFindings(cluster),
    ...report("fault", [recovery?.reason === "EtcdRecoveryJobFailed" && recovery]),
    ...report("warning", [recovery?.status === "True" && recovery]),
    ...report(level, [...falseOnes(cluster, CONTROL_PLANE), available?.status === "Unknown" && available]),
    ...(available || isPaused ? [] : [finding(level, "cluster", silent)]),
    ...report(mayLackReplicas ? "info" : "fault", [degraded?.status === "True" && degraded]),
  ];
}

/** What is wrong inside the cluster. That depends on its nodes, so it comes last. */
export function guestFindings({ cluster, pools }: Facts, clock: Clock): Finding[] {
  const installed = isInstalled(cluster);
  const refused = report(installed ? "fault" : "info", falseOnes(cluster, ["ClusterVersionReleaseAccepted"]));
  const advice = report("warning", advisories(cluster));
  if (isNodeless(pools)) return [...refused, ...advice];

  const newest = cluster.status?.version?.history?.[0];
  // An installation cannot end before there are nodes, which may have been asked for long after the cluster was made.
  const nodesAskedFor = installed ? [] : (pools ?? []).flatMap(specWrites);
  const mayBeLate = pools && newest?.state === "Partial" && !isPausedAt(cluster.spec?.pausedUntil, clock.now);
  const late = mayBeLate ? overdue(clock, "version", newest.startedTime, ...nodesAskedFor) : undefined;
  const progressing = condition(cluster, "ClusterVersionProgressing");
  return [
    ...refused,
    ...report(installed || late ? "fault" : "info", falseOnes(cluster, GUEST)),
    ...report("info", [progressing?.status === "True" && progressing]),
    ...(late ? [finding("fault", "cluster", `has been rolling out ${newest?.version ?? "its release"} ${late}`)] : []),
    ...advice,
  ];
}

/** The conditions of a cluster that is being deleted say only that its parts are going. */
export function deletionFindings(cluster: LiveCluster, clock: Clock): Finding[] {
  const late = overdue(clock, "delete", cluster.metadata.deletionTimestamp);
  return [
    ...report("info", falseOnes(cluster, ["CloudResourcesDestroyed"])),
    late ? finding("fault", "cluster", `has been deleting ${late}`) : finding("info", "cluster", "is being deleted"),
  ];
}
