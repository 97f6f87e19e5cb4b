import type { Input } from "@pulumi/pulumi";
import type { AnnotationRule } from "../changes/annotations";
import type { ChangeRule } from "../changes/rule";
import type { NewerFields } from "../crds/newer-fields";
import type { PlatformDiagnosis } from "../diagnosis/facts";
import type { GuestCluster } from "../guest/guest-cluster";
import type { HostedClusterSpec, LiveCluster } from "../hypershift/hosted-cluster-api";
import type { Concern } from "../input/concerns";
import type { JsonObject } from "../input/json";
import type { AnyObject } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Ready } from "../run/component";
import type { WaitResult } from "../run/failure";
import type { Report } from "../run/scope";
import type { PlatformBackup } from "./backups";
import type { ClusterClaim, ClusterPart } from "./claim";
import type { ClusterValues } from "./inputs";
import type { ClusterSettings, PlatformDefaults } from "./settings";

/** A Secret or ConfigMap that a cluster or a pool refers to by name. */
export interface Attachment {
  /** Its entry in `objectNames` and `suppliedObjects`, or else just a name for it. */
  readonly role: string;
  /** The object is `<cluster>-<suffix>`, and so is its Pulumi resource. */
  readonly suffix: string;
  readonly kind: "Secret" | "ConfigMap";
  readonly type?: string;
  /** The entries, as plain text. Absent if the settings give none, which is valid only for a supplied object. */
  readonly data?: Record<string, Input<string>>;
  /** Called if the object already exists. It returns replacements for the entries of `data` that would harm it. */
  readonly overLive?: (live: AnyObject, warn: (message: string) => void) => Record<string, string> | undefined;
  /** The cluster cannot work with any other content, so `protect` covers this object too. */
  readonly irreplaceable?: boolean;
}

/** What a HostedCluster knows of itself before its manifest is built. */
export interface DeclaredCluster {
  /** The name of the HostedCluster. */
  readonly name: string;
  /** The key under which messages report its settings, such as `clusters.web`. */
  readonly key: string;
  readonly settings: ClusterValues;
  readonly claim: ClusterClaim;
}

/** All that a platform adds to a HostedCluster. The component itself knows no platform. */
export interface ClusterPlatform {
  /**
   * The platform's fields, merged over the common spec. Lookups may be promises, but resources' values must be outputs.
   */
  spec(nameOf: (attachment: Attachment) => string): JsonObject;
  readonly attachments?: readonly Attachment[];
  readonly defaults?: PlatformDefaults;
  readonly rules: readonly ChangeRule[];
  /** Annotations for the HostedCluster. They win over those of its settings. */
  readonly annotations?: Readonly<Record<string, string>>;
  readonly annotationRules?: readonly AnnotationRule[];
  /** Gives those members of this interface that depend on the cluster. The cluster calls it once, while it is declared. */
  forCluster?(cluster: DeclaredCluster): Partial<ClusterPlatform>;
  /** Called while the cluster is declared, so it may add checks. `existing` gives the live HostedCluster, if there is one. */
  check?(existing: Promise<LiveCluster | undefined>): void;
  /** The resources that must be created before the cluster, and deleted after it. */
  readonly needs?: Ready;
  /** The components that serve only this cluster. If it is retained or adopted, each must have its claim. */
  readonly parts?: readonly ClusterPart[];
  /** The spec has its own `secretEncryption`, so no etcd key is made. */
  readonly encryptsSecrets?: boolean;
  /**
   * What the user must do for the installation to complete. If set, `up` waits only for the control plane and nodes.
   */
  readonly leftToDo?: string;
  /**
   * Gives the router a load balancer, on a platform that needs something from inside the cluster for that. It is called
   * while the cluster is declared, and the installation waits for its result.
   */
  exposeRouter?(guest: GuestCluster): Promise<WaitResult>;
  /** What the platform adds to the cluster's backups. */
  readonly backup?: PlatformBackup;
  /** The fields of its spec that not every operator has. */
  readonly newerFields?: NewerFields;
  /** The platform's condition types that may be False while the cluster works. They cause warnings, never a failure. */
  readonly advisoryConditions?: readonly string[];
  /** What the platform adds to the diagnosis when a wait for the cluster or one of its pools times out. */
  readonly diagnosis?: PlatformDiagnosis;
  /** Whether the nodes of a cluster with this spec reach its API over a private link, and so never through a proxy. */
  isPrivate?(spec: HostedClusterSpec): boolean;
  /** The platform's concerns about these settings. Their keys are relative to the cluster. */
  concerns?(settings: ClusterSettings): Concern[];
  /** Like `concerns`, for those that depend on an output. The cluster is not written until they are known. */
  lateConcerns?(settings: ClusterSettings, isNew?: boolean): Promise<Concern[]>;
  /** Checks that the management cluster has what the platform needs. It runs only for a new cluster. */
  checkNew?(live: Snapshot, report: Report, key: string, settings?: ClusterSettings): Promise<void>;
}
