import type { KubeObject } from "../common/kubernetes";
import { type Agent, AGENT } from "../common/assisted-kinds";
import { valueAt } from "../common/json";
import type { World } from "./world";

export const INSTALLED = "added-to-existing-cluster";

export type LivePool = KubeObject<{ clusterName?: string; replicas?: number; autoScaling?: { min?: number } }>;

/** The uid of the pool that has taken each Agent, by the Agent's uid. */
export const takenBy = new Map<string | undefined, string | undefined>();

export function isAgentPlatform({ spec }: KubeObject): boolean {
  return valueAt(spec, "platform.type") === "Agent";
}

export async function agentsOf(pool: LivePool, world: World): Promise<Agent[]> {
  return (await world.all<Agent>(AGENT)).filter(({ metadata }) => takenBy.get(metadata.uid) === pool.metadata.uid);
}

/** Why a pool of Agents has not reached its size. */
export async function agentShortfall(pool: LivePool, wanted: number, world: World): Promise<string | undefined> {
  if (!isAgentPlatform(pool)) return undefined;
  const own = await agentsOf(pool, world);
  const { length } = own.filter(({ status }) => status?.debugInfo?.state === INSTALLED);
  return length === wanted && own.length === wanted ? undefined : `${length} of ${wanted} Agents are installed`;
}
