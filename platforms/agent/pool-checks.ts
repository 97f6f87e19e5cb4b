import { boundsOf, nodeCount, type PoolSize } from "../../components/changes/forecast";
import type { KubeObject } from "../../components/kubernetes/objects";
import type { Report } from "../../components/run/scope";
import { type Agent, agentsOfPool, hostOf, isBound } from "./agents";
import { selects } from "./selectors";
import type { Selector } from "./settings";

/** A declared pool, with its live NodePool and Agents. */
export interface CheckedPool {
  readonly key: string;
  readonly name: string;
  readonly owner: string;
  readonly size: PoolSize;
  readonly live?: KubeObject;
  /** All Agents in the cluster's agent namespace. */
  readonly agents: readonly Agent[];
}

function presentSize(pool: KubeObject | undefined): number {
  return Number(pool?.spec?.replicas ?? pool?.status?.replicas ?? 0);
}

/**
 * A node's host may be removed only while its pool shrinks. Otherwise the machine of a running node would be deleted.
 */
export function checkLeaving(pool: CheckedPool, declaredHosts: ReadonlySet<string>, report: Report): void {
  const { key, name, owner, size, live, agents } = pool;
  const own = agentsOfPool(agents, owner, name);
  const leaving = own.filter((agent) => !declaredHosts.has(hostOf(agent)));
  for (const agent of leaving) {
    const node = isBound(agent) ? "its node is drained and leaves, then " : "";
    report.warn(
      `${key}.hosts.${agent.spec?.hostname}`,
      `is no longer declared: ${node}its Agent and any machine made for it WILL BE DELETED.`,
    );
  }
  const nodes = leaving.filter(isBound);
  const most = Math.max(own.filter(isBound).length, presentSize(live)) - nodes.length;
  if (nodes.length === 0 || boundsOf(size)[1] <= most) return;
  report.error(
    `${key}.hosts`,
    `${nodes.map(({ spec }) => spec?.hostname).join(", ")} can leave only while the pool shrinks. Set at most ${nodeCount(most)} for this run, and grow in the next.`,
  );
}

/** Refuses to remove all hosts of a protected cluster, because it would lose every workload and disk. */
export function checkKeepsHosts(
  key: string,
  agents: readonly Agent[],
  declaredHosts: ReadonlySet<string>,
  report: Report,
): void {
  if (agents.length === 0 || agents.some((agent) => declaredHosts.has(hostOf(agent)))) return;
  const names = agents.map(({ spec }) => spec?.hostname).join(", ");
  report.error(
    `${key}.nodePools`,
    `this would delete all hosts of a protected cluster: ${names}. Keep one of them for this run, or set \`protect: false\`.`,
  );
}

/**
 * Too few free Agents is only a warning, since the pool just waits. It is an error if a `removed` pool holds Agents,
 * because that pool is deleted only after all waits of the run have ended.
 */
export function checkSupply(
  { key, size, live, agents }: CheckedPool,
  selector: Selector | "none",
  removed: readonly KubeObject[],
  report: Report,
): void {
  const needed = boundsOf(size)[0] - presentSize(live);
  const matching = agents.filter(({ spec, metadata }) => spec?.approved && selects(selector, metadata.labels));
  const free = matching.filter((agent) => !isBound(agent)).length;
  if (needed <= free) return;
  const shortfall = `grows by ${nodeCount(needed)}, and the approved Agents that it may take number ${free}`;
  const holders = removed.filter((pool) => presentSize(pool) > 0).map(({ metadata }) => metadata.name);
  if (holders.length > 0 && matching.some(isBound)) {
    report.error(
      key,
      `${shortfall}. Those of ${holders.join(", ")} come free only once this run has ended. To rename a pool, keep its \`name\`. Otherwise remove it in a run of its own.`,
    );
  } else {
    report.warn(key, `${shortfall}. The run waits until you approve more.`);
  }
}
