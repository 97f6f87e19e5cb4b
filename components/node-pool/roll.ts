import { boundsOf, type Cause, keysOf } from "../changes/forecast";
import type { LivePool } from "../hypershift/node-pool-api";
import { durationSeconds } from "../input/units";
import { DONE, explained, type Progress, waiting } from "../management/progress";
import { assessMachines, isRolling, type MachineGroup, operatorLags, targetChanged } from "./machines";
import {
  assessPool,
  CURRENT_CONFIG,
  annotationChanged,
  payloadProblem,
  type PoolGoal,
  rollHasBegun,
  unsettledMachines,
  withPayloadProblem,
} from "./status";
import { WAKE_ANNOTATION, type Waker } from "./wake";

export interface RollPlan {
  readonly goal: PoolGoal;
  readonly inPlace: boolean;
  /** The pool and its machines as the checks found them. */
  readonly before?: { readonly object?: LivePool; readonly group?: MachineGroup };
  /** The changes of this run that are forecast to roll the pool. */
  readonly causes: readonly Cause[];
  /** How long a forecast roll may take to begin. */
  readonly grace: string;
  readonly waker?: Waker;
  warn(message: string): void;
}

const FIRST_WAKE_MS = 500;
const LONGEST_WAKE_MS = 15_000;

/** Assesses a pool's progress during one run, and remembers whether its roll has begun. */
export class PoolWait {
  private begun = false;
  private idleSince?: number;
  private lastWake?: number;
  private cleared = false;

  constructor(private readonly plan: RollPlan) {}

  /** `group` is absent for a new pool, and for an identity that may not read it. */
  assess(pool: LivePool, group: MachineGroup | undefined, now = Date.now()): Progress {
    const { before, causes, inPlace } = this.plan;
    if (group && before?.group) this.begun ||= targetChanged(group, before.group, inPlace);
    else if (before?.object) this.begun ||= rollHasBegun(pool, before.object);
    if (this.begun || causes.length === 0) this.stopWaking(pool);

    const progress = this.assessNodes(pool, group);
    if (progress.state !== "done")
      return this.onlyShrinks(group) ? progress : withPayloadProblem(progress, pool, causes.length > 0);
    const start = causes.length > 0 && !this.begun ? this.awaitStart(pool, now) : DONE;
    const problem = start.state === "done" && payloadProblem(pool);
    if (problem) this.plan.warn(`its nodes run, but new ones may be unable to boot: ${problem}`);
    return start;
  }

  /** A pool that only shrinks boots no node, so a broken boot configuration does not hold it up. */
  private onlyShrinks(group: MachineGroup | undefined): boolean {
    const { goal, before, causes, inPlace } = this.plan;
    const [, max] = boundsOf(goal.size);
    const rolls = causes.length > 0 || (group !== undefined && isRolling(group, inPlace));
    return max === 0 || (!rolls && (before?.object?.status?.replicas ?? 0) > max);
  }

  private assessNodes(pool: LivePool, group: MachineGroup | undefined): Progress {
    const { goal, before, causes, inPlace } = this.plan;
    const [min, max] = boundsOf(goal.size);
    const own = assessPool(pool, goal);
    if (max === 0 || own.state === "failed" || own.state === "failing") return own;
    if (group) {
      const machines = assessMachines(group, inPlace, min !== max);
      if (own.state !== "done" && !isRolling(group, inPlace)) return own;
      if (machines.state !== "done") return explained(machines, unsettledMachines(pool, true));
      return min === max && operatorLags(pool, group) ? waiting("waiting for the operator to end the roll") : DONE;
    }
    if (own.state !== "done") return own;
    // The operator sets no Updating condition for an unannounced roll, so only its end shows, in an annotation.
    const unannounced = causes.some((cause) => cause.unannounced && (this.begun || !cause.uncertain));
    if (unannounced && before?.object && !annotationChanged(CURRENT_CONFIG, pool, before.object))
      return waiting("updating its nodes");
    // An autoscaled pool may always have a machine on its way.
    const unsettled = min === max && unsettledMachines(pool, causes.length > 0);
    return unsettled ? waiting(unsettled) : DONE;
  }

  /**
   * Wakes the operator until the roll begins. A new SSH key reaches the control plane's ConfigMap some time after the
   * Secret, and the operator does not reconcile the pools when it does.
   */
  private awaitStart(pool: LivePool, now: number): Progress {
    const { causes, grace, waker, warn } = this.plan;
    const { name, namespace } = pool.metadata;
    const idle = now - (this.idleSince ??= now);
    if (now - (this.lastWake ?? -Infinity) >= Math.min(Math.max(idle / 3, FIRST_WAKE_MS), LONGEST_WAKE_MS)) {
      this.lastWake = now;
      waker?.wake(pool, now);
    }
    if (idle < durationSeconds(grace) * 1000) return waiting("waiting for the roll to begin");
    this.stopWaking(pool);
    warn(
      `the roll that was forecast ${keysOf(causes)} did not begin within ${grace} (timeouts.grace), so its nodes are as they were. ` +
        (waker?.failure ? `Waking the operator failed: ${waker.failure}. ` : "") +
        (causes.every(({ uncertain }) => uncertain)
          ? "The change may need no roll. If it does, the operator begins one later."
          : `The operator may begin it at any later time. To make it look now, run \`oc annotate --overwrite -n ${namespace} nodepool/${name} woken=$(date +%s)\`, and \`pulumi up\` to wait for it.`),
    );
    return DONE;
  }

  private stopWaking({ metadata }: LivePool): void {
    if (this.cleared || (this.lastWake === undefined && !metadata.annotations?.[WAKE_ANNOTATION])) return;
    this.cleared = true;
    this.plan.waker?.clear();
  }
}
