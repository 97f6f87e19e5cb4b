import { isDeepStrictEqual } from "node:util";
import { annotationCauses } from "../changes/annotations";
import { appliesTo, causeOf, forecast, NO_EFFECT, type PoolSize, rollingCauses } from "../changes/forecast";
import type { Review } from "../changes/review";
import { skewProblem } from "../changes/versions";
import type { AnyHostedCluster } from "../hosted-cluster/hosted-cluster";
import type { LivePool } from "../hypershift/node-pool-api";
import { isSameRelease, type Release } from "../input/release";
import type { KubeApi } from "../kubernetes/api";
import { refOf } from "../kubernetes/objects";
import { checkScaledOutside, releaseProblem } from "./checks";
import { compareConfigs } from "./configs";
import { findMachineGroup, isRolling, type MachineGroup, machineGroupRef } from "./machines";
import { type PoolPlan, sizeOf } from "./manifest";
import type { PoolCauses } from "./outlook";
import type { PoolPlatform } from "./platform";
import type { PoolSettings } from "./settings";
import { isUpdating, poolTrouble } from "./status";
import { interruptedCauses } from "./wake";

export interface PoolBefore extends PoolCauses {
  readonly object?: LivePool;
  readonly group?: MachineGroup;
  /** Whether the checks left the forecast for later, because it depends on what the engine writes. */
  readonly forecastLater: boolean;
  /** The keys whose manifests the live pool does not have yet. */
  readonly newKeys: readonly string[];
  /** What was wrong with it before this run. */
  readonly trouble?: string;
  readonly api: KubeApi;
}

const ROLLS_BEFORE_UPGRADE =
  "would roll nodes before the upgrade in the same run, and even if that fails. Apply it and the new `release` in two runs.";

export interface CheckedPool {
  readonly cluster: AnyHostedCluster;
  readonly key: string;
  readonly settings: PoolSettings;
  readonly platform: PoolPlatform;
  readonly plan: PoolPlan;
  readonly size: PoolSize;
  readonly release: Release;
  readonly review: Review;
  /** Ends the forecast of a pool that is paused. */
  readonly pauseNote: string;
}

/** Adds the checks that compare a pool with its live object, and gives what they found. */
export function checkPool({
  cluster,
  key,
  settings,
  platform,
  plan,
  size,
  release,
  review,
  pauseNote,
}: CheckedPool): Promise<PoolBefore | undefined> {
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
    const { causes: configs = [], sameConfig = false, listKeys = [], newKeys = [] } = (await configChanges) ?? {};
    const specCauses = changes
      .filter(({ rule }) => !(sameConfig && rule.path === "config"))
      .flatMap(({ rule }) => {
        if (rule.path === "config" && listKeys.length > 0) return listKeys.map((listKey) => causeOf(rule, listKey));
        return causeOf(rule, rule.key === "release" && !settings.release ? `${cluster.key}.release` : rule.key);
      });
    const clusterCauses = (clusterBefore?.causes ?? []).filter((cause) => appliesTo(cause, release.version));
    const inPlace = plan.manifest.spec.management?.upgradeType === "InPlace";
    const group = object && (await findMachineGroup(live, machineGroupRef(plan), report));
    const nodes = object?.status?.replicas ?? 0;
    const rolling = group
      ? isRolling(group, inPlace)
      : nodes > 0 && Boolean(object?.status?.version && isUpdating(object));
    const annotations = object ? annotationCauses(platform.annotationRules, object, plan.manifest) : [];
    const ownCauses = [...specCauses, ...annotations, ...configs];
    const change = {
      live: object && { size: sizeOf(object.spec ?? {}), nodes, rolling },
      size,
      inPlace,
      causes: [...clusterCauses, ...ownCauses, ...(object && !rolling ? interruptedCauses(object) : [])],
    };
    const differs = clusterCauses.length + ownCauses.length > 0 || !isDeepStrictEqual(change.live?.size, size);
    const forecastLater = differs && clusterBefore !== undefined;
    if (!forecastLater && forecast(change) !== NO_EFFECT) report.note(key, forecast(change) + pauseNote);
    const trouble = object && !pauseNote ? troubleOf(object, rolling) : undefined;
    if (trouble && cluster.management.summary) report.warn(key, trouble);
    const upgrades = clusterBefore && !isSameRelease(clusterBefore.object.spec?.release?.image, cluster.release.image);
    if (upgrades && rollingCauses(change).length > 0) {
      const early = [
        ...clusterCauses.filter(({ withUpgrade }) => !withUpgrade),
        ...configs.map((cause) => ({ key: `${key}.${cause.key}` })),
      ];
      for (const cause of early) report.error(cause.key, ROLLS_BEFORE_UPGRADE);
    }
    return { object, group, change, clusterCauses, ownCauses, forecastLater, newKeys, trouble, api: live.api };
  });
}

function troubleOf(pool: LivePool, rolling: boolean): string | undefined {
  const trouble = poolTrouble(pool);
  if (rolling) return `is in the middle of a roll${trouble ? `: ${trouble}` : "."}`;
  return trouble && `is not settled: ${trouble}`;
}
