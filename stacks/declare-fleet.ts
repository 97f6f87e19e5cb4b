import type * as pulumi from "@pulumi/pulumi";
import { claimShape, ClusterClaim } from "../components/hosted-cluster/claim";
import { HostedCluster } from "../components/hosted-cluster/hosted-cluster";
import { clusterShape } from "../components/hosted-cluster/settings";
import { type JsonObject, mapValues, pick } from "../components/input/json";
import type { Management } from "../components/management/management";
import type { ManagementClusterArgs } from "../components/management/management-cluster";
import { managementShape, ownerShape } from "../components/management/settings";
import { NodePool } from "../components/node-pool/node-pool";
import { type PoolSettings, poolShape } from "../components/node-pool/settings";
import type { Operator } from "../components/operator/operator";
import {
  type ClusterConfig,
  clusterName,
  poolName,
  type StackConfig,
  withStackSecrets,
} from "../components/platform/config";
import type { ClusterParts, Driver, FleetRun, ManagementSource, SharedResources } from "../components/platform/driver";
import type { Platform } from "../components/platform/platform";
import type { Scope } from "../components/run/scope";
import { Rollout } from "../components/waves/rollout";
import { checkStackConcerns } from "./check-concerns";
import { stackConcerns } from "./concerns";
import type { ValidStack } from "./config/validate";
import { type BackupsOf, declareBackups } from "./declare-backups";
import { HyperShiftOperator, MulticlusterEngine } from "./operators";
import { dnsServiceNamed } from "./schema/dns";

/** What differs between `pulumi up`, `render` and a `Fleet` in a user's program. */
export interface RunMode {
  /** Whether only the clusters' own objects are wanted, as for `render`. No operator is declared then. */
  readonly offline: boolean;
  /** The component that holds the fleet. Its name is the prefix of the shared resources' names. */
  readonly within?: { readonly parent: pulumi.Resource; readonly name: string };
  management(args: ManagementClusterArgs): Management;
  /** Creates a separate scope of checks, for resources that must exist before the management cluster does. */
  scope(owner?: string): Scope;
}

/** What all clusters of a fleet share. */
interface Foundation {
  readonly config: StackConfig;
  readonly run: FleetRun;
  readonly management: Management;
  readonly operator?: Operator;
  readonly rollout?: Rollout;
  readonly shared: SharedResources<StackConfig>;
  readonly backupsOf: BackupsOf;
}

/**
 * Declares all that a stack describes, on any platform, and returns its outputs. It never awaits, so that all the
 * checks run together.
 */
export function declareFleet({ platform, config }: ValidStack, mode: RunMode): JsonObject {
  const run = fleetRun(platform, config, mode);
  const driver = platform.driver(config, run);
  const source = driver.declareManagementSource?.();
  if (source && !source.isNeeded) return source.outputs;

  const management = declareManagement(config, mode, source);
  checkStackConcerns(management, source?.concerns ?? run.concerns, config.clusters);
  const operator = run.offline ? undefined : declareOperator(platform, config, driver, management, run);
  const shared = driver.declareShared(management, operator);
  const rollout = config.rollout && !run.offline ? new Rollout({ ...config.rollout, management }) : undefined;
  const backupsOf = declareBackups(config, management, operator, run);
  const foundation = { config, run, management, operator, rollout, shared, backupsOf };
  const clusters = mapValues(config.clusters, (settings, key) => declareCluster(foundation, key, settings));
  return { ...source?.outputs, ...shared.outputs, clusters };
}

function fleetRun(platform: Platform, config: StackConfig, { offline, within, scope }: RunMode): FleetRun {
  const run: FleetRun = {
    offline,
    concerns: offline ? [] : stackConcerns(platform, config),
    opts: within && { parent: within.parent },
    nameOf: (role) => (within ? `${within.name}-${role}` : role),
    scope: () => scope(config.owner),
    dnsProvider: (checks) => config.dns && dnsServiceNamed(config.dns.provider)?.provider(config.dns, checks, run),
  };
  return run;
}

function declareManagement(config: StackConfig, mode: RunMode, source: ManagementSource | undefined): Management {
  return mode.management({
    ...pick(config.management, managementShape),
    ...pick(config, ownerShape),
    ...(source?.kubeconfig && { kubeconfig: source.kubeconfig }),
    timeouts: config.timeouts,
    mirror: config.mirror,
  });
}

function declareOperator(
  { type }: Platform,
  config: StackConfig,
  driver: Driver,
  management: Management,
  { nameOf, opts }: FleetRun,
): Operator {
  const { source, mce, ...settings } = driver.operator ?? config.management.operator;
  const args = { ...settings, management, platform: type, configKey: "management.operator" };
  if (source === "mce") return new MulticlusterEngine(nameOf("mce"), { ...args, mce }, opts);
  const additions = driver.declareOperatorAdditions?.(management);
  return new HyperShiftOperator(nameOf("operator"), { ...args, source, additions }, opts);
}

const CLUSTER_OUTPUTS = [
  "status",
  "held",
  "reason",
  "version",
  "runningVersion",
  "apiUrl",
  "consoleUrl",
  "kubeconfig",
  "kubeadminPassword",
] as const;

/** Resources are named after their objects and not after their keys, so a key may be renamed while `name` stays. */
function declareCluster(foundation: Foundation, clusterKey: string, settings: ClusterConfig): JsonObject {
  const { config, run, management, operator, rollout, shared } = foundation;
  const name = clusterName(clusterKey, settings);
  const key = `clusters.${clusterKey}`;
  const backups = foundation.backupsOf(settings);
  const claim = new ClusterClaim({ ...pick(settings, claimShape), name, management, backups, configKey: key });
  const parts = shared.declareClusterParts({ name, key, settings, claim });
  const args = { ...pick(withStackSecrets(settings, config), clusterShape), management, operator, rollout, claim };
  const cluster = new HostedCluster(name, { ...args, platform: parts.platform, configKey: key }, run.opts);
  const ownOutputs = parts.complete(cluster);
  const nodePools = mapValues(
    settings.nodePools,
    (pool, poolKey) => declarePool(cluster, parts, poolKey, pool).outputs,
  );
  // The outputs are picked one by one: reading `outputs.infraID` would refuse a cluster that runs with another id.
  const outputs = Object.fromEntries(CLUSTER_OUTPUTS.map((output) => [output, cluster.outputs[output]]));
  return { ...outputs, infraID: cluster.infraID, nodePools, ...ownOutputs };
}

function declarePool(
  cluster: HostedCluster,
  parts: ClusterParts<PoolSettings>,
  poolKey: string,
  settings: PoolSettings,
): NodePool {
  return new NodePool(poolName(cluster.clusterName, poolKey, settings), {
    ...pick(settings, poolShape),
    replicas: settings.replicas ?? (settings.autoScaling ? undefined : parts.defaultReplicas?.(poolKey)),
    cluster,
    platform: parts.pool(settings, poolKey),
    configKey: `${cluster.key}.nodePools.${poolKey}`,
  });
}
