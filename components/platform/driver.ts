import type * as pulumi from "@pulumi/pulumi";
import type { DnsProvider } from "../dns/provider";
import type { ClusterClaim } from "../hosted-cluster/claim";
import type { HostedCluster } from "../hosted-cluster/hosted-cluster";
import type { ClusterPlatform } from "../hosted-cluster/platform";
import type { Concern } from "../input/concerns";
import type { JsonObject } from "../input/json";
import type { Management } from "../management/management";
import type { PoolPlatform } from "../node-pool/platform";
import type { OperatorAddition } from "../operator/additions";
import type { Operator } from "../operator/operator";
import type { Scope } from "../run/scope";
import type { OperatorConfig, StackConfig } from "./config";

// `declareFleet` declares the management cluster, the operator, the clusters and their pools. It asks a platform's
// driver for everything else.

export type ClusterOf<Config extends StackConfig> = Config["clusters"][string];

export type PoolOf<Config extends StackConfig> = ClusterOf<Config>["nodePools"][string];

/** What a driver needs to know of the program that runs it. */
export interface FleetRun {
  /** True if only the clusters' own objects are wanted, as in `render`. No operator is declared then. */
  readonly offline: boolean;
  /** The concerns about the stack's config, for the checks to report. */
  readonly concerns: readonly Concern[];
  /** The options for each component that has no parent of its own. */
  readonly opts?: pulumi.ComponentResourceOptions;
  /** The resource name of something that the whole fleet shares. */
  nameOf(role: string): string;
  /** A scope for what must exist before the management cluster does. */
  scope(): Scope;
  /** Declares the service that the stack's `dns` names, if it names one. */
  dnsProvider(scope: Scope): DnsProvider | undefined;
}

/** What a platform declares at each stage of `declareFleet`, in the order of the stages. */
export interface Driver<Config extends StackConfig = StackConfig> {
  /** For a platform that can make the management cluster. It returns undefined if the stack names an existing one. */
  declareManagementSource?(): ManagementSource | undefined;
  /** The stack's operator settings, with the platform's defaults. */
  readonly operator?: OperatorConfig;
  /** It is not called offline, or when MCE installs the operator. */
  declareOperatorAdditions?(management: Management): OperatorAddition[];
  /** Declares what all clusters share, such as a cloud's provider. */
  declareShared(management: Management, operator: Operator | undefined): SharedResources<Config>;
}

export interface ManagementSource {
  /** False for a stack with no clusters, which then declares nothing more. */
  readonly isNeeded: boolean;
  readonly kubeconfig?: pulumi.Input<string>;
  /** The stack's concerns that the management cluster's checks should report. */
  readonly concerns: readonly Concern[];
  readonly outputs: JsonObject;
}

export interface SharedResources<Config extends StackConfig> {
  /** The stack's outputs besides `clusters`. */
  readonly outputs?: JsonObject;
  /** Declares what must exist before one cluster, such as its network. */
  declareClusterParts(cluster: ClusterFacts<ClusterOf<Config>>): ClusterParts<PoolOf<Config>>;
}

export interface ClusterFacts<Settings> {
  /** The name of the HostedCluster. */
  readonly name: string;
  /** Its key from the top of the stack, such as `clusters.web`. */
  readonly key: string;
  readonly settings: Settings;
  /** The cluster's claim. Pass it to each component that serves only this cluster. */
  readonly claim: ClusterClaim;
}

export interface ClusterParts<Pool> {
  readonly platform: ClusterPlatform;
  /** Declares what depends on the HostedCluster, and returns the outputs that this platform adds to the cluster's. */
  complete(cluster: HostedCluster): JsonObject;
  /** The platform's own default size for a pool that sets neither `replicas` nor `autoScaling`. */
  defaultReplicas?(poolKey: string): number;
  pool(settings: Pool, poolKey: string): PoolPlatform;
}
