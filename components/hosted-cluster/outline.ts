import type { Resource } from "@pulumi/pulumi";
import { objectsOf, standingOf } from "../changes/confirm-written";
import { nodeCount, nodeEffects, type NodeEffects, type PoolChange } from "../changes/forecast";
import { counted } from "../input/counted";
import { isSameRelease, type Release } from "../input/release";
import { HOSTED_CLUSTER, type ObjectRef, qualifiedName } from "../kubernetes/objects";
import type { SummarySource } from "../management/summary";
import type { ClusterOutline } from "../management/summary-text";
import type { WaitResult } from "../run/failure";
import type { ClusterBefore } from "./live-cluster";
import type { Member } from "./member";
import { lastCompleted, lastStarted } from "./status";
import { isUpgrading } from "./trouble";

// A cluster's line in the summary of a preview.

export interface ClusterFacts {
  readonly key: string;
  readonly ref: ObjectRef;
  readonly release: Release;
  readonly before?: ClusterBefore;
  /** Whether this run gives the HostedCluster what the stack says. */
  readonly writesCluster: boolean;
  readonly pools: readonly { readonly change?: PoolChange; readonly isWritten?: boolean; readonly trouble?: string }[];
  /** What the run writes, such as `its Secret web-pull-secret`. */
  readonly writes?: readonly string[];
  /** What nodes do not get although the run changes it, such as `pull secret`. */
  readonly keptByNodes?: readonly string[];
}

const MOST_WRITES_NAMED = 3;

function upgradeOf({ before, release, writesCluster }: ClusterFacts): string | false {
  const live = before?.object;
  const isNewRelease = !isSameRelease(live?.spec?.release?.image, release.image);
  const running = (lastCompleted(live) ?? lastStarted(live))?.version ?? live?.spec?.release?.image;
  return (isNewRelease ? writesCluster : isUpgrading(live)) && `${running} -> ${release.version ?? release.image}`;
}

function describeWrites(writes: readonly string[]): string {
  const more = writes.length - MOST_WRITES_NAMED;
  return `changes ${writes.slice(0, MOST_WRITES_NAMED).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

export function outlineOf(facts: ClusterFacts): ClusterOutline {
  const { key, ref, release, before, pools, writes = [], keptByNodes = [] } = facts;
  const ofPools = pools.map(({ change }) => change && nodeEffects(change));
  const total = (effect: keyof NodeEffects): number => ofPools.reduce((sum, one) => sum + (one?.[effect] ?? 0), 0);
  const nodes = (verb: string, effect: keyof NodeEffects, end = ""): string | false =>
    total(effect) > 0 && `${verb} ${nodeCount(total(effect))}${end}`;
  const newPools = pools.filter(({ change }) => change && !change.live).length;
  const major = [
    upgradeOf(facts),
    nodes("replaces", "replaced"),
    nodes("updates", "updatedInPlace", " in place"),
    nodes("may roll", "perhapsRolled"),
    newPools > 0 && `adds ${counted(newPools, "pool")}`,
    nodes("adds", "added"),
    nodes("removes", "removed"),
    pools.some(({ change }) => change?.live?.rolling) && "goes on with a roll",
  ].filter((effect) => effect !== false);
  const kept = keptByNodes.map((what) => `but its nodes keep the old ${what}`);
  const effects =
    major.length > 0 || writes.length === 0
      ? [...major, ...kept]
      : [describeWrites(writes), ...(kept.length > 0 ? kept : ["and leaves its nodes as they are"])];
  const isTroubled = before?.trouble ?? pools.find(({ trouble }) => trouble);
  if (effects.length > 0 && isTroubled) effects.push("and is NOT HEALTHY now");
  const isUntouched = ({ change, isWritten }: ClusterFacts["pools"][number], index: number): boolean =>
    Boolean(change?.live && !change.live.rolling && !isWritten && !Object.values(ofPools[index] ?? {}).some(Boolean));
  return {
    key,
    id: qualifiedName(ref),
    isNew: !before && facts.writesCluster,
    effects:
      before || !facts.writesCluster
        ? effects
        : [`new at ${release.version ?? release.image}, with ${nodeCount(total("added"))}`],
    replacedNodes: total("replaced"),
    nodesUpdatedInPlace: total("updatedInPlace"),
    untouchedPools: pools.filter(isUntouched).length,
  };
}

export interface OutlinedCluster extends Pick<ClusterFacts, "key" | "ref" | "release"> {
  readonly component: Resource;
  readonly before: Promise<ClusterBefore | undefined>;
  readonly pools: Promise<readonly Member[]>;
  readonly waitResult: Promise<WaitResult>;
  readonly keptByNodes: Promise<string[]>;
  /** How many objects inside the cluster the run writes. */
  countWritesInside(): Promise<number>;
}

async function writtenBy(component: Resource): Promise<ObjectRef[]> {
  const objects = objectsOf(component);
  const standings = await Promise.all(objects.map(standingOf));
  return objects.filter((_, index) => standings[index]?.state === "written").map(({ ref }) => ref);
}

export function summarySource(cluster: OutlinedCluster): SummarySource {
  const { key, ref, release } = cluster;
  const asChecked = async (): Promise<ClusterFacts> => {
    const pools = await Promise.all((await cluster.pools).map(async ({ findings }) => ({ ...(await findings) })));
    return { key, ref, release, before: await cluster.before, pools, writesCluster: true };
  };
  return {
    checked: async () => outlineOf(await asChecked()),
    async previewed() {
      const [facts, members, result] = await Promise.all([asChecked(), cluster.pools, cluster.waitResult]);
      if (!result.ok) return { ...outlineOf(facts), refusal: result.error.message.split("\n")[0] };
      const [own = [], ...ofPools] = await Promise.all([cluster, ...members].map((one) => writtenBy(one.component)));
      const pools = await Promise.all(
        members.map(async (member, index) => ({
          ...facts.pools[index],
          change: await member.outlook(),
          isWritten: Boolean(ofPools[index]?.length),
        })),
      );
      const inside = await cluster.countWritesInside();
      const writes = [
        ...[...own, ...ofPools.flat()].map(({ kind, name }) => `its ${kind} ${name}`),
        ...(inside > 0 ? [`${counted(inside, "object")} inside it`] : []),
      ];
      const writesCluster = own.some(({ kind }) => kind === HOSTED_CLUSTER.kind);
      return outlineOf({ ...facts, pools, writes, writesCluster, keptByNodes: await cluster.keptByNodes });
    },
  };
}
