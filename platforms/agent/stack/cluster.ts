import { AgentHost } from "../agent-host";
import { AgentNamespace } from "../agent-namespace";
import type { AgentService } from "../agent-service";
import type { HostBoot } from "../hosts/boot";
import { usualAgentNamespace } from "../names";
import { agentCluster, agentPool } from "../platform";
import { publishingShape } from "../services";
import { type ApprovalSettings, approvalShape } from "../settings";
import { boundsOf } from "../../../components/changes/forecast";
import type { ClusterClaim } from "../../../components/hosted-cluster/claim";
import { type JsonObject, mapValues } from "../../../components/input/json";
import { allReady } from "../../../components/run/component";
import { declareCluster, declarePools, type Foundation, pick } from "../../../stacks/declare-fleet";
import { poolName } from "../../../stacks/schema/stack";
import { type AgentClusterConfig, type HostBasics, sizeOfPool, wayToBoot } from "./cluster-schema";
import { checkHostConcerns } from "./host-checks";
import { clusterHostConcerns } from "./host-concerns";
import { declareInfraEnvs } from "./infra-envs";
import { ClusterRecords, type DnsChoice } from "./records";

/** What the clusters of a stack whose nodes are Agents stand on. */
export interface AgentFoundation extends Foundation {
  /** Absent in `render`. */
  readonly service?: AgentService;
  readonly dns: DnsChoice;
}

export type { HostBasics };

/** Declares one cluster with its namespace, images, hosts, records and pools, and gives its outputs. */
export function declareAgentCluster<Host extends HostBasics>(
  foundation: AgentFoundation,
  claim: ClusterClaim,
  settings: AgentClusterConfig<Host>,
  bootOf: (host: Host, hostname: string, poolKey: string) => HostBoot,
): JsonObject {
  const { management, service, dns, config } = foundation;
  const { key } = claim;
  const { name } = claim.settings;
  const agentNamespace = new AgentNamespace(`${name}-agents`, {
    management,
    claim,
    namespace: settings.agentNamespace ?? usualAgentNamespace(settings.namespace, name),
    shared: settings.agentNamespace !== undefined,
    pullSecret: settings.discovery.enabled ? (settings.pullSecret ?? config.pullSecret) : undefined,
    configKey: `${key}.agentNamespace`,
  });
  checkHostConcerns(claim, settings, clusterHostConcerns(key, settings));
  const images = declareInfraEnvs(foundation, claim, settings, agentNamespace);
  const hosts = mapValues(settings.nodePools, (pool, poolKey) => {
    const own = images[pool.arch];
    if (!own) return [];
    return Object.entries(pool.hosts).map(
      ([hostname, host]) =>
        new AgentHost(`${name}-${hostname}`, {
          ...pick<ApprovalSettings, typeof approvalShape>(host, approvalShape),
          infraEnv: wayToBoot(host) === "manual" ? own.manual : own.usual,
          hostname,
          boot: bootOf(host, hostname, poolKey),
          pool: poolName(name, poolKey, pool),
          awaited: boundsOf(sizeOfPool(pool))[1] > 0,
          configKey: `${key}.nodePools.${poolKey}.hosts.${hostname}`,
        }),
    );
  });

  const records = new ClusterRecords(claim, dns, settings);
  const guards = new Set(Object.values(images).flatMap(({ usual, manual }) => [usual.guard, manual.guard]));
  const needs = allReady(service?.ready, records.beforeCluster, ...guards);
  const platform = agentCluster({ ...pick(settings, publishingShape), agentNamespace, needs });
  const cluster = declareCluster(foundation, claim, settings, platform);
  const awaited = Object.values(hosts).flatMap((own) => own.filter(({ approval }) => approval));
  const published = records.complete(cluster, awaited);

  const sized = mapValues(settings.nodePools, (pool) => (pool.autoScaling ? pool : { ...pool, ...sizeOfPool(pool) }));
  const outputs = declarePools(cluster, sized, (pool, poolKey) =>
    agentPool({
      cluster,
      agentNamespace,
      name: poolName(name, poolKey, pool),
      arch: pool.arch,
      size: sizeOfPool(pool),
      infraEnv: images[pool.arch]?.manual,
      hosts: hosts[poolKey],
      agentLabelSelector: pool.agentLabelSelector,
      records: published.ready,
    }),
  );
  return {
    ...outputs,
    agentNamespace: agentNamespace.namespace,
    isoUrls: mapValues(images, ({ manual }) =>
      manual.bootMethods.has("bmc")
        ? manual.isoUrlAfter(Promise.all(awaited.map(({ arrival }) => arrival)))
        : manual.isoUrl,
    ),
    dnsRecords: published.lines,
  };
}
