import type { ClusterSettings } from "../hosted-cluster/settings";
import { type Concern, warning } from "../input/concerns";
import type { PoolSettings } from "./settings";

/** The autoscaler counts the nodes of all pools against its limit, also of those that it does not size. */
export function autoscalerConcerns({ autoscaling, overrides }: ClusterSettings, pools: PoolSettings[]): Concern[] {
  const limit = overrides?.autoscaling === undefined ? autoscaling?.maxNodesTotal : undefined;
  const grows = pools.some(({ autoScaling }) => autoScaling && autoScaling.max > autoScaling.min);
  // A pool that sets no size gets one from its platform, so it is not counted.
  const fewest = pools.reduce((sum, { autoScaling, replicas = 0 }) => sum + (autoScaling?.min ?? replicas), 0);
  if (limit === undefined || !grows || fewest < limit) return [];
  const message = `is ${limit}, and the pools have at least ${fewest} nodes, so the autoscaler never adds one. Raise it.`;
  return [warning("autoscaling.maxNodesTotal", message)];
}
