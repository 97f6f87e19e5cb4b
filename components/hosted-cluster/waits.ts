import * as pulumi from "@pulumi/pulumi";
import { type Excuse, untilObject } from "../changes/until-object";
import type { Stuck } from "../diagnosis/after-timeout";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { isOlder, isSameRelease, type Release } from "../input/release";
import type { KubernetesObject } from "../kubernetes/resource";
import { DONE } from "../management/progress";
import { firstFailure, type WaitResult } from "../run/failure";
import type { CheckedCluster } from "./checks";
import type { ClusterBefore } from "./live-cluster";
import type { Member } from "./member";
import { advisories, assessCluster, type ClusterGoal, lastCompleted, lastStarted } from "./status";

export interface AwaitedCluster extends Pick<CheckedCluster, "management" | "platform" | "release"> {
  readonly component: pulumi.Resource;
  readonly object: KubernetesObject;
  readonly before: Promise<ClusterBefore | undefined>;
  readonly pools: Promise<readonly Member[]>;
  readonly paused: boolean;
  /** If this fails, the HostedCluster never reaches the engine, so there is nothing to wait for. */
  readonly mayWrite: Promise<WaitResult>;
  /** Its turn in a rollout. That a rollout holds it back is reported only if nothing else is wrong. */
  readonly turn: Promise<WaitResult>;
  readonly excuse?: Excuse;
  readonly diagnosed: Stuck;
}

/** The waits for one cluster, in their order: its control plane, its pools, and the whole installation. */
export class ClusterWaits {
  readonly controlPlane: Promise<WaitResult<LiveCluster>>;
  /** `seen` says whether the cluster has any node. */
  readonly pools: Promise<WaitResult<boolean>>;
  private available?: Promise<WaitResult<LiveCluster>>;

  constructor(private readonly cluster: AwaitedCluster) {
    this.controlPlane = this.waitForControlPlane();
    this.pools = this.waitForPools();
  }

  /** Succeeds once the cluster's API answers. It does not wait for an upgrade to complete. */
  async api(): Promise<WaitResult<LiveCluster>> {
    return (await this.cluster.before) ? (this.available ??= this.waitFor("available")) : this.controlPlane;
  }

  async clearanceFor({ version }: Release): Promise<WaitResult<LiveCluster>> {
    const { before, release } = this.cluster;
    const existing = (await before)?.object;
    const completed = lastCompleted(existing)?.version;
    const underWay =
      isSameRelease(existing?.spec?.release?.image, release.image) && lastStarted(existing)?.state === "Partial";
    return underWay && version && completed && !isOlder(completed, version) ? this.api() : this.controlPlane;
  }

  /** The cluster's result. If it failed before anything looked at it, `seen` is the copy that the checks saw. */
  async installation(inside: Promise<WaitResult>): Promise<WaitResult<LiveCluster>> {
    const { before, platform } = this.cluster;
    const result = await this.waitForInstallation(inside);
    if (!result.ok) return { ...result, seen: result.seen ?? (await before)?.object };
    for (const problem of result.seen ? advisories(result.seen, platform.advisoryConditions) : [])
      this.warn(`cluster ${this.name}: ${problem}`);
    return result;
  }

  private get name(): string {
    return this.cluster.object.ref.name;
  }

  private warn(message: string): void {
    if (!pulumi.runtime.isDryRun()) void pulumi.log.warn(message, this.cluster.component);
  }

  /**
   * A first installation cannot complete until pools exist, and they wait for this. So only a cluster that has
   * completed before waits for completion here.
   */
  private async waitForControlPlane(): Promise<WaitResult<LiveCluster>> {
    const before = await this.cluster.before;
    const canComplete = before && before.nodes > 0 && lastCompleted(before.object) !== undefined;
    return this.waitFor(canComplete ? "completed" : "available");
  }

  private async waitForPools(): Promise<WaitResult<boolean>> {
    const pools = await this.cluster.pools;
    const results = await Promise.all([this.controlPlane, ...pools.map(({ waitResult }) => waitResult)]);
    return { ...firstFailure(results, await this.cluster.turn), seen: pools.some(({ wantsNodes }) => wantsNodes) };
  }

  private async waitForInstallation(inside: Promise<WaitResult>): Promise<WaitResult<LiveCluster>> {
    const { platform, paused, turn } = this.cluster;
    const [controlPlane, nodes, guest] = await Promise.all([this.controlPlane, this.pools, inside]);
    const failed = firstFailure([nodes, guest], await turn);
    if (!failed.ok) return { ...failed, seen: controlPlane.seen };

    const hasNodes = nodes.seen;
    if (hasNodes && (!platform.leftToDo || lastCompleted(controlPlane.seen))) return this.waitFor("completed");
    if (controlPlane.seen && lastStarted(controlPlane.seen)?.state !== "Completed" && !paused) {
      const remaining = [!hasNodes && "give it a pool with nodes", platform.leftToDo].filter(Boolean).join(", and ");
      this.warn(`The control plane is available. For ${this.name} to complete its rollout, ${remaining}.`);
    }
    return controlPlane;
  }

  private async waitFor(stage: ClusterGoal["stage"]): Promise<WaitResult<LiveCluster>> {
    const { management, object, release, platform, paused, excuse, diagnosed } = this.cluster;
    const mayWrite = await this.cluster.mayWrite;
    if (!mayWrite.ok) return { ok: false, error: mayWrite.error };
    const limit = stage === "completed" ? "version" : "controlPlane";
    const goal = { release, stage, advisoryConditions: platform.advisoryConditions };
    return untilObject<LiveCluster>(management, object, {
      subject: `cluster ${this.name}`,
      timeout: { key: `timeouts.${limit}`, duration: management.timeouts[limit] },
      excuse,
      diagnosed,
      assess: (cluster) => (paused ? DONE : assessCluster(cluster, goal)),
    });
  }
}
