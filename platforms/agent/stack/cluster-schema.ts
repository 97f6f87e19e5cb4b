import { boundsOf, type PoolSize } from "../../../components/changes/forecast";
import type { ClusterSettings } from "../../../components/hosted-cluster/settings";
import { minorOf, minorsBetween, parseRelease } from "../../../components/input/release";
import { entriesAt, type Validator, type SettingsOf } from "../../../components/input/schema";
import type { PoolSettings } from "../../../components/node-pool/settings";
import { SPELLINGS } from "../kinds";
import type { ImageNeed } from "../os-images";
import type { ApprovalSettings, NmState } from "../settings";
import type { agentClusterShape, agentPoolShape } from "../stack-settings";

export type AgentPoolConfig<Host = unknown> = PoolSettings &
  SettingsOf<typeof agentPoolShape> & {
    hosts: Record<string, Host>;
  };

export type AgentClusterConfig<Host = unknown> = ClusterSettings &
  SettingsOf<typeof agentClusterShape> & {
    nodePools: Record<string, AgentPoolConfig<Host>>;
  };

/** The host settings that the shared stack code reads. The others belong to the host's boot method. */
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

/**
 * One OS image per architecture. Hosts boot the image of the pool with the oldest release, since a newer image may
 * format disks in a way that the older release cannot read.
 */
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

export function validatePoolSize(pool: AgentPoolConfig, validator: Validator): void {
  const count = validator.isMap("hosts") ? Object.keys(pool.hosts).length : 0;
  const asked = { replicas: pool.replicas, "autoScaling.max": pool.autoScaling?.max };
  for (const [key, nodes] of Object.entries(asked)) {
    if (count > 0 && validator.valid(key) && nodes !== undefined && nodes > count)
      validator.refuse(
        key,
        `${nodes} is more than the pool's ${count === 1 ? "1 host" : `${count} hosts`}. Lower it, or add hosts.`,
      );
  }
}

/** A rolling update that adds a node before it removes one waits forever if no host is free. */
export function validateSpareHost(pool: AgentPoolConfig, validator: Validator): void {
  if (!validator.isMap("hosts") || !validator.valid("upgradeType", "maxUnavailable", "replicas", "autoScaling")) return;
  const count = Object.keys(pool.hosts).length;
  const addsFirst = pool.upgradeType === "Replace" && parseInt(String(pool.maxUnavailable ?? 0)) === 0;
  if (addsFirst && count > 0 && boundsOf(sizeOfPool(pool))[1] >= count) {
    validator.refuse(
      "upgradeType",
      "Replace adds a node before it takes one away, and the pool has no spare host. Set `maxUnavailable: 1`, add a host beyond `replicas`, or use InPlace.",
    );
  }
}

/** Validates that the releases suit each pool's architecture, and that discovery is on if a pool has hosts. */
export function validateArchitecture(cluster: AgentClusterConfig, validator: Validator): void {
  for (const [key, pool, at] of entriesAt(cluster.nodePools, "nodePools", validator)) {
    if (
      validator.valid("discovery") &&
      !cluster.discovery.enabled &&
      entriesAt(pool.hosts, `${at}.hosts`, validator).length > 0
    )
      validator.refuse(
        "discovery.enabled",
        `is false, and the hosts of the pool ${key} need an image. Remove this key.`,
      );
    if (!validator.valid(`${at}.arch`)) continue;
    for (const [path, release] of Object.entries({ release: cluster.release, [`${at}.release`]: pool.release })) {
      const { architecture = "multi" } = release && validator.valid(path) ? parseRelease(release) : {};
      if (architecture === "multi" || architecture === SPELLINGS[pool.arch].host) continue;
      validator.refuse(
        path,
        `is an image for ${architecture} alone, and the pool ${key} is ${pool.arch}. Use the -multi image, or write the version alone.`,
      );
    }
  }
}
