import { isIP } from "node:net";
import type { z } from "zod";
import { SPELLINGS } from "../kinds";
import type { ImageNeed } from "../os-images";
import { publishingShape } from "../services";
import { type ApprovalSettings, discoveryShape, type NmState, selectorOrNone } from "../settings";
import { boundsOf, type PoolSize } from "../../../components/changes/forecast";
import { clusterShape } from "../../../components/hosted-cluster/settings";
import { host } from "../../../components/input/addresses";
import { boolean, dnsLabel } from "../../../components/input/fields";
import { minorOf, minorsBetween, parseRelease } from "../../../components/input/release";
import { listOf, optional, type Rules, section, withDefault } from "../../../components/input/schema";
import { poolShape } from "../../../components/node-pool/settings";
import { entriesAt } from "../../../stacks/schema/stack";

// What every stack whose nodes are Agents has, however its hosts boot.

const targets = listOf(host).refine((given) => given.length === 1 || (given.length > 1 && given.every(isIP)), {
  error: "must be IP addresses, or else one DNS name.",
});

export const agentClusterShape = {
  ...clusterShape,
  ...publishingShape,
  agentNamespace: optional(
    dnsLabel,
    "A namespace for the cluster's Agents, which is made if absent and never deleted. Unless set, the cluster has its own: `<namespace>-<cluster>-agents`.",
  ),
  discovery: withDefault(
    section({
      enabled: withDefault(boolean, true, "Whether to make InfraEnvs. Turn it off if all Agents come from others."),
      manualImage: optional(
        boolean,
        "Whether hosts that you boot yourself get a second InfraEnv. Unless set they do where their architecture has `bmc` hosts, whose image works only through Metal3.",
      ),
      ...discoveryShape,
    }),
    {},
    "The discovery images: one InfraEnv per architecture.",
  ),
  dnsTargets: withDefault(
    section({
      api: optional(targets, "What `api` and `api-int` point at, in place of the API's own endpoint."),
      apps: optional(targets, "The load balancer that `*.apps` points at, in place of the hosts' own addresses."),
    }),
    {},
    "What the cluster's DNS records point at: addresses, or one name.",
  ),
};

export const agentPoolShape = {
  ...poolShape,
  replicas: poolShape.replicas.describe(
    "The number of nodes. It is the number of hosts unless this or `autoScaling` is set.",
  ),
  agentLabelSelector: optional(
    selectorOrNone,
    "Which Agents the pool takes: `matchLabels` and `matchExpressions`, or `none` for any. Unless set it takes its own hosts, or with no hosts the Agents of its architecture that no stack declares.",
  ),
};

export type AgentPoolConfig<Host = unknown> = z.output<z.ZodObject<typeof agentPoolShape>> & {
  hosts: Record<string, Host>;
};

export type AgentClusterConfig<Host = unknown> = z.output<z.ZodObject<typeof agentClusterShape>> & {
  nodePools: Record<string, AgentPoolConfig<Host>>;
};

/** What the wiring reads of a host. The rest is for its way to boot. */
export interface HostBasics extends ApprovalSettings {
  readonly boot?: string;
  readonly mac?: string;
  readonly nmState?: NmState;
  readonly bmc?: object;
  readonly powervs?: { readonly ipAddress?: string };
  readonly powervc?: { readonly ipAddress?: string };
}

/** A host with no `mac` is a machine that the stack makes, such as a VM. */
export function wayToBoot(host: HostBasics): string {
  const configured = (["bmc", "powervs", "powervc"] as const).find((method) => host[method]);
  return host.boot ?? configured ?? (host.mac ? "manual" : "made");
}

export function sizeOfPool({ replicas, autoScaling, hosts }: AgentPoolConfig): PoolSize {
  return autoScaling ?? { replicas: replicas ?? Object.keys(hosts).length };
}

/** One per architecture. Hosts boot the image of their oldest pool, since a newer one may format disks that it cannot read. */
export function imageNeeds({ nodePools, release, discovery }: AgentClusterConfig): ImageNeed[] {
  const pools = discovery.enabled ? Object.values(nodePools) : [];
  return [...new Set(pools.map(({ arch }) => arch))].sort().map((arch) => {
    const versions = pools.flatMap(
      (pool) => (pool.arch === arch && parseRelease(pool.release ?? release).version) || [],
    );
    const oldest = versions.map(minorOf).sort(minorsBetween).at(-1);
    return { arch, release: discovery.osImageVersion ?? oldest };
  });
}

export function poolSizeRules(pool: AgentPoolConfig, rules: Rules): void {
  const count = rules.isMap("hosts") ? Object.keys(pool.hosts).length : 0;
  const asked = { replicas: pool.replicas, "autoScaling.max": pool.autoScaling?.max };
  for (const [key, nodes] of Object.entries(asked)) {
    if (count > 0 && rules.valid(key) && nodes !== undefined && nodes > count)
      rules.refuse(
        key,
        `${nodes} is more than the pool's ${count === 1 ? "1 host" : `${count} hosts`}. Lower it, or add hosts.`,
      );
  }
}

/** A roll that first adds a node waits for ever where no host is free. */
export function spareHostRules(pool: AgentPoolConfig, rules: Rules): void {
  if (!rules.isMap("hosts") || !rules.valid("upgradeType", "maxUnavailable", "replicas", "autoScaling")) return;
  const count = Object.keys(pool.hosts).length;
  const addsFirst = pool.upgradeType === "Replace" && parseInt(String(pool.maxUnavailable ?? 0)) === 0;
  if (addsFirst && count > 0 && boundsOf(sizeOfPool(pool))[1] >= count) {
    rules.refuse(
      "upgradeType",
      "Replace adds a node before it takes one away, and the pool has no spare host. Set `maxUnavailable: 1`, add a host beyond `replicas`, or use InPlace.",
    );
  }
}

/** The rules between a cluster and its pools. */
export function architectureRules(cluster: AgentClusterConfig, rules: Rules): void {
  for (const [key, pool, at] of entriesAt(cluster.nodePools, "nodePools", rules)) {
    if (
      rules.valid("discovery") &&
      !cluster.discovery.enabled &&
      entriesAt(pool.hosts, `${at}.hosts`, rules).length > 0
    )
      rules.refuse("discovery.enabled", `is false, and the hosts of the pool ${key} need an image. Remove this key.`);
    if (!rules.valid(`${at}.arch`)) continue;
    for (const [path, release] of Object.entries({ release: cluster.release, [`${at}.release`]: pool.release })) {
      const { architecture = "multi" } = release && rules.valid(path) ? parseRelease(release) : {};
      if (architecture === "multi" || architecture === SPELLINGS[pool.arch].host) continue;
      rules.refuse(
        path,
        `is an image for ${architecture} alone, and the pool ${key} is ${pool.arch}. Use the -multi image, or write the version alone.`,
      );
    }
  }
}
