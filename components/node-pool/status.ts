import { boundsOf, nodeCount, type PoolSize } from "../changes/forecast";
import { poolFault } from "../diagnosis/pool-conditions";
import { describeTrouble } from "../hosted-cluster/trouble";
import type { LivePool } from "../hypershift/node-pool-api";
import { condition, currentCondition, describeCondition } from "../kubernetes/objects";
import { DONE, failing, explained, failed, firstFalse, type Progress, waiting } from "../management/progress";
import { sizeOf } from "./manifest";

export interface PoolGoal {
  readonly size: PoolSize;
  readonly version?: string;
  /** The pool is ahead of the last version that its cluster completed, which matters only once it has nodes. */
  readonly mayBeHeldBack?: boolean;
}

const UPDATING = ["UpdatingVersion", "UpdatingConfig", "UpdatingPlatformMachineTemplate"];

const VALIDITY = [
  "ValidArchPlatform",
  "UpdateManagementEnabled",
  "ValidMachineConfig",
  "ValidTuningConfig",
  "ValidPlatformImage",
  "ValidMachineTemplate",
  "ValidPlatformConfig",
  "ReconciliationActive",
];

export function describeSize(size: PoolSize): string {
  return "replicas" in size ? nodeCount(size.replicas) : `${size.min} to ${nodeCount(size.max)}`;
}

/** When a roll ends, the operator records the nodes' config hash and machine template in these two annotations. */
export const CURRENT_CONFIG = "hypershift.openshift.io/nodePoolCurrentConfigVersion";
export const CURRENT_TEMPLATE = "hypershift.openshift.io/nodePoolPlatformMachineTemplate";

export function annotationChanged(annotation: string, pool: LivePool, before: LivePool): boolean {
  return pool.metadata.annotations?.[annotation] !== before.metadata.annotations?.[annotation];
}

/**
 * The operator's message about machines that are still starting or, with `anyFault`, unhealthy for any reason. A
 * machine is "ready" as soon as its VM is up, so only `AllNodesHealthy` says whether its node has joined.
 */
export function unsettledMachines(pool: LivePool, anyFault: boolean): string | undefined {
  const found = ["AllMachinesReady", "AllNodesHealthy"]
    .map((type) => condition(pool, type))
    .find((one) => one?.status === "False" && (anyFault || /WaitingFor|NodeProvisioning/.test(one.reason ?? "")));
  return (
    found &&
    describeCondition(found)
      .trim()
      .replace(/\s*\n\s*/g, " ")
  );
}

/** Why the ignition server cannot build a new node's boot payload. The condition's status is then "", not False. */
export function payloadProblem(pool: LivePool): string | undefined {
  const { reason, message } = currentCondition(pool, "ValidGeneratedPayload") ?? {};
  return reason === "InvalidConfig" ? `ValidGeneratedPayload (${reason}): ${message}` : undefined;
}

/**
 * Temporary errors of the ignition server: the control plane's copies are catching up, or a registry is not answering.
 */
const PASSING_PAYLOAD_PROBLEM =
  /waiting for update|does not contain the same|failed to (get|find|look up|extract|download) (?!payload)/;

/**
 * Adds a payload problem to the progress of a pool that is still waiting, as a fault unless it is likely to clear.
 * `expectsRoll` means that this run gives the pool a new boot configuration.
 */
export function withPayloadProblem(progress: Progress, pool: LivePool, expectsRoll: boolean): Progress {
  const problem = payloadProblem(pool);
  if (progress.state !== "waiting" || !problem) return progress;
  const stale = problem.includes("does not match hash");
  const rolls = expectsRoll || !pool.status?.version || isUpdating(pool);
  if (PASSING_PAYLOAD_PROBLEM.test(problem) || (stale && rolls)) return explained(progress, problem);
  const cure = ". It got new content under its old name. Give it a new name in the cluster's `objectNames`.";
  return failing(problem + (stale ? cure : ""));
}

export function isUpdating(pool: LivePool): boolean {
  return UPDATING.some((type) => condition(pool, type)?.status === "True");
}

/** Whether the operator shows a roll under way, or has finished one since `before`. */
export function rollHasBegun(pool: LivePool, before: LivePool): boolean {
  return (
    isUpdating(pool) ||
    Boolean(unsettledMachines(pool, true) && !unsettledMachines(before, true)) ||
    annotationChanged(CURRENT_CONFIG, pool, before) ||
    annotationChanged(CURRENT_TEMPLATE, pool, before)
  );
}

export function assessPool(pool: LivePool, { size, version, mayBeHeldBack }: PoolGoal): Progress {
  const liveSize = describeSize(sizeOf(pool.spec ?? {}));
  if (liveSize !== describeSize(size)) {
    return failed(
      `it was scaled to ${liveSize} outside Pulumi, and the stack says ${describeSize(size)}. Run \`pulumi up --refresh\` to restore that.`,
    );
  }
  const [min, max] = boundsOf(size);
  const problem = firstFalse(pool, mayBeHeldBack && max === 0 ? VALIDITY : ["ValidReleaseImage", ...VALIDITY]);
  if (problem)
    return /expected \d+ core ignition configs/.test(problem)
      ? waiting("waiting for its boot configuration")
      : failing(problem);
  const brokenUpdate = UPDATING.map((type) => currentCondition(pool, type)).find(
    (found) => found?.reason === "InplaceUpgradeFailed",
  );
  if (brokenUpdate) return failing(describeCondition(brokenUpdate));

  const { replicas = 0, version: liveVersion } = pool.status ?? {};
  if (max === 0 || (min === 0 && replicas === 0)) {
    // An empty pool never turns Ready. It is enough that the operator has seen this spec.
    return replicas === 0 && currentCondition(pool, "ValidReleaseImage")
      ? DONE
      : waiting(`${nodeCount(replicas)} left`);
  }
  const machines = unsettledMachines(pool, true);
  const count = `${replicas} of ${describeSize(size)} ready`;
  if (UPDATING.some((type) => condition(pool, type) && currentCondition(pool, type)?.status !== "False")) {
    return waiting(`${count}, updating`, machines);
  }
  if (version && liveVersion !== version) return waiting(`${count}, moving to ${version}`, machines);
  const settled = replicas >= min && replicas <= max;
  return settled && currentCondition(pool, "Ready")?.status === "True"
    ? DONE
    : waiting(machines ? `${count}; ${machines}` : count);
}

/** Judges a pool by its own spec, whatever the stack says. */
export function poolTrouble(pool: LivePool): string | undefined {
  const size = sizeOf(pool.spec ?? {});
  const progress = assessPool(pool, { size, mayBeHeldBack: true });
  // An autoscaled pool is not Ready while it adds a node, which is no fault.
  const autoscales = "min" in size && (pool.status?.replicas ?? 0) >= size.min && !isUpdating(pool);
  return (autoscales && progress.state === "waiting" ? undefined : describeTrouble(progress)) ?? poolFault(pool);
}
