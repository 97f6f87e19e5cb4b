import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { confirmWritten, standingOf, trackObjects } from "../changes/confirm-written";
import { sortCauses } from "../changes/due";
import {
  boundsOf,
  causeOf,
  forecast,
  NO_EFFECT,
  type PoolChange,
  type PoolSize,
  rollingCauses,
} from "../changes/forecast";
import { Review } from "../changes/review";
import { untilObject } from "../changes/until-object";
import { createAttachments } from "../hosted-cluster/attachments";
import { NO_HOLD } from "../hosted-cluster/hold";
import type { AnyHostedCluster } from "../hosted-cluster/hosted-cluster";
import { isPaused } from "../hosted-cluster/settings";
import { lastStarted } from "../hosted-cluster/status";
import { releaseConcerns } from "../hosted-cluster/with-mirror";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import type { LivePool } from "../hypershift/node-pool-api";
import { below } from "../input/concerns";
import { parseRelease, type Release } from "../input/release";
import { durationSeconds, formatDuration } from "../input/units";
import { type AnyObject, refOf } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import { ownedObject, takeOverFields } from "../management/ownership";
import { DONE, explained } from "../management/progress";
import { allReady, CheckedComponent, type ComponentArgs, type Ready } from "../run/component";
import { checkConcerns } from "../run/concerns";
import { type DependsOn, dependsOnExcept, watchForDeadlock } from "../run/deadlocks";
import { gate, type WaitResult } from "../run/failure";
import { logNote } from "../run/messages";
import { appliesChanges } from "../run/operation";
import { mergeOptions } from "../run/options";
import { resolveInputs, unknownInPreview } from "../run/values";
import { isHeldBack } from "./checks";
import { arisesFrom, poolConcerns } from "./concerns";
import { parsePoolArgs } from "./defaults";
import { type PoolHold, poolHold } from "./hold";
import { checkPool, type PoolBefore } from "./live-pool";
import { type MachineGroup, machineGroupRef } from "./machines";
import { planPool, type PoolPlan } from "./manifest";
import { type PoolOutlook, poolOutlook } from "./outlook";
import type { PoolPlatform } from "./platform";
import { NodeRemoval } from "./remove-nodes";
import { PoolWait } from "./roll";
import { DEFAULT_REPLICAS, poolSchema, type PoolSettings, type poolShape } from "./settings";
import { POOL_KEYS } from "./spec-keys";
import { poolTrouble } from "./status";
import { Waker } from "./wake";
import { poolWithMirror } from "./with-mirror";

export interface NodePoolArgs extends Readonly<z.input<z.ZodObject<typeof poolShape>>>, ComponentArgs {
  /** The cluster that its nodes join. */
  readonly cluster: AnyHostedCluster;
  /** The platform that provides its nodes, such as `openstackPool(...)`. */
  readonly platform: PoolPlatform;
}

export interface PoolOutputs {
  readonly name: string;
  /** The number of ready nodes. */
  readonly nodes: pulumi.Output<number | undefined>;
  readonly version: pulumi.Output<string | undefined>;
}

// A pool's delete timeout allows this on top of the time that its nodes may take to drain and detach their volumes.
const DELETE_MARGIN_SECONDS = 600;

/** A set of identical nodes in a hosted cluster. */
export class NodePool extends CheckedComponent {
  /** Resolves when the pool has the wanted number of nodes, at the wanted version. */
  readonly ready: Ready;
  readonly outputs: PoolOutputs;
  private readonly cluster: AnyHostedCluster;
  private readonly key: string;
  private readonly settings: PoolSettings;
  private readonly platform: PoolPlatform;
  private readonly plan: PoolPlan;
  private readonly review: Review;
  private readonly before: Promise<PoolBefore | undefined>;
  private readonly hold: PoolHold;
  /** Whether the NodePool may be written, and the resources that it then depends on. */
  private readonly permission: Promise<WaitResult<pulumi.Resource[]>>;
  private readonly object: KubernetesObject;
  private readonly size: PoolSize;
  private readonly release: Release;

  constructor(
    name: string,
    { cluster, platform: given, configKey = name, ...args }: NodePoolArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parsePoolArgs(poolSchema(given.limits), { ...args, name: args.name ?? name }, configKey, cluster);
    cluster.declarations.refuseLate(`The NodePool ${name}`, "a cluster must know its pools before it is written");
    // The cluster waits for the pool's machine configs, so the caller's `dependsOn` holds back the NodePool alone.
    super(
      "NodePool",
      name,
      cluster.management,
      cluster.claim.serve({ parent: cluster, ...opts, dependsOn: undefined }),
    );
    this.cluster = cluster;
    this.key = configKey;
    this.settings = settings;
    this.size = settings.autoScaling ?? { replicas: settings.replicas ?? DEFAULT_REPLICAS };

    const poolName = settings.name ?? name;
    this.platform = this.completePlatform(given, poolName);
    this.plan = this.planObjects(poolName);
    this.release = parseRelease(this.plan.manifest.spec.release?.image ?? "");
    this.review = this.reviewSpec();
    this.before = this.addChecks();
    this.hold = poolHold(cluster, this.release, this.review, this.before);
    const uses = this.createConfigMaps(name);
    const { plan, review, before, paused } = this;
    const removal = new NodeRemoval({ cluster, key: configKey, plan, review, before, paused }, settings.removeNodes);
    this.permission = this.mayWrite().then((permission) => removal.beforeWriting(permission));
    this.object = this.createNodePool(name, uses, opts?.dependsOn);
    // A resource or a read that fails is reported by the wait.
    void this.forecastOnceWritten().catch(() => undefined);
    const waitResult = removal.afterWaiting(this.object, this.waitForNodes());
    this.joinCluster(uses, waitResult);
    // A pool that failed before anything looked at it keeps the outputs of the copy that the checks saw.
    const live = waitResult.then(async ({ ok, seen }) => (ok || seen ? seen : (await this.before)?.object));

    this.ready = gate(waitResult, [this.object]);
    this.outputs = {
      name: poolName,
      nodes: unknownInPreview(live.then((seen) => seen && (seen.status?.replicas ?? 0))),
      version: unknownInPreview(live.then((seen) => seen && (seen.status?.version ?? ""))),
    };
    this.registerOutputs();
  }

  private completePlatform(given: PoolPlatform, name: string): PoolPlatform {
    const { cluster, settings, size } = this;
    return given.forPool
      ? { ...given, ...given.forPool({ cluster, name, arch: settings.arch, size, overrides: settings.overrides }) }
      : given;
  }

  private planObjects(name: string): PoolPlan {
    const { clusterName, settings, release } = this.cluster;
    const cluster = { name: clusterName, namespace: settings.namespace, releaseImage: release.image };
    const mirrored = poolWithMirror(this.settings, this.cluster.management.mirror, settings.imageContentSources);
    return planPool(name, cluster, mirrored, this.platform);
  }

  private reviewSpec(): Review {
    const { cluster, key, plan, platform } = this;
    const rules = [...POOL_KEYS.rules, ...platform.rules];
    const { overrides } = this.settings;
    cluster.crds.check(plan.manifest, { key, overrides, rules, newerFields: platform.newerFields });
    return new Review(key, rules, plan.manifest.spec, "add a new pool and then remove this one");
  }

  private addChecks(): Promise<PoolBefore | undefined> {
    const { cluster, key, settings, plan, platform, size, release, review, pauseNote } = this;
    const before = checkPool({ cluster, key, settings, platform, plan, size, release, review, pauseNote });
    for (const concern of poolConcerns(settings)) {
      const isNewValue = before.then((found) => found && (!found.object || arisesFrom(found.newKeys, concern)));
      checkConcerns(cluster.management, below(key, [concern]), isNewValue);
    }
    const concerns = [
      ...(platform.concerns?.(settings) ?? []),
      ...releaseConcerns(cluster.management.mirror, settings.release),
    ];
    const isNew = before.then((found) => found && !found.object);
    checkConcerns(cluster.management, below(key, concerns), isNew);
    const existing = before.then((found) => found?.object);
    platform.check?.(key, existing, { ref: refOf(plan.manifest), claim: cluster.claim });
    return before;
  }

  /** Gives all that the pool's nodes use, which must outlive the cluster. */
  private createConfigMaps(resourceName: string): Ready {
    const { management, settings, keys } = this.cluster;
    trackObjects(management, this, this.key);
    const owner = { management, parent: this, resourceName, key: this.key, settings, turnOf: this.hold.turnOf };
    return allReady(...createAttachments(owner, this.plan.attachments, keys), this.platform.uses);
  }

  private createNodePool(name: string, uses: Ready, callersDependsOn: DependsOn): KubernetesObject {
    const { cluster, review, permission } = this;
    const existing = this.before.then((found) => found?.object);
    const isInRollout = cluster.hold !== NO_HOLD;
    const anchor = isInRollout ? cluster.claim.anchor(cluster.object, this.hold.goesAhead) : cluster.object;
    const guard = cluster.claim.guardPool(this.plan.manifest.metadata.name, anchor, uses);
    const dependsOn = permission.then(({ seen = [] }) =>
      gate(permission, allReady(anchor, uses, guard, ...seen, review.beforeWriting(existing))),
    );
    const object = this.createObject(name, anchor, dependsOn, dependsOnExcept(callersDependsOn, cluster));
    if (isInRollout) watchForDeadlock(object);
    if (callersDependsOn)
      watchForDeadlock(
        object,
        resolveInputs(this.urn).then(() => name),
      );
    review.follow(object, existing);
    return object;
  }

  /** The cluster completes its installation only with nodes, so it must know whether this pool brings any. */
  private joinCluster(uses: Ready, waitResult: Promise<WaitResult<LivePool>>): void {
    const member = {
      ref: this.object.ref,
      component: this,
      findings: this.before,
      rolls: () => this.hold.rolls,
      outlook: () => this.changeOfRun(),
      troubleOf: (pool: AnyObject) => (this.paused ? undefined : poolTrouble(pool as LivePool)),
      uses,
      wantsNodes: boundsOf(this.size)[0] > 0,
      waitResult: waitResult.then(async (result) => {
        // A pool that the run left out brings no nodes but those that it has.
        if (result.ok && (await standingOf(this.object)).state === "leftOut")
          member.wantsNodes = Boolean(result.seen?.status?.replicas);
        return result;
      }),
    };
    this.cluster.addPool(member);
  }

  private async forecastOnceWritten(): Promise<void> {
    const before = await this.before;
    if (!before?.forecastLater) return;
    const { now, afterRefresh } = await this.outlook(before);
    if (now && forecast(now) === NO_EFFECT && !afterRefresh) return;
    const parts = [
      now && forecast(now) + this.pauseNote,
      afterRefresh && `after a change outside Pulumi, with \`pulumi up --refresh\`: ${forecast(afterRefresh)}`,
    ].filter(Boolean);
    if (parts.length > 0) logNote(`${this.key}: ${parts.join("; ")}`);
  }

  private async outlook(before: PoolBefore): Promise<PoolOutlook> {
    const cluster = (await this.hold.goesAhead) ? undefined : this.cluster.object;
    return poolOutlook(before, this.object, cluster, (await this.permission).ok);
  }

  /** What this run does to the pool, with the causes that only its outputs have shown. */
  private async changeOfRun(): Promise<PoolChange | undefined> {
    const { cluster, object, review, size } = this;
    const before = await this.before;
    // The checks see nothing of a management cluster that the same run makes.
    if (!before) return { size, inPlace: false, causes: [] };
    const { now } = await this.outlook(before);
    const late = before.object ? (await review.onceKnown(before.object)).map(({ rule }) => causeOf(rule)) : [];
    const due = [await sortCauses(await cluster.lateCauses, cluster.object), await sortCauses(late, object)];
    return now && { ...now, causes: [...now.causes, ...due.flatMap((causes) => causes.due)] };
  }

  private async clearance(): Promise<WaitResult<LiveCluster>> {
    const { cluster, hold, release } = this;
    return (await hold.goesAhead) ? { ok: true, seen: (await cluster.before)?.object } : cluster.clearanceFor(release);
  }

  private get pauseNote(): string {
    return this.paused ? ", once it is no longer paused" : "";
  }

  private get paused(): boolean {
    return this.cluster.paused || isPaused(this.settings.pausedUntil);
  }

  /** Waits for its turn, the control plane and the platform's prerequisites. If one fails, the pool is left unchanged. */
  private async mayWrite(): Promise<WaitResult<pulumi.Resource[]>> {
    const turn = await this.cluster.hold.turnIf(this.hold.rolls);
    if (!turn.ok) return { ok: false, error: turn.error };
    const controlPlane = await this.clearance();
    if (!controlPlane.ok) return { ok: false, error: controlPlane.error };
    const network = await this.cluster.networkPlugin;
    if (!network.ok) return { ok: false, error: network.error };
    return (await this.platform.prerequisites) ?? { ok: true };
  }

  private createObject(name: string, anchor: pulumi.Resource, dependsOn: Ready, after: DependsOn): KubernetesObject {
    const {
      management,
      settings: { adopt },
    } = this.cluster;
    const leaving = [this.settings.nodeDrainTimeout, this.settings.nodeVolumeDetachTimeout]
      .map((limit) => (limit === "none" ? 0 : durationSeconds(limit)))
      .reduce((sum, seconds) => sum + seconds, DELETE_MARGIN_SECONDS);
    const object = ownedObject(
      management,
      name,
      this.plan.manifest,
      { key: this.key, adopt },
      {
        parent: this,
        ...mergeOptions({ dependsOn }, { dependsOn: after }),
        // Draining the last pool can block for ever, whereas a cluster that is being deleted skips the drain.
        deletedWith: anchor,
        customTimeouts: { delete: formatDuration(Math.max(leaving, durationSeconds(management.timeouts.delete))) },
      },
    );
    management.guard(object, "late-guard");
    if (adopt) takeOverFields(management, name, object, this);
    return object;
  }

  private async waitForNodes(): Promise<WaitResult<LivePool>> {
    const { cluster, size, release, object, before: found } = this;
    const { explain } = this.platform;
    const permission = await this.permission;
    if (!permission.ok) return { ok: false, error: permission.error };
    const { timeouts } = cluster.management;
    const [before, controlPlane, clusterBefore] = await Promise.all([
      found,
      this.clearance(),
      cluster.before,
      object.written(),
    ]);
    const version =
      release.image === controlPlane.seen?.spec?.release?.image
        ? (lastStarted(controlPlane.seen)?.version ?? release.version)
        : release.version;
    const subject = `pool ${object.ref.name} of cluster ${cluster.clusterName}`;
    const confirmed = await confirmWritten(object, subject);
    if (!confirmed.ok) return { ...confirmed, seen: before?.object };
    const { causes = [] } = (await this.changeOfRun()) ?? {};
    const wait = new PoolWait({
      goal: { size, version, mayBeHeldBack: isHeldBack(version, clusterBefore) },
      inPlace: before?.change.inPlace ?? false,
      before,
      causes: before ? rollingCauses({ ...before.change, causes }) : [],
      grace: timeouts.grace,
      waker: before && appliesChanges() ? new Waker(before.api, object.ref) : undefined,
      warn: (message) => void pulumi.log.warn(`${subject}: ${message}`, this),
    });
    const machines = before?.group && machineGroupRef(this.plan);
    return untilObject<LivePool>(cluster.management, object, {
      subject,
      excuse: cluster.claim.backups?.pauseExcuse,
      timeout: { key: "timeouts.nodes", duration: timeouts.nodes },
      diagnosed: { ...cluster.diagnosed, pool: object.ref.name },
      optional: [machines, explain?.of].filter((selection) => selection !== undefined),
      assess: (pool, _related, look) => {
        if (this.paused) return DONE;
        const group = machines && (look(machines)?.[0] as MachineGroup | undefined);
        return explained(wait.assess(pool, group), explain?.describe(look(explain.of) ?? []));
      },
    });
  }
}
