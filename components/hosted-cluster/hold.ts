import type { Resource } from "@pulumi/pulumi";
import { objectsOf, standingOf } from "../changes/confirm-written";
import { type Cause, rollingCauses } from "../changes/forecast";
import type { Excuse } from "../changes/until-object";
import { clusterField, type LiveCluster } from "../hypershift/hosted-cluster-api";
import type { JsonObject } from "../input/json";
import { isSameRelease } from "../input/release";
import type { AnyObject, ObjectRef } from "../kubernetes/objects";
import { labelOf } from "../management/summary-text";
import { failure, type WaitResult } from "../run/failure";
import type { PendingWork, WaveMember } from "../waves/member";
import type { Rollout } from "../waves/rollout";
import type { ClusterBefore } from "./live-cluster";
import type { Member } from "./member";
import type { ClusterPlatform } from "./platform";
import { assessHealth, describeTrouble, isUpgrading } from "./trouble";

/** Which parts of a cluster wait for its turn in a rollout. */
export interface Hold {
  /** Succeeds once the cluster's disruptive changes may be written. It fails if the rollout halts before then. */
  readonly turn: Promise<WaitResult>;
  /** Whether a change to the cluster rolls all its pools. The Secrets that nodes boot with then wait too. */
  readonly rollsAllPools: Promise<boolean>;
  /** Whether the HostedCluster itself waits. */
  readonly holdsObject: Promise<boolean>;
  /** `turn` for a part that waits, and a success at once for one that does not. */
  turnIf(isHeld: boolean | Promise<boolean>): Promise<WaitResult>;
}

const GO: Promise<WaitResult> = Promise.resolve({ ok: true });
const NO = Promise.resolve(false);

/** The hold of a cluster that is in no rollout. */
export const NO_HOLD: Hold = { turn: GO, rollsAllPools: NO, holdsObject: NO, turnIf: () => GO };

export interface HeldCluster extends Pick<WaveMember, "paused"> {
  readonly key: string;
  readonly component: Resource;
  readonly ref: ObjectRef;
  readonly spec: JsonObject;
  readonly platform: Pick<ClusterPlatform, "leftToDo">;
  readonly before: Promise<ClusterBefore | undefined>;
  readonly lateCauses: Promise<Cause[]>;
  readonly pools: Promise<readonly Member[]>;
  /** A backup may pause the cluster and its pools, which is no fault. */
  readonly excuse?: Excuse;
  waitResult(): Promise<WaitResult>;
}

/** Whether the stack names another release than the live cluster does, for the whole cluster or its control plane. */
export function changesRelease(live: LiveCluster, spec: JsonObject): boolean {
  const differs = (image: (of: unknown) => unknown): boolean => {
    const wanted = image(spec);
    // An image that is an output may turn out to be any release.
    return typeof wanted !== "string" || !isSameRelease(String(image(live.spec)), wanted);
  };
  const whole = (of: unknown): unknown => clusterField(of, "release.image");
  return differs(whole) || differs((of) => clusterField(of, "controlPlaneRelease.image") ?? whole(of));
}

/** Enters a cluster in a rollout. Call it while declaring. */
export function holdFor(rollout: Rollout, cluster: HeldCluster): Hold {
  const { paused, ref, component, before, pools, excuse } = cluster;
  const name = labelOf(cluster.key);
  rollout.refuseLate(name);
  // An output that fails hides what it would change, so the cluster is held to be safe.
  const rollsAllPools = Promise.all([before, cluster.lateCauses]).then(
    ([found, late]) =>
      Boolean(found?.nodes) && [...(found?.causes ?? []), ...late].some(({ effect }) => effect !== "newNodes"),
    () => true,
  );
  const findings = pools.then((all) => Promise.all(all.map((pool) => pool.findings)));
  const holdsObject = Promise.all([before, rollsAllPools, findings]).then(([found, rolls, ofPools]) => {
    // The HostedCluster depends on its pools' ConfigMaps, so it cannot be written while one of them waits.
    const holdsConfig = ofPools.some((pool) => pool && rollingCauses(pool.change).some(({ content }) => content));
    return found !== undefined && (rolls || holdsConfig || changesRelease(found.object, cluster.spec));
  });

  let members: readonly Member[] = [];
  const findWork = async (): Promise<PendingWork> => {
    members = await pools;
    const [found, ofPools, ...held] = await Promise.all([
      before,
      findings,
      holdsObject,
      ...members.map((pool) => pool.rolls()),
    ]);
    return {
      live: found?.object,
      isDisruptive: found !== undefined && held.includes(true),
      isUnderWay:
        (isUpgrading(found?.object) && Boolean(found?.nodes)) || ofPools.some((pool) => pool?.change.live?.rolling),
      pools: members.map((pool) => pool.ref),
    };
  };
  const work = findWork();
  const turn = rollout.turnOf({
    name,
    paused,
    ref,
    shownOn: component,
    alsoWatched: excuse?.of,
    work,
    async finished() {
      const result = await cluster.waitResult();
      return result.ok && (await work).isDisruptive ? confirmNothingLeftOut(component, members) : result;
    },
    troubleOf(live, look) {
      const hasNodes = members.some(({ wantsNodes }) => wantsNodes);
      const unexcused = (trouble: string | undefined, object: AnyObject): string | undefined =>
        trouble && excuse?.reason(trouble, object, look(excuse.of) ?? []) ? undefined : trouble;
      const ofPools = members.flatMap((pool) => {
        const [object] = look(pool.ref) ?? [];
        const trouble = object && unexcused(pool.troubleOf(object), object);
        return trouble ? `its pool ${pool.ref.name}: ${trouble}` : [];
      });
      const own = describeTrouble(assessHealth(live as LiveCluster, hasNodes, cluster.platform));
      return unexcused(own, live) ?? ofPools[0];
    },
  });
  return { turn, rollsAllPools, holdsObject, turnIf: async (isHeld) => ((await isHeld) ? turn : GO) };
}

/** The waits skip what the engine did not write, but a wave that was not written has proved nothing. */
async function confirmNothingLeftOut(cluster: Resource, pools: readonly Member[]): Promise<WaitResult> {
  const objects = [cluster, ...pools.map(({ component }) => component)].flatMap(objectsOf);
  const standings = await Promise.all(objects.map(standingOf));
  const { ref } = objects.find((_, index) => standings[index]?.state === "leftOut") ?? {};
  return ref ? { ok: false, error: failure(`this run did not write its ${ref.kind} ${ref.name}`) } : { ok: true };
}
