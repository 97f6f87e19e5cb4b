import { boundsOf, nodeCount, type PoolSize } from "../changes/forecast";
import { condition, currentCondition, describeCondition, type KubeObject } from "../kubernetes/objects";
import { DONE, doubtful, failed, firstFalse, type Progress, waiting } from "../management/progress";
import { type PoolSpec, sizeOf } from "./manifest";

export type LivePool = KubeObject<PoolSpec, { replicas?: number; version?: string }>;

export interface PoolGoal {
  readonly size: PoolSize;
  readonly version?: string;
  /** The pool is ahead of the last version that its cluster completed, which matters only once it has nodes. */
  readonly mayBeHeldBack?: boolean;
  /** This run rolls the pool. A new zone turns no Updating condition True, so only the machines show that roll. */
  readonly rolling?: boolean;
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

/** The operator notes on a pool what its nodes have, once a roll has ended. */
export const CONFIG_MARK = "hypershift.openshift.io/nodePoolCurrentConfigVersion";
export const TEMPLATE_MARK = "hypershift.openshift.io/nodePoolPlatformMachineTemplate";

export function markChanged(mark: string, pool: LivePool, before: LivePool): boolean {
  return pool.metadata.annotations?.[mark] !== before.metadata.annotations?.[mark];
}

function hasUnreadyMachine(pool: LivePool): boolean {
  const { status, reason } = condition(pool, "AllMachinesReady") ?? {};
  return status === "False" && reason !== "NotFound";
}

/** Whether the operator shows a roll under way, or has finished one since `before`. */
export function rollHasBegun(pool: LivePool, before: LivePool): boolean {
  return (
    UPDATING.some((type) => condition(pool, type)?.status === "True") ||
    (hasUnreadyMachine(pool) && !hasUnreadyMachine(before)) ||
    markChanged(CONFIG_MARK, pool, before) ||
    markChanged(TEMPLATE_MARK, pool, before)
  );
}

export function assessPool(pool: LivePool, { size, version, mayBeHeldBack, rolling }: PoolGoal): Progress {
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
      : doubtful(problem);
  const brokenUpdate = UPDATING.map((type) => currentCondition(pool, type)).find(
    (found) => found?.reason === "InplaceUpgradeFailed",
  );
  if (brokenUpdate) return doubtful(describeCondition(brokenUpdate));

  const { replicas = 0, version: liveVersion } = pool.status ?? {};
  if (max === 0 || (min === 0 && replicas === 0)) {
    // An empty pool never turns Ready. It is enough that the operator has seen this spec.
    return replicas === 0 && currentCondition(pool, "ValidReleaseImage")
      ? DONE
      : waiting(`${nodeCount(replicas)} left`);
  }
  const machines = firstFalse(pool, ["AllMachinesReady"]);
  const count = `${replicas} of ${describeSize(size)} ready`;
  if (UPDATING.some((type) => condition(pool, type) && currentCondition(pool, type)?.status !== "False")) {
    return waiting(`${count}, updating`, machines);
  }
  if (version && liveVersion !== version) return waiting(`${count}, moving to ${version}`, machines);
  // An autoscaled pool may always have a machine on its way.
  const settled = replicas >= min && replicas <= max && !(rolling && min === max && hasUnreadyMachine(pool));
  return settled && currentCondition(pool, "Ready")?.status === "True"
    ? DONE
    : waiting(machines ? `${count}; ${machines}` : count);
}
