import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import type { LivePool } from "../hypershift/node-pool-api";
import { condition, type Condition, describeCondition } from "../kubernetes/objects";
import { leastNodes, readyNodes } from "./facts";
import { type Finding, finding, firstFault, type Level } from "./finding";
import { type Clock, isPausedAt, isRecent, overdue, SETTLING_MS, specWrites } from "./time";

// The healthy value of each condition is that of `ExpectedNodePoolConditions` in HyperShift's support/conditions.

/** The operator makes no machine while one of these is False. */
const INPUT = [
  "UpdateManagementEnabled",
  "ValidReleaseImage",
  "ValidArchPlatform",
  "ValidPlatformConfig",
  "ValidPlatformImage",
  "ValidMachineConfig",
  "ValidTuningConfig",
  "ValidMachineTemplate",
];

/** In the order in which a machine becomes a node. */
const MACHINES = ["AllMachinesReady", "ReachedIgnitionEndpoint", "AllNodesHealthy"];

/** The conditions that are True during a roll, and what each one changes. */
export const UPDATES = {
  UpdatingVersion: "version",
  UpdatingConfig: "config",
  UpdatingPlatformMachineTemplate: "machine template",
} as const;

/** Cluster API's reasons for a node that is not ready or is gone. Each node that joins or leaves has one for a while. */
const NODE_IS_DOWN = /^Node(ConditionsFailed|NotHealthy|HealthyUnknown|NotFound|Deleted)$/;

/** Each provider has its own reasons for a machine that it could not make, but they are named alike. */
const MACHINE_HAS_FAILED = /(?<!Inspection|Draining)Failed|Error|Terminated/;

function conditionsOf(pool: LivePool, types: readonly string[], status: Condition["status"]): Condition[] {
  return types.flatMap((type) => condition(pool, type) ?? []).filter((one) => one.status === status);
}

/** The operator joins the reasons of all the pool's machines with commas. */
function isBroken({ reason = "" }: Condition, isChanging: boolean): boolean {
  return reason.split(",").some((one) => (NODE_IS_DOWN.test(one) ? !isChanging : MACHINE_HAS_FAILED.test(one)));
}

/** A node that has registered and is not yet Ready looks just like one that is down, so the pool must tell which it is. */
function expectsNewNodes(pool: LivePool, now: number): boolean {
  const isShort = readyNodes(pool) < leastNodes(pool);
  const writes = [pool.metadata.creationTimestamp, ...specWrites(pool)];
  if ((pool.spec?.autoScaling && !isShort) || writes.some((time) => isRecent(time, now))) return true;
  // A pool is still growing if a machine is on its way, or if it has lacked nodes ever since it was written.
  const { reason = "", lastTransitionTime = "" } = condition(pool, "AllNodesHealthy") ?? {};
  const isCause = (write = ""): boolean => Math.abs(Date.parse(lastTransitionTime) - Date.parse(write)) < SETTLING_MS;
  return isShort && (/WaitingFor|NodeProvisioning/.test(reason) || writes.some(isCause));
}

function inputLevel(pool: LivePool, { type, message = "" }: Condition): Level {
  // A new control plane takes a while to write its part of the boot configuration.
  if (/expected \d+ core ignition configs/.test(message)) return "info";
  // The operator objects to a pool that is ahead of its cluster, which does no harm while the pool is empty.
  return type === "ValidReleaseImage" && leastNodes(pool) + readyNodes(pool) === 0 ? "warning" : "fault";
}

/** Says for how long the pool has been rolling, or away from its size, if that is too long. */
function lateness(
  pool: LivePool,
  updates: readonly Condition[],
  machines: readonly Condition[],
  clock: Clock,
): Finding[] {
  const subject = `pool ${pool.metadata.name}`;
  const [ready, least] = [readyNodes(pool), leastNodes(pool)];
  const isOffSize = ready < least || ready > (pool.spec?.autoScaling?.max ?? least);
  // A machine that does not drain, or a roll's extra one that does not come, leaves the pool at its size. An autoscaled
  // pool may always have a machine on its way.
  const hasStraggler = !pool.spec?.autoScaling && machines.length > 0;
  if (!isOffSize && !hasStraggler && updates.length === 0) return [];
  const unsettled = [...updates, ...machines, ...conditionsOf(pool, ["Ready"], "False")];
  const [began] = unsettled.flatMap(({ lastTransitionTime }) => lastTransitionTime ?? []).sort();
  const late = overdue(clock, "nodes", began, pool.metadata.creationTimestamp, ...specWrites(pool));
  const count = `${ready} of ${least} nodes are ready`;
  if (late) return [finding("fault", subject, `${count}. It has not settled ${late}`)];
  return isOffSize ? [finding("info", subject, count)] : [];
}

/** What is wrong with one pool, causes first. */
export function poolFindings(pool: LivePool, cluster: LiveCluster | undefined, clock: Clock): Finding[] {
  const subject = `pool ${pool.metadata.name}`;
  const report = (level: Level, one: Condition): Finding => finding(level, subject, describeCondition(one));
  const { deletionTimestamp } = pool.metadata;
  if (deletionTimestamp) {
    const late = overdue(clock, "delete", deletionTimestamp);
    return [
      late ? finding("fault", subject, `has been deleting ${late}`) : finding("info", subject, "is being deleted"),
    ];
  }
  const input = [
    ...conditionsOf(pool, INPUT, "False").map((one) => report(inputLevel(pool, one), one)),
    ...conditionsOf(pool, ["SupportedVersionSkew"], "False").map((one) => report("warning", one)),
    ...conditionsOf(pool, ["ClusterNetworkCIDRConflict"], "True").map((one) => report("warning", one)),
  ];
  // An empty pool reports for ever that it is not ready, and may report a roll that has nothing to replace.
  if (leastNodes(pool) + readyNodes(pool) === 0) {
    const asked = pool.spec?.autoScaling ? conditionsOf(pool, MACHINES, "False") : [];
    return [...input, ...asked.filter((one) => isBroken(one, true)).map((one) => report("fault", one))];
  }

  // Running nodes do not need the payload. Its condition has an empty status when the payload cannot be built.
  const payload = condition(pool, "ValidGeneratedPayload");
  const types = Object.keys(UPDATES);
  const updates = conditionsOf(pool, types, "True");
  const isChanging = updates.length > 0 || !pool.status?.version || expectsNewNodes(pool, clock.now);
  const machines = conditionsOf(pool, MACHINES, "False").filter(
    // This stays False until a machine boots with the newest config, which matters only while a node is lacking.
    ({ type }) => type !== "ReachedIgnitionEndpoint" || condition(pool, "AllNodesHealthy")?.status === "False",
  );
  const isPaused = [pool, cluster].some((one) => isPausedAt(one?.spec?.pausedUntil, clock.now));
  return [
    ...input,
    ...(payload?.reason === "InvalidConfig" ? [report("warning", payload)] : []),
    ...machines.map((one) => report(isBroken(one, isChanging) ? "fault" : "info", one)),
    ...conditionsOf(pool, types, "False")
      .filter(({ reason }) => reason === "InplaceUpgradeFailed")
      .map((one) => report("fault", one)),
    ...updates.map((one) => report(one.reason === "InplaceUpgradeFailed" ? "fault" : "info", one)),
    ...(isPaused ? [] : lateness(pool, updates, machines, clock)),
  ];
}

/** The first fault of a pool, leaving aside how long its work takes. */
export function poolFault(pool: LivePool): string | undefined {
  return firstFault(poolFindings(pool, undefined, { now: Date.now(), atOnce: true }));
}
