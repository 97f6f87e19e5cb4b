import type * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { boundsOf, nodeCount, type PoolSize } from "../changes/forecast";
import type { HostedCluster } from "../hosted-cluster/hosted-cluster";
import { controlPlaneNamespace } from "../hosted-cluster/names";
import type { ClusterPlatform } from "../hosted-cluster/platform";
import { section } from "../input/schema";
import type { KubeObject } from "../kubernetes/objects";
import type { PoolPlatform } from "../node-pool/platform";
import { type Architecture, architecture } from "../node-pool/settings";
import { allReady, parseSettings, type Ready } from "../run/component";
import { gate, type Verdict } from "../run/failure";
import { step } from "../run/step";
import type { AgentHost } from "./agent-host";
import type { AgentNamespace } from "./agent-namespace";
import { type Agent, assessFitness, isBound, leavingAgents } from "./agents";
import type { InfraEnv } from "./infra-env";
import { AGENT, ARCHITECTURE_LABEL, POOL_LABEL, SPELLINGS } from "./kinds";
import { agentServices, publishingRules, publishingShape } from "./services";
import { AGENT_CLUSTER_RULES, AGENT_POOL_LIMITS, AGENT_POOL_RULES, type Selector, selectorOrNone } from "./settings";

const publishingSchema = section(publishingShape, publishingRules);

export interface AgentClusterArgs extends Readonly<z.input<typeof publishingSchema>> {
  readonly agentNamespace: AgentNamespace;
  /**
   * What else must exist before the cluster and outlive it, such as the `AgentService` and its InfraEnvs.
   * @default nothing
   */
  readonly needs?: Ready;
}

/** The `platform` of a HostedCluster whose nodes are Agents. */
export function agentCluster({ agentNamespace, needs, ...args }: AgentClusterArgs): ClusterPlatform {
  const services = agentServices(parseSettings(publishingSchema, args, "agentCluster"));
  return {
    spec: () => ({ services, platform: { type: "Agent", agent: { agentNamespace: agentNamespace.namespace } } }),
    rules: AGENT_CLUSTER_RULES,
    needs: allReady(agentNamespace.ready, needs),
  };
}

export interface AgentPoolArgs {
  readonly cluster: HostedCluster;
  readonly agentNamespace: AgentNamespace;
  /** The NodePool's name, architecture and size, as the NodePool is given them. */
  readonly name: string;
  readonly arch: Architecture;
  readonly size: PoolSize;
  /**
   * The InfraEnv from which its Agents come, which then outlives it.
   * @default one that the stack does not manage
   */
  readonly infraEnv?: InfraEnv;
  /**
   * The pool's own hosts.
   * @default none: it takes Agents that are approved elsewhere
   */
  readonly hosts?: readonly AgentHost[];
  /**
   * Which Agents it takes, or `none` for any.
   * @default its own hosts, or else those of its architecture that belong to no pool
   */
  readonly agentLabelSelector?: Selector | "none";
  /**
   * The cluster's DNS records. A host does not install without them, so the pool waits.
   * @default records that exist already
   */
  readonly records?: Promise<Verdict<pulumi.Resource[]>>;
}

/** A pool takes the first Agent that its selector matches, of whatever architecture. */
export function usualSelector(pool: string, arch: Architecture, hasHosts: boolean): Selector {
  const matchLabels = { [ARCHITECTURE_LABEL]: SPELLINGS[arch].host };
  return hasHosts
    ? { matchLabels: { ...matchLabels, [POOL_LABEL]: pool } }
    : { matchLabels, matchExpressions: [{ key: POOL_LABEL, operator: "DoesNotExist" }] };
}

/** The `platform` of a NodePool of Agents. */
export function agentPool(args: AgentPoolArgs): PoolPlatform {
  const { name, hosts = [], agentLabelSelector } = args;
  const selector = agentLabelSelector
    ? parseSettings(selectorOrNone, agentLabelSelector, "agentPool.agentLabelSelector")
    : usualSelector(name, parseSettings(architecture, args.arch, "agentPool.arch"), hosts.length > 0);
  return {
    spec: { type: "Agent", agent: selector === "none" ? {} : { agentLabelSelector: selector } },
    limits: AGENT_POOL_LIMITS,
    rules: AGENT_POOL_RULES,
    uses: allReady(args.infraEnv?.guard, ...hosts.map(({ uses }) => uses)),
    prerequisites: prepare(args),
    check: (key, existing) => checkLeaving(args, key, existing),
  };
}

function keptHosts({ hosts = [] }: AgentPoolArgs): string[] {
  return hosts.map(({ declared }) => declared.resourceName).sort();
}

async function prepare(args: AgentPoolArgs): Promise<Verdict<pulumi.Resource[]>> {
  const { cluster, agentNamespace, name: pool, hosts = [], records } = args;
  const { access, owner } = cluster.management;
  const fit = waitForHosts(args);
  const release = step(
    `${pool}-release`,
    {
      step: "agent-release",
      actions: ["apply"],
      args: {
        access,
        owner,
        pool,
        namespace: agentNamespace.namespace,
        controlPlaneNamespace: controlPlaneNamespace(cluster.settings.namespace, cluster.clusterName),
        kept: keptHosts(args),
      },
    },
    { parent: cluster, dependsOn: gate(fit, allReady(agentNamespace.ready, ...hosts.map(({ approval }) => approval))) },
  );
  const [hostsFit, published = { ok: true }] = await Promise.all([fit, records]);
  if (!hostsFit.ok) return { ok: false, error: hostsFit.error };
  return published.ok ? { ok: true, seen: [release, ...(published.seen ?? [])] } : published;
}

/** Validation comes after approval, since a host that has no name yet fails it. */
async function waitForHosts({ cluster, agentNamespace, name, size, hosts = [] }: AgentPoolArgs): Promise<Verdict> {
  const { management } = cluster;
  const failed = (await Promise.all(hosts.map(({ arrival }) => arrival))).find(({ ok }) => !ok);
  const wanted = Math.min(boundsOf(size)[0], hosts.length);
  if (failed || wanted === 0) return failed ?? { ok: true };
  const declared = hosts.map((host) => host.declared);
  return management.until<Agent>({
    subject: `pool ${name} of cluster ${cluster.clusterName}`,
    shownOn: cluster,
    timeout: { key: "timeouts.hosts", duration: management.timeouts.hosts },
    of: { ...AGENT, namespace: agentNamespace.namespace },
    assess: (agents) => assessFitness(agents, declared, wanted),
  });
}

/** A node leaves only when its pool shrinks. Otherwise its machine would be deleted from under it. */
function checkLeaving(args: AgentPoolArgs, key: string, existing: Promise<KubeObject | undefined>): void {
  const { cluster, agentNamespace, name, size } = args;
  const { management } = cluster;
  void management.inspect(key, "the hosts that leave", async (live, report) => {
    const agents = await live.list<Agent>({ ...AGENT, namespace: agentNamespace.namespace });
    const leaving = leavingAgents(agents, management.owner, name, keptHosts(args));
    for (const agent of leaving) {
      const node = isBound(agent) ? "its node is drained and leaves, then " : "";
      report.warn(
        `${key}.hosts.${agent.spec?.hostname}`,
        `is no longer declared: ${node}its Agent and any machine made for it WILL BE DELETED.`,
      );
    }
    const nodes = leaving.filter(isBound);
    const inUse = leavingAgents(agents, management.owner, name, []).filter(isBound).length;
    const pool = await existing;
    const most = Math.max(inUse, Number(pool?.spec?.replicas ?? pool?.status?.replicas ?? 0)) - nodes.length;
    if (nodes.length === 0 || boundsOf(size)[1] <= most) return;
    report.error(
      `${key}.hosts`,
      `${nodes.map(({ spec }) => spec?.hostname).join(", ")} can leave only while the pool shrinks. Set at most ${nodeCount(most)} for this run, and grow in the next.`,
    );
  });
}
