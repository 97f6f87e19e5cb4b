import {
  leastNodes,
  namespaceOfControlPlane,
  type PlatformDiagnosis,
  readyNodes,
} from "../../components/diagnosis/facts";
import { atMost, type Finding, finding } from "../../components/diagnosis/finding";
import type { LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import type { LivePool } from "../../components/hypershift/node-pool-api";
import { valueAt } from "../../components/input/json";
import { type Agent, isBound, whyUnfit } from "./agents";
import { describeAgent } from "./bound-agents";
import { AGENT } from "./kinds";
import { selects } from "./selectors";
import type { Selector } from "./settings";
import type { AgentClusterSpec } from "./spec";

const MOST_AGENTS = 10;

function isBoundTo({ spec }: Agent, { metadata }: LiveCluster): boolean {
  const { name, namespace } = spec?.clusterDeploymentName ?? {};
  return name === metadata.name && (!namespace || namespace === namespaceOfControlPlane(metadata));
}

function countStates(agents: readonly Agent[]): string {
  const counts = new Map<string, number>();
  for (const state of agents.map(({ status }) => status?.debugInfo?.state ?? "registering").sort())
    counts.set(state, (counts.get(state) ?? 0) + 1);
  return [...counts].map(([state, count]) => `${count} ${state}`).join(", ") || "none";
}

function about({ metadata }: Agent, message: string | undefined): Finding[] {
  return message ? [finding("info", `Agent ${metadata.name}`, message)] : [];
}

/** With too few Agents a pool just waits, so this says which ones it could have had and why it cannot take them. */
function shortage(pool: LivePool, own: readonly Agent[], free: readonly Agent[]): Finding[] {
  const selector = (valueAt(pool.spec, "platform.agent.agentLabelSelector") ?? "none") as Selector | "none";
  const matches = ({ metadata }: Agent): boolean => selects(selector, metadata.labels);
  // The selectors of two pools may overlap, so an Agent that matches may be the other's. The ready nodes are certain.
  const lacking = leastNodes(pool) - own.filter(matches).length;
  if (lacking <= 0 || readyNodes(pool) >= leastNodes(pool)) return [];
  const fit = free.filter((agent) => matches(agent) && !whyUnfit(agent)).length;
  if (fit >= lacking) return [];
  // A host gets its pool's label only when it is approved, so one that is not approved may be meant for any pool.
  const unfit = free.filter((agent) => (matches(agent) || !agent.spec?.approved) && whyUnfit(agent));
  const message = `needs ${lacking} more of the Agents that its selector matches, and ${fit} are free and fit`;
  return [
    finding("info", `pool ${pool.metadata.name}`, message),
    ...unfit.flatMap((agent) => {
      const host = agent.spec?.hostname || agent.status?.inventory?.hostname;
      return about(agent, `${host ? `host ${host} ` : ""}${whyUnfit(agent)}`);
    }),
  ];
}

/** The states of a cluster's Agents, about which neither its pools nor its machines say much. */
export const AGENT_DIAGNOSIS: PlatformDiagnosis = {
  objectsOf({ spec }) {
    const namespace = (spec as AgentClusterSpec | undefined)?.platform?.agent?.agentNamespace;
    return namespace ? { ...AGENT, namespace } : undefined;
  },
  explain(objects, cluster, pools) {
    const agents = objects as readonly Agent[];
    const own = agents.filter((agent) => isBoundTo(agent, cluster));
    const free = agents.filter((agent) => !isBound(agent));
    // A machine that is being deleted waits until its Agent is back in discovery.
    const leaving = free.filter(({ status }) => /^(unbinding|reclaiming)/.test(status?.debugInfo?.state ?? ""));
    const all = [
      ...pools.flatMap((pool) => shortage(pool, own, free)),
      ...[...own, ...leaving].flatMap((agent) => about(agent, describeAgent(agent))),
    ];
    const distinct = new Map(all.map((one) => [`${one.subject} ${one.message}`, one]));
    return [
      finding("info", "Agents", `in this cluster: ${countStates(own)}. Unbound: ${countStates(free)}`),
      ...atMost(MOST_AGENTS, "Agents", [...distinct.values()]),
    ];
  },
};
