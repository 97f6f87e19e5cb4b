import { ClusterClaim, claimShape } from "../components/hosted-cluster/claim";
import { HostedCluster } from "../components/hosted-cluster/hosted-cluster";
import type { ClusterPlatform } from "../components/hosted-cluster/platform";
import { clusterShape } from "../components/hosted-cluster/settings";
import { type JsonObject, mapValues } from "../components/input/json";
import type { Management } from "../components/management/management";
import { ownerShape } from "../components/management/settings";
import { MulticlusterEngine } from "../components/mce/multicluster-engine";
import { NodePool } from "../components/node-pool/node-pool";
import type { PoolPlatform } from "../components/node-pool/platform";
import { type PoolSettings, poolShape } from "../components/node-pool/settings";
import type { OperatorAddition } from "../components/operator/additions";
import { HyperShiftOperator } from "../components/operator/hypershift-operator";
import type { Operator } from "../components/operator/operator";
import type { CrdPlatform } from "../components/operator/settings";
import { checkStackConcerns } from "./check-concerns";
import type { StackContext } from "./run-mode";
import { type ClusterConfig, clusterName, type CommonConfig, poolName, withStackSecrets } from "./schema/stack";

/** What every cluster of a stack stands on. */
export interface Foundation {
  readonly management: Management;
  readonly operator?: Operator;
  readonly config: Pick<CommonConfig, "pullSecret" | "sshKey">;
}

/** `additions` is not called offline, where there is no operator. */
export function buildFoundation(
  config: CommonConfig & { clusters: Record<string, ClusterConfig> },
  context: StackContext,
  platform: CrdPlatform,
  additions?: (management: Management) => OperatorAddition[],
): Foundation {
  const { operator: operatorSettings, ...access } = config.management;
  const management = context.management({ ...access, ...pick(config, ownerShape), timeouts: config.timeouts });
  if (context.offline) return { management, config };
  checkStackConcerns(management, context.concerns ?? [], config.clusters);
  const { source, mce, ...settings } = operatorSettings;
  const args = { ...settings, management, platform, configKey: "management.operator" };
  const operator =
    source === "mce"
      ? new MulticlusterEngine("mce", { ...args, mce })
      : new HyperShiftOperator("operator", { ...args, source, additions: additions?.(management) });
  return { management, operator, config };
}

/** Those of `values` that a shape has keys for: a component's settings, out of a stack's. */
export function pick<T extends object, S extends object>(values: T, shape: S): Pick<T, keyof S & keyof T> {
  return Object.fromEntries(Object.entries(values).filter(([key]) => key in shape)) as Pick<T, keyof S & keyof T>;
}

/** The first thing to declare for a cluster. All that serves that cluster alone takes it as `claim`. */
export function declareClaim({ management }: Foundation, key: string, settings: ClusterConfig): ClusterClaim {
  const name = clusterName(key, settings);
  return new ClusterClaim({ ...pick(settings, claimShape), name, management, configKey: `clusters.${key}` });
}

export function declareCluster(
  { management, operator, config }: Foundation,
  claim: ClusterClaim,
  settings: ClusterConfig,
  platform: ClusterPlatform,
): HostedCluster {
  // Named after the object and not the key, so that a key may be renamed while `name` stays.
  return new HostedCluster(claim.settings.name, {
    ...pick(withStackSecrets(settings, config), clusterShape),
    management,
    operator,
    platform,
    claim,
    configKey: claim.key,
  });
}

/** Declares a cluster's pools, and gives the cluster's outputs with theirs. */
export function declarePools<Pool extends PoolSettings>(
  cluster: HostedCluster,
  pools: Record<string, Pool>,
  platformOf: (pool: Pool, key: string) => PoolPlatform,
): JsonObject {
  const nodePools = mapValues(pools, (pool, key) => {
    const args = { ...pick<PoolSettings, typeof poolShape>(pool, poolShape), cluster, platform: platformOf(pool, key) };
    // Named after the object and not the key, so that a key may be renamed while `name` stays.
    return new NodePool(poolName(cluster.clusterName, key, pool), {
      ...args,
      configKey: `${cluster.key}.nodePools.${key}`,
    }).outputs;
  });
  // A spread would read `outputs.infraID`, which refuses a cluster that runs with another id.
  const { status, kubeconfig, kubeadminPassword, apiUrl, consoleUrl, version } = cluster.outputs;
  return { status, kubeconfig, kubeadminPassword, apiUrl, consoleUrl, version, infraID: cluster.infraID, nodePools };
}
