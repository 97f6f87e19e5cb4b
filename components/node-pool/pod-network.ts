import { type NetworkSettings, podRanges } from "../hosted-cluster/network-concerns";
import { type NodePoolSpec, poolField } from "../hypershift/node-pool-api";
import { type Concern, refusedIfNew, warning } from "../input/concerns";
import type { At, Path } from "../input/paths";
import { DEFAULT_REPLICAS, type PoolLimits, type PoolSettings } from "./settings";

type UpgradeType = PoolLimits["defaultUpgradeType"];

/** The most nodes that a pool can have at once: its largest size, plus the surge of a roll. */
export function mostNodes(pool: PoolSettings, defaultUpgradeType: UpgradeType): number {
  const size = pool.autoScaling?.max ?? pool.replicas ?? DEFAULT_REPLICAS;
  const overridden = (path: Path<At<NodePoolSpec, "management">>): unknown =>
    poolField(pool.overrides, `management.${path}`);
  const upgradeType = overridden("upgradeType") ?? pool.upgradeType ?? defaultUpgradeType;
  if (size === 0 || upgradeType === "InPlace" || overridden("replace.strategy") === "OnDelete") return size;
  const surge = String(overridden("replace.rollingUpdate.maxSurge") ?? pool.maxSurge ?? 1);
  const amount = parseInt(surge) || 0;
  return size + (surge.endsWith("%") ? Math.ceil((size * amount) / 100) : amount);
}

/** Reports a pod network that lacks a range for some node of the pools. The keys are relative to the cluster. */
export function podNetworkConcerns(
  cluster: NetworkSettings,
  pools: readonly PoolSettings[],
  defaultUpgradeType: UpgradeType,
): Concern[] {
  const sum = (count: (pool: PoolSettings) => number): number => pools.reduce((total, pool) => total + count(pool), 0);
  const fewest = sum(({ autoScaling, replicas }) => autoScaling?.min ?? replicas ?? DEFAULT_REPLICAS);
  const most = sum((pool) => mostNodes(pool, defaultUpgradeType));
  // `networkConcerns` reports a network that has no range at all.
  return podRanges(cluster)
    .filter(({ count }) => count > 0 && count < most)
    .map(({ key, networks, count }) => {
      const room = `${networks} has a range for only ${count === 1 ? "1 node" : `${count} nodes`}`;
      const fix = "A node without one never becomes ready. Give a larger network, since it cannot grow later.";
      return count < fewest
        ? refusedIfNew(key, `${room}, and the pools have ${fewest}. ${fix}`)
        : warning(key, `${room}, and the pools can reach ${most} when they scale up or roll. ${fix}`);
    });
}
