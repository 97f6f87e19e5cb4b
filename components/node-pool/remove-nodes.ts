import * as pulumi from "@pulumi/pulumi";
import { standingOf } from "../changes/confirm-written";
import { type Cause, causeOf, rollingCauses } from "../changes/forecast";
import type { Review } from "../changes/review";
import type { AnyHostedCluster } from "../hosted-cluster/hosted-cluster";
import { isPaused } from "../hosted-cluster/settings";
import { lastCompleted } from "../hosted-cluster/status";
import { MACHINE, machinesOfPool } from "../hypershift/cluster-api";
import type { LivePool } from "../hypershift/node-pool-api";
import { listProblems, messageOf } from "../input/invalid";
import { type Collection, refOf } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import { failure, type WaitResult } from "../run/failure";
import { appliesChanges } from "../run/operation";
import { assessLeaving, leavingProblems, listNodes, type Machine, namedMachines } from "./leaving";
import { LeavingMarks, mayHaveMarks } from "./leaving-marks";
import type { PoolBefore } from "./live-pool";
import { isRolling, machineGroupRef } from "./machines";
import type { PoolPlan } from "./manifest";

export interface RemovingPool {
  readonly cluster: AnyHostedCluster;
  readonly key: string;
  readonly plan: PoolPlan;
  readonly review: Review;
  readonly before: Promise<PoolBefore | undefined>;
  readonly paused: boolean;
}

/** Carries out a pool's `removeNodes`: checks the names, marks their Machines, and waits until those are gone. */
export class NodeRemoval {
  private readonly key: string;
  private readonly machines: Collection;
  /** Whether a named node was still there when the checks ran. It is undefined if they could not tell. */
  private readonly hasWork: Promise<boolean | undefined>;
  private readonly checksPassed: Promise<boolean>;
  /** Set once this run has a reason to look after marks. */
  private marks?: LeavingMarks;
  private awaitsNodes = false;

  constructor(
    private readonly pool: RemovingPool,
    private readonly names: readonly string[] = [],
  ) {
    this.key = `${pool.key}.removeNodes`;
    this.machines = { ...MACHINE, acrossNamespaces: true, namespace: machineGroupRef(pool.plan).namespace };
    this.hasWork = names.length > 0 ? this.check() : Promise.resolve(false);
    this.checksPassed = pool.cluster.management.checked().then(
      () => true,
      () => false,
    );
  }

  /**
   * Marks the Machines if the pool may be written. That is the last thing before the write, because a mark that no
   * write follows would decide some later shrink. The pool may have changed since the checks, so it is judged again.
   */
  async beforeWriting<T>(permission: WaitResult<T>): Promise<WaitResult<T>> {
    const { cluster, plan, review } = this.pool;
    const [before, hasWork = true] = await Promise.all([this.pool.before, this.hasWork]);
    if (!before?.object || !(hasWork || mayHaveMarks(before.object)) || !appliesChanges()) return permission;
    // Failed checks stop the pool's write by themselves.
    if (!(await this.checksPassed)) return permission;
    const marks = (this.marks = new LeavingMarks(before.api, refOf(plan.manifest), this.machines));
    // A pool that is held back is not marked, but `afterWaiting` still removes the marks of a killed run.
    if (!permission.ok) return permission;
    const lateCauses = hasWork
      ? [...(await cluster.lateCauses), ...(await review.onceKnown(before.object)).map(({ rule }) => causeOf(rule))]
      : [];
    try {
      if (!hasWork) return await marks.tidy().then(() => permission);
      const { live = before.object, machines } = await marks.read();
      const problems = await this.problems(before, live, machines, lateCauses);
      if (problems.length > 0) {
        const keyed = problems.map((message) => ({ key: this.key, message }));
        return { ok: false, error: failure(listProblems("The pool was left as it is. It now has", keyed)) };
      }
      await marks.set(machines, namedMachines(machines, this.names));
      this.awaitsNodes = true;
      return permission;
    } catch (error) {
      const fix = "This identity must be able to list and patch machines.cluster.x-k8s.io. Then run this again.";
      const message = `${this.key}: the pool was left as it is, since its Machines could not be marked: ${messageOf(error)}. ${fix}`;
      return { ok: false, error: failure(message) };
    }
  }

  /** Extends the pool's wait until the named nodes are gone. However that ends, it removes the marks that are left. */
  async afterWaiting(object: KubernetesObject, wait: Promise<WaitResult<LivePool>>): Promise<WaitResult<LivePool>> {
    try {
      const result = await wait;
      if (!result.ok || !this.awaitsNodes || (await standingOf(object)).state === "leftOut") return result;
      return { ...(await this.untilGone(object)), seen: result.seen };
    } finally {
      await this.marks?.tidy().catch((error: unknown) => {
        const message = `could not remove the marks from the pool's Machines: ${messageOf(error)}. Run \`pulumi up\` again.`;
        void pulumi.log.warn(`${this.key}: ${message}`);
      });
    }
  }

  private get replicas(): number {
    return this.pool.plan.manifest.spec.replicas ?? 0;
  }

  private check(): Promise<boolean | undefined> {
    return this.pool.cluster.management.inspect(this.key, "the pool's Machines", async (live, report) => {
      const before = await this.pool.before;
      if (!before?.object) return false;
      const machines = machinesOfPool(await live.list<Machine>(this.machines), before.object.metadata);
      for (const problem of await this.problems(before, before.object, machines)) report.error(this.key, problem);
      const leaving = namedMachines(machines, this.names);
      if (leaving.length > 0) report.note(this.key, `drains and deletes ${listNodes(leaving)}`);
      return leaving.length > 0;
    });
  }

  private async problems(
    { change, group }: PoolBefore,
    live: LivePool,
    machines: readonly Machine[],
    lateCauses: readonly Cause[] = [],
  ): Promise<string[]> {
    const { cluster, paused } = this.pool;
    // An update in place keeps every Machine, so it does not change which of them leave.
    const replaces = !change.inPlace;
    const liveCluster = (await cluster.before)?.object;
    return leavingProblems({
      names: this.names,
      replicas: this.replicas,
      live,
      machines,
      replacedBy: replaces ? rollingCauses({ ...change, causes: [...change.causes, ...lateCauses] }) : [],
      isReplacing: replaces && group !== undefined && isRolling(group, false),
      paused: paused || [live, liveCluster].some((object) => isPaused(object?.spec?.pausedUntil)),
      controlPlaneVersion: lastCompleted(liveCluster)?.version,
    });
  }

  private untilGone(object: KubernetesObject): Promise<WaitResult> {
    const { management, clusterName } = this.pool.cluster;
    return management.until<Machine>({
      subject: `pool ${object.ref.name} of cluster ${clusterName}`,
      shownOn: object,
      timeout: { key: "timeouts.nodes", duration: management.timeouts.nodes },
      of: this.machines,
      assess: (all) => assessLeaving(machinesOfPool(all, object.ref), this.names, this.replicas),
    });
  }
}
