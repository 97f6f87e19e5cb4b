import type * as pulumi from "@pulumi/pulumi";
import { boundsOf, type PoolSize } from "../../components/changes/forecast";
import type { AnyHostedCluster } from "../../components/hosted-cluster/hosted-cluster";
import { controlPlaneNamespace } from "../../components/hypershift/names";
import { deepMerge, type JsonObject } from "../../components/input/json";
import { ownerOf } from "../../components/management/marks";
import { adoptedFrom } from "../../components/management/ownership-problems";
import type { PoolFacts, PoolPlatform } from "../../components/node-pool/platform";
import type { Architecture } from "../../components/node-pool/settings";
import { allReady, parseSettings } from "../../components/run/component";
import { gate, type WaitResult } from "../../components/run/failure";
import { step } from "../../components/run/step";
import type { AgentHost } from "./agent-host";
import type { AgentNamespace } from "./agent-namespace";
import { type Agent, agentsOfPool, assessFitness } from "./agents";
import { explainAgents } from "./bound-agents";
import type { InfraEnv } from "./infra-env";
import { architecture, AGENT } from "./kinds";
import { checkKeepsHosts, checkLeaving, checkSupply } from "./pool-checks";
import { usualSelector } from "./selectors";
import { AGENT_POOL_LIMITS, type Selector, selectorOrNone } from "./settings";
import { AGENT_POOL_KEYS } from "./spec-keys";
import { AGENT_STEPS } from "./step-list";

export interface AgentPoolArgs {
  /** Where the cluster's Agents live. */
  readonly agentNamespace: AgentNamespace;
  /**
   * The cluster that its nodes join.
   * @default that of the NodePool
   */
  readonly cluster?: AnyHostedCluster;
  /**
   * The NodePool's name.
   * @default that of the NodePool
   */
  readonly name?: string;
  /**
   * The architecture of its Agents.
   * @default that of the NodePool
   */
  readonly arch?: Architecture;
  /**
   * Its `replicas`, or the `min` and `max` of its autoscaling.
   * @default that of the NodePool
   */
  readonly size?: PoolSize;
  /**
   * The InfraEnv that the pool's Agents come from. It is deleted only after the pool.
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
   * @default its own hosts, or else those of its architecture that no stack declares
   */
  readonly agentLabelSelector?: Selector | "none";
  /**
   * The cluster's DNS records. A host does not install without them, so the pool waits.
   * @default records that exist already
   */
  readonly records?: Promise<WaitResult<pulumi.Resource[]>>;
}

/** The `platform` of a NodePool of Agents. */
export function agentPool(args: AgentPoolArgs): PoolPlatform {
  const forPool = (pool: PoolFacts): PoolPlatform => {
    const { cluster = pool.cluster, name = pool.name, arch = pool.arch, size = pool.size } = args;
    return platformOfPool({ ...args, cluster, name, arch, size });
  };
  const { cluster, name, arch, size } = args;
  if (cluster && name && arch && size) return forPool({ cluster, name, arch, size });
  return { spec: {}, limits: AGENT_POOL_LIMITS, rules: AGENT_POOL_KEYS.rules, forPool };
}

type KnownPool = AgentPoolArgs & PoolFacts;

function platformOfPool(args: KnownPool): PoolPlatform {
  const { cluster, agentNamespace, name, size, hosts = [], agentLabelSelector } = args;
  const given = agentLabelSelector && parseSettings(selectorOrNone, agentLabelSelector, "agentPool.agentLabelSelector");
  const selector =
    given ?? usualSelector(name, parseSettings(architecture, args.arch, "agentPool.arch"), hosts.length > 0);
  const kept = hosts.map(({ declared }) => declared.resourceName).sort();
  agentNamespace.pools.add(name);
  for (const host of kept) agentNamespace.hosts.add(host);
  return {
    spec: deepMerge(
      { type: "Agent", agent: {} },
      AGENT_POOL_KEYS.write({ agentLabelSelector: selector }).platform as JsonObject,
    ),
    limits: AGENT_POOL_LIMITS,
    rules: AGENT_POOL_KEYS.rules,
    explain: explainAgents(agentNamespace.namespace, cluster.clusterName, selector),
    uses: allReady(args.infraEnv?.guard, ...hosts.map(({ uses }) => uses)),
    prerequisites: prepare({ ...args, agentLabelSelector: given }, kept),
    check(key, existing) {
      const { management, clusterName, settings } = cluster;
      void management.inspect(key, "its Agents", async (live, report) => {
        const agents = await live.list<Agent>({ ...AGENT, namespace: agentNamespace.namespace });
        const owner = approverOf(args);
        const pool = { key, name, size, owner, agents, live: await existing };
        checkLeaving(pool, agentNamespace.hosts, report);
        const pools = (await live.poolsOf(settings.namespace, clusterName)).filter(
          (other) => ownerOf(other) === management.owner,
        );
        if (settings.protect) {
          const own = pools.flatMap(({ metadata }) => agentsOfPool(agents, owner, metadata.name));
          await live.once(`hosts of ${cluster.key}`, async () =>
            checkKeepsHosts(cluster.key, own, agentNamespace.hosts, report),
          );
        }
        if (hosts.length > 0) return;
        const removed = pools.filter(({ metadata }) => !agentNamespace.pools.has(metadata.name));
        checkSupply(pool, selector, removed, report);
      });
    },
  };
}

/** This is not a valid label value, so no Agent can have it as its owner. */
const NOBODY = "(nobody)";

/**
 * The owner whose Agents are removed when the pool no longer declares their hosts. The `adopt` command writes a cluster
 * without InfraEnvs or hosts. Such a cluster gets `NOBODY`, so that its Agents are left alone.
 */
function approverOf({ cluster, agentNamespace, infraEnv, hosts = [] }: KnownPool): string {
  const { claim, management } = cluster;
  const changedHands = claim.madeBy !== management.owner || adoptedFrom(claim.settings.adopt) !== undefined;
  return changedHands && !infraEnv && hosts.length === 0 ? NOBODY : agentNamespace.madeBy;
}

async function prepare(args: KnownPool, kept: string[]): Promise<WaitResult<pulumi.Resource[]>> {
  const { cluster, agentNamespace, name: pool, hosts = [], records } = args;
  const { access } = cluster.management;
  const arrived = Promise.all(hosts.map(({ arrival }) => arrival)).then(
    (arrivals): WaitResult => arrivals.find(({ ok }) => !ok) ?? { ok: true },
  );
  const release = step(
    `${pool}-release`,
    {
      step: AGENT_STEPS["agent-release"],
      actions: ["apply"],
      args: {
        access,
        owner: approverOf(args),
        pool,
        namespace: agentNamespace.namespace,
        controlPlaneNamespace: controlPlaneNamespace(cluster.settings.namespace, cluster.clusterName),
        kept,
      },
    },
    {
      parent: cluster,
      dependsOn: gate(arrived, allReady(agentNamespace.ready, ...hosts.map(({ approval }) => approval))),
    },
  );
  const fit = arrived.then((waitResult) => (waitResult.ok ? waitForValidation(args) : waitResult));
  const [published = { ok: true }, ...others] = await Promise.all([
    records,
    fit,
    agentNamespace.present,
    args.infraEnv?.image,
  ]);
  for (const waitResult of others) if (waitResult && !waitResult.ok) return { ok: false, error: waitResult.error };
  return published.ok ? { ok: true, seen: [release, ...(published.seen ?? [])] } : published;
}

/** The assisted service's host validation is awaited after approval, because a host that has no name yet fails it. */
async function waitForValidation(args: KnownPool): Promise<WaitResult> {
  const { cluster, agentNamespace, name, size, hosts = [], agentLabelSelector } = args;
  const { management } = cluster;
  const wanted = Math.min(boundsOf(size)[0], hosts.length);
  if (wanted === 0) return { ok: true };
  const declared = hosts.map((host) => host.declared);
  return management.until<Agent>({
    subject: `pool ${name} of cluster ${cluster.clusterName}`,
    shownOn: cluster,
    timeout: { key: "timeouts.hosts", duration: management.timeouts.hosts },
    of: { ...AGENT, namespace: agentNamespace.namespace },
    assess: (agents) => assessFitness(agents, declared, wanted, agentLabelSelector),
  });
}
