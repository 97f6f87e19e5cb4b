import type { SpecKeys } from "../changes/key-table";
import type { PlatformDiagnosis } from "../diagnosis/facts";
import type { DnsProvider } from "../dns/provider";
import type { Endpoint } from "../hosted-cluster/endpoint-concerns";
import type { PlatformDefaults } from "../hosted-cluster/settings";
import type { PlacedCluster } from "../hypershift/namespaces";
import type { Concern } from "../input/concerns";
import type { JsonObject } from "../input/json";
import type { Validator, Shape } from "../input/schema";
import type { PoolLimits } from "../node-pool/settings";
import type { OperatorNeeds } from "../operator/checks";
import type { CrdPlatform } from "../operator/settings";
import type { Scope } from "../run/scope";
import type { StepList } from "../run/step-definition";
import type { CliPlatform, FileConversion } from "./cli";
import type { DnsConfig, OperatorSource, StackConfig } from "./config";
import type { ClusterOf, Driver, FleetRun, PoolOf } from "./driver";
import type { Starter } from "./starter";

/**
 * All that the program, the steps and the CLI know of a platform. Loading it loads neither Pulumi nor a cloud's SDK.
 */
export interface Platform<Config extends StackConfig = StackConfig> {
  /** The `spec.platform.type` of its clusters. */
  readonly type: CrdPlatform;
  readonly operatorNeeds?: Omit<OperatorNeeds, "platform">;
  readonly steps?: StepList;
  /** Dummy values that `render` uses for the outputs that the program reads, by resource type. */
  readonly placeholders?: Readonly<Record<string, JsonObject>>;
  /** What `init` writes for it. */
  starter(): Starter;
  schema(): PlatformSchema<Config>;
  driver(config: Config, run: FleetRun): Driver<Config>;
  /** A DNS service that stacks of any platform may use. */
  dnsService?(): DnsService;
  cli?(): CliPlatform;
  /** What `status` also reads for one cluster of this `type`. */
  diagnosis?(): PlatformDiagnosis;
  /** For a platform that `convert` reads from a file of its own, and not from `create` commands. */
  fileConversion?(): FileConversion;
}

/** The keys that a platform adds at one level of a stack file, and the validations that compare keys there. */
export interface SchemaPart<Settings> {
  readonly shape: Shape;
  readonly validations?: readonly ((settings: Settings, validator: Validator) => void)[];
}

/** A platform's part of a stack file. */
export interface PlatformSchema<Config extends StackConfig = StackConfig> {
  readonly stack: SchemaPart<Config>;
  readonly cluster: SchemaPart<ClusterOf<Config>> & { readonly keys: SpecKeys; readonly defaults?: PlatformDefaults };
  readonly pool: SchemaPart<PoolOf<Config>> & { readonly keys: SpecKeys; readonly limits: PoolLimits };
  /** Where the operator comes from unless the stack says otherwise. */
  readonly usualOperatorSource: OperatorSource;
  /** Whether the stack publishes the clusters' DNS records, and so has the key `dns`. */
  readonly publishesDns: boolean;
  /** The platform's concerns about a valid config. Their keys start at the top of the stack file. */
  concerns(config: Config): Concern[];
  /** The namespaces and endpoints that one cluster occupies on the management cluster, which no other may have. */
  footprint?(name: string, cluster: ClusterOf<Config>, config: Config): Footprint;
}

export interface Footprint extends Pick<PlacedCluster, "otherNamespaces"> {
  readonly endpoints?: Endpoint[];
}

/** One value of `dns.provider`. */
export interface DnsService {
  readonly name: string;
  /** The keys that it adds to `dns`. */
  readonly shape: Shape;
  /** The keys of `dns` that this service requires. `takes` lists the optional ones. */
  readonly needs: readonly string[];
  readonly takes?: readonly string[];
  /** Validates a stack that has chosen this service. */
  validate?(config: StackConfig, validator: Validator): void;
  provider(dns: DnsConfig, scope: Scope, run: FleetRun): DnsProvider;
}
