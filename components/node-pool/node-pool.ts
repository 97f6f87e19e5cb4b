import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { confirmWritten, standingOf, trackObjects } from "../changes/confirm-written";
import { sortCauses } from "../changes/due";
import { appliesTo, boundsOf, causeOf, forecast, type PoolSize, rollingCauses } from "../changes/forecast";
import { Review } from "../changes/review";
import { untilObject } from "../changes/until-object";
import { skewProblem } from "../changes/versions";
import { createAttachments } from "../hosted-cluster/attachments";
import type { AnyHostedCluster } from "../hosted-cluster/hosted-cluster";
import { isPaused } from "../hosted-cluster/settings";
import { lastStarted } from "../hosted-cluster/status";
import type { LivePool } from "../hypershift/node-pool-api";
import { below } from "../input/concerns";
import { parseRelease, type Release } from "../input/release";
import { durationSeconds, formatDuration } from "../input/units";
import type { KubeApi } from "../kubernetes/api";
import { refOf } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import { ownedObject, takeOverFields } from "../management/ownership";
import { DONE, explained } from "../management/progress";
import { allReady, CheckedComponent, type ComponentArgs, parseSettings, type Ready } from "../run/component";
import { checkConcerns } from "../run/concerns";
import { type DependsOn, dependsOnExcept, watchForDeadlock } from "../run/deadlocks";
import { gate, type WaitResult } from "../run/failure";
import { appliesChanges } from "../run/operation";
import { resolveInputs, unknownInPreview } from "../run/values";
import { checkScaledOutside, isHeldBack, releaseProblem } from "./checks";
import { poolConcerns } from "./concerns";
import { compareConfigs } from "./configs";
import { findMachineGroup, isRolling, type MachineGroup, machineGroupRef } from "./machines";
import { planPool, type PoolPlan, sizeOf } from "./manifest";
import { type PoolCauses, poolOutlook } from "./outlook";
import type { PoolPlatform } from "./platform";
import { PoolWait } from "./roll";
import { DEFAULT_REPLICAS, poolSchema, type PoolSettings, type poolShape } from "./settings";
import { POOL_KEYS } from "./spec-keys";
import { isUpdating } from "./status";
import { interruptedCauses, Waker } from "./wake";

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

interface PoolBefore extends PoolCauses {
  readonly object?: LivePool;
  readonly group?: MachineGroup;
  /** Whether the checks left the forecast for later, because it depends on what the engine writes. */
  readonly forecastLater: boolean;
  readonly api: KubeApi;
}

// A pool's delete timeout allows this on top of the time that its nodes may take to drain and detach their volumes.
const DELETE_MARGIN_SECONDS = 600;

const ROLLS_BEFORE_UPGRADE =
  "would roll nodes before the upgrade in the same run, and even if that fails. Apply it and the new `release` in two runs.";

/** A set of identical nodes in a hosted cluster. */
export class NodePool extends CheckedComponent {
  /** Resolves when the pool has the wanted number of nodes, at the wanted version. */
  readonly ready: Ready;
  readonly outputs: PoolOutputs;
  private readonly cluster: AnyHostedCluster;
  private readonly key: string;
  private readonly settings: PoolSettings;
  private readonly plan: PoolPlan;
  private readonly size: PoolSize;
  private readonly release: Release;

  constructor(
    name: string,
    { cluster, platform: given, configKey = name, ...args }: NodePoolArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    const settings = parseSettings(poolSchema(given.limits), { ...args, name: args.name ?? name }, configKey);
    cluster.declarations.refuseLate(`The NodePool ${name}`, "a cluster must know its pools before it is written");
    // The cluster waits for the pool's machine configs, so the caller's `dependsOn` holds back the NodePool alone.
    super(
      "NodePool",
      name,
      cluster.management,
      cluster.claim.serve({ parent: cluster, ...opts, dependsOn: undefined }),
    );
    const { name: poolName = name } = settings;
    const { management, clusterName, release } = cluster;
    this.cluster = cluster;
    this.key = configKey;
    this.settings = settings;
    this.size = settings.autoScaling ?? { replicas: settings.replicas ?? DEFAULT_REPLICAS };
    const facts = { cluster, name: poolName, arch: settings.arch, size: this.size };
    const platform = given.forPool ? { ...given, ...given.forPool(facts) } : given;
    this.plan = planPool(
      poolName,
      { name: clusterName, namespace: cluster.settings.namespace, releaseImage: release.image },
      settings,
      platform,
    );
    const { spec } = this.plan.manifest;
    this.release = parseRelease(spec.release?.image ?? "");

    const rules = [...POOL_KEYS.rules, ...platform.rules];
    cluster.crds.check(this.plan.manifest, {
      key: configKey,
      overrides: settings.overrides,
      rules,
      newerFields: platform.newerFields,
    });
    const review = new Review(configKey, rules, spec, "add a new pool and then remove this one");
    const before = this.check(review);
    const existing = before.then((found) => found?.object);
    const concerns = [...poolConcerns(settings), ...(platform.concerns?.(settings) ?? [])];
    checkConcerns(
      management,
      below(configKey, concerns),
      before.then((found) => found && !found.object),
    );
    platform.check?.(configKey, existing, { ref: refOf(this.plan.manifest), claim: cluster.claim });
    trackObjects(management, this, configKey);
    const owner = { management, parent: this, resourceName: name, key: configKey, settings: cluster.settings };
    const uses = allReady(...createAttachments(owner, this.plan.attachments, cluster.keys), platform.uses);
    const mayWrite = this.mayWrite(platform);
    const guard = cluster.claim.guardPool(poolName, cluster.object, uses);
    const dependsOn = mayWrite.then(({ seen = [] }) =>
      gate(mayWrite, allReady(cluster.object, uses, guard, ...seen, review.beforeWriting(existing))),
    );
    const object = this.createObject(name, dependsOn, dependsOnExcept(opts?.dependsOn, cluster));
    if (opts?.dependsOn)
      watchForDeadlock(
        object,
        resolveInputs(this.urn).then(() => name),
      );
    review.follow(object, existing);
    // `waitResult` reports a resource or a read that fails, so the error is ignored here.
    void this.forecastOnceWritten(object, before, mayWrite).catch(() => undefined);

    const waitResult = mayWrite.then((permission): Promise<WaitResult<LivePool>> | WaitResult<LivePool> =>
      permission.ok ? this.waitForNodes(object, before, review, platform) : { ok: false, error: permission.error },
    );
    let wantsNodes = boundsOf(this.size)[0] > 0;
    const judged = waitResult.then(async (outcome) => {
      // If `--target` left the pool out, the cluster can count only on the nodes that the pool has already.
      if (outcome.ok && (await standingOf(object)).state === "leftOut")
        wantsNodes = Boolean(outcome.seen?.status?.replicas);
      return outcome;
    });
    cluster.addPool({
      name: poolName,
      uses,
      waitResult: judged,
      get wantsNodes() {
        return wantsNodes;
      },
    });
    this.ready = gate(waitResult, [object]);
    this.outputs = {
      name: poolName,
      nodes: unknownInPreview(waitResult.then(({ seen }) => seen && (seen.status?.replicas ?? 0))),
      version: unknownInPreview(waitResult.then(({ seen }) => seen && (seen.status?.version ?? ""))),
    };
    this.registerOutputs();
  }

  private check(review: Review): Promise<PoolBefore | undefined> {
    const { cluster, key, plan, size, release } = this;
    const configChanges = cluster.management.inspect(key, "its machine configs", async (live) =>
      compareConfigs(live, plan, await live.find<LivePool>(refOf(plan.manifest))),
    );
    return cluster.management.inspect(key, "the live pool", async (live, report) => {
      const object = await live.find<LivePool>(refOf(plan.manifest));
      const clusterBefore = await cluster.before;
      const problem =
        skewProblem(release.version, cluster.release.version) ??
        releaseProblem(release.version, size, object, clusterBefore);
      if (problem) report.error(`${key}.release`, problem);
      if (object) checkScaledOutside(object, size, key, report);

      const changes = object ? await review.beforeAnything(object, report) : [];
      const { causes: configs = [], sameConfig = false } = (await configChanges) ?? {};
      const specCauses = changes
        .filter(({ rule }) => !(sameConfig && rule.path === "config"))
        .map(({ rule }) =>
          causeOf(rule, rule.key === "release" && !this.settings.release ? `${cluster.key}.release` : rule.key),
        );
      const clusterCauses = (clusterBefore?.causes ?? []).filter((cause) => appliesTo(cause, release.version));
      const inPlace = plan.manifest.spec.management?.upgradeType === "InPlace";
      const group = object && (await findMachineGroup(live, machineGroupRef(plan), report));
      const nodes = object?.status?.replicas ?? 0;
      const rolling = group
        ? isRolling(group, inPlace)
        : nodes > 0 && Boolean(object?.status?.version && isUpdating(object));
      const ownCauses = [...specCauses, ...configs];
      const change = {
        live: object && { size: sizeOf(object.spec ?? {}), nodes, rolling },
        size,
        inPlace,
        causes: [...clusterCauses, ...ownCauses, ...(object && !rolling ? interruptedCauses(object) : [])],
      };
      const differs = clusterCauses.length + ownCauses.length > 0 || !isDeepStrictEqual(change.live?.size, size);
      const forecastLater = differs && clusterBefore !== undefined;
      if (!forecastLater) report.note(key, forecast(change) + this.pauseNote);
      const upgrades = clusterBefore && clusterBefore.object.spec?.release?.image !== cluster.release.image;
      if (upgrades && rollingCauses(change).length > 0) {
        const early = [
          ...clusterCauses.filter(({ withUpgrade }) => !withUpgrade),
          ...configs.map((cause) => ({ key: `${key}.${cause.key}` })),
        ];
        for (const cause of early) report.error(cause.key, ROLLS_BEFORE_UPGRADE);
      }
      return { object, group, change, clusterCauses, ownCauses, forecastLater, api: live.api };
    });
  }

  private async forecastOnceWritten(
    object: KubernetesObject,
    found: Promise<PoolBefore | undefined>,
    mayWrite: Promise<WaitResult>,
  ): Promise<void> {
    const before = await found;
    if (!before?.forecastLater) return;
    const { now, afterRefresh } = await poolOutlook(before, object, this.cluster.object, (await mayWrite).ok);
    const parts = [
      now && forecast(now) + this.pauseNote,
      afterRefresh && `after a change outside Pulumi, with \`pulumi up --refresh\`: ${forecast(afterRefresh)}`,
    ].filter(Boolean);
    if (parts.length > 0) void pulumi.log.info(`${this.key}: ${parts.join("; ")}`);
  }

  private get pauseNote(): string {
    return this.paused ? ", once it is no longer paused" : "";
  }

  private get paused(): boolean {
    return this.cluster.paused || isPaused(this.settings.pausedUntil);
  }

  /** Waits for the control plane and the platform's prerequisites. If either fails, the pool is left unchanged. */
  private async mayWrite({ prerequisites }: PoolPlatform): Promise<WaitResult<pulumi.Resource[]>> {
    const controlPlane = await this.cluster.mayWritePool(this.release);
    if (!controlPlane.ok) return { ok: false, error: controlPlane.error };
    return (await prerequisites) ?? { ok: true };
  }

  private createObject(name: string, dependsOn: Ready, after: DependsOn): KubernetesObject {
    const {
      management,
      settings: { adopt },
      object: hostedCluster,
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
        ...pulumi.mergeOptions({ dependsOn }, { dependsOn: after }),
        // Draining the last pool can block for ever, whereas a cluster that is being deleted skips the drain.
        deletedWith: hostedCluster,
        customTimeouts: { delete: formatDuration(Math.max(leaving, durationSeconds(management.timeouts.delete))) },
      },
    );
    management.guard(object, "late-guard");
    if (adopt) takeOverFields(management, name, object, this);
    return object;
  }

  private async waitForNodes(
    object: KubernetesObject,
    found: Promise<PoolBefore | undefined>,
    review: Review,
    { explain }: PoolPlatform,
  ): Promise<WaitResult<LivePool>> {
    const { cluster, size, release } = this;
    const { timeouts } = cluster.management;
    const [before, controlPlane, clusterBefore] = await Promise.all([
      found,
      cluster.mayWritePool(release),
      cluster.before,
      object.written(),
    ]);
    const version =
      release.image === controlPlane.seen?.spec?.release?.image
        ? (lastStarted(controlPlane.seen)?.version ?? release.version)
        : release.version;
    const late = before?.object ? (await review.onceKnown(before.object)).map(({ rule }) => causeOf(rule)) : [];
    const subject = `pool ${object.ref.name} of cluster ${cluster.clusterName}`;
    const confirmed = await confirmWritten(object, subject);
    if (!confirmed.ok) return { ...confirmed, seen: before?.object };
    const causes = [
      ...((before && (await poolOutlook(before, object, cluster.object, true)).now?.causes) ?? []),
      ...(await sortCauses(await cluster.lateCauses, cluster.object)).due,
      ...(await sortCauses(late, object)).due,
    ];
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
      timeout: { key: "timeouts.nodes", duration: timeouts.nodes },
      optional: [machines, explain?.of].filter((selection) => selection !== undefined),
      assess: (pool, _related, look) => {
        if (this.paused) return DONE;
        const group = machines && (look(machines)?.[0] as MachineGroup | undefined);
        return explained(wait.assess(pool, group), explain?.describe(look(explain.of) ?? []));
      },
    });
  }
}
