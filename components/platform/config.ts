import type { Input } from "@pulumi/pulumi";
import type { BackupSettings } from "../backup/settings";
import type { ClusterSettings } from "../hosted-cluster/settings";
import type { SettingsOf } from "../input/schema";
import type { managementShape, ownerShape, Timeouts } from "../management/settings";
import type { MceSettings } from "../mce/settings";
import type { MirrorSettings } from "../mirror/settings";
import type { PoolSettings } from "../node-pool/settings";
import type { OperatorSettings } from "../operator/settings";
import type { RolloutSettings } from "../waves/settings";

// The parts of a validated stack config that a platform may read. The schemas of these keys are in stacks/schema/.

export type OperatorSource = OperatorSettings["source"] | "mce";

export type OperatorConfig = Omit<OperatorSettings, "source"> & { source: OperatorSource; mce?: MceSettings };

export interface DnsConfig {
  provider: string;
  zone?: string;
  ttl: number;
}

/** The keys that a stack has on every platform. */
export interface CommonConfig extends SettingsOf<typeof ownerShape> {
  pullSecret?: Input<string>;
  sshKey?: Input<string>;
  management: SettingsOf<typeof managementShape> & { operator: OperatorConfig };
  timeouts: Timeouts;
  dns?: DnsConfig;
  mirror?: MirrorSettings;
  rollout?: RolloutSettings;
  backup?: BackupSettings;
}

/** A cluster with its pools. `Pool` has the keys that a platform adds to a pool. */
export type ClusterConfig<Pool = unknown> = ClusterSettings & { nodePools: Record<string, PoolSettings & Pool> };

export type StackConfig<Cluster extends ClusterConfig = ClusterConfig> = CommonConfig & {
  clusters: Record<string, Cluster>;
};

export const NO_PULL_SECRET =
  "is required. Run `pulumi config set --secret hypershift:pullSecret < pull-secret.json`, or set pullSecretFile.";

/** A cluster's settings, with the stack's pull secret and SSH key where it has none of its own. */
export function withStackSecrets<C extends ClusterSettings>(
  cluster: C,
  stack: Pick<CommonConfig, "pullSecret" | "sshKey">,
): C {
  return {
    ...cluster,
    pullSecret: cluster.pullSecret ?? stack.pullSecret,
    sshKey: cluster.sshKey ?? (cluster.generateSshKey ? undefined : stack.sshKey),
  };
}

export function clusterName(key: string, cluster: Pick<ClusterSettings, "name">): string {
  return cluster.name ?? key;
}

export function poolName(cluster: string, key: string, pool: Pick<PoolSettings, "name">): string {
  return pool.name ?? `${cluster}-${key}`;
}
