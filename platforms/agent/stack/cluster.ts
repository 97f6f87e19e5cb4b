import { boundsOf } from "../../../components/changes/forecast";
import type { DnsChoice } from "../../../components/dns/provider";
import { mapValues, pick } from "../../../components/input/json";
import { type CommonConfig, poolName } from "../../../components/platform/config";
import type { ClusterFacts, ClusterParts, FleetRun } from "../../../components/platform/driver";
import { allReady } from "../../../components/run/component";
import { AgentHost } from "../agent-host";
import { AgentNamespace } from "../agent-namespace";
import type { AgentService } from "../agent-service";
import type { HostBoot } from "../hosts/boot";
import { usualAgentNamespace } from "../names";
import { agentCluster } from "../platform";
import { agentPool } from "../pool-platform";
import { publishingShape } from "../../../components/hosted-cluster/publishing";
import { type ApprovalSettings, approvalShape } from "../settings";
import { type AgentClusterConfig, type HostBasics, sizeOfPool, wayToBoot } from "./cluster-schema";
import { checkHostConcerns } from "./host-checks";
import { clusterHostConcerns } from "./host-concerns";
import { declareInfraEnvs } from "./infra-envs";
import { ClusterRecords } from "./records";

/** What all clusters of a stack share when their nodes are Agents. */
export interface AgentFoundation {
  readonly config: CommonConfig;
  readonly run: FleetRun;
  /** Absent in the `render` command, and in a stack that does not use the assisted service. */
  readonly service?: AgentService;
  readonly dns: DnsChoice;
}

/** Declares one cluster's namespace, images, hosts and records. */
export function declareAgentParts<Host extends HostBasics>(
  foundation: AgentFoundation,
  { name, key, settings, claim }: ClusterFacts<AgentClusterConfig<Host>>,
  bootOf: (host: Host, hostname: string) => HostBoot,
): ClusterParts<unknown> {
  const { service, dns, config, run } = foundation;
  const { management } = claim;
  const agentNamespace = new AgentNamespace(
    `${name}-agents`,
    {
      management,
      claim,
      namespace: settings.agentNamespace ?? usualAgentNamespace(settings.namespace, name),
      shared: settings.agentNamespace !== undefined,
      pullSecret: settings.discovery.enabled ? (settings.pullSecret ?? config.pullSecret) : undefined,
      configKey: `${key}.agentNamespace`,
    },
    run.opts,
  );
  checkHostConcerns(claim, settings, clusterHostConcerns(key, settings));
  const images = declareInfraEnvs(foundation, claim, settings, agentNamespace);
  const hosts = mapValues(settings.nodePools, (pool, poolKey) => {
    const own = images[pool.arch];
    if (!own) return [];
    return Object.entries(pool.hosts).map(
      ([hostname, host]) =>
        new AgentHost(
          `${name}-${hostname}`,
          {
            ...pick<ApprovalSettings, typeof approvalShape>(host, approvalShape),
            infraEnv: wayToBoot(host) === "manual" ? own.manual : own.usual,
            hostname,
            boot: bootOf(host, hostname),
            pool: poolName(name, poolKey, pool),
            awaited: boundsOf(sizeOfPool(pool))[1] > 0,
            configKey: `${key}.nodePools.${poolKey}.hosts.${hostname}`,
          },
          run.opts,
        ),
    );
  });

  const records = new ClusterRecords(claim, dns, settings, run.opts);
  const guards = new Set(Object.values(images).flatMap(({ usual, manual }) => [usual.guard, manual.guard]));
  const needs = allReady(service?.ready, records.beforeCluster, ...guards);
  const awaited = Object.values(hosts).flatMap((own) => own.filter(({ approval }) => approval));
  let published: ReturnType<ClusterRecords["complete"]> | undefined;

  return {
    platform: agentCluster({ ...pick(settings, publishingShape), agentNamespace, needs }),
    complete(cluster) {
      published = records.complete(cluster, awaited);
      const isoUrls = mapValues(images, ({ manual }) =>
        manual.bootMethods.has("bmc")
          ? manual.isoUrlAfter(Promise.all(awaited.map(({ arrival }) => arrival)))
          : manual.isoUrl,
      );
      return { agentNamespace: agentNamespace.namespace, isoUrls, dnsRecords: published.lines };
    },
    defaultReplicas: (poolKey) => Object.keys(settings.nodePools[poolKey]?.hosts ?? {}).length,
    pool(_, poolKey) {
      const { arch = "", agentLabelSelector } = settings.nodePools[poolKey] ?? {};
      const infraEnv = images[arch]?.manual;
      return agentPool({
        agentNamespace,
        infraEnv,
        hosts: hosts[poolKey],
        agentLabelSelector,
        records: published?.ready,
      });
    },
  };
}
