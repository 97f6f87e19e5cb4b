import type { Input } from "@pulumi/pulumi";
import type { ChangeRule } from "../changes/rule";
import type { NewerFields } from "../crds/newer-fields";
import type { HostedClusterSpec } from "../hypershift/hosted-cluster-api";
import type { Concern } from "../input/concerns";
import type { JsonObject } from "../input/json";
import type { AnyObject } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Ready } from "../run/component";
import type { Report } from "../run/scope";
import type { ClusterPart } from "./claim";
import type { ClusterSettings, PlatformDefaults } from "./settings";

/** A Secret or ConfigMap that a cluster or a pool refers to by name. */
export interface Attachment {
  /** Its entry in `objectNames` and `suppliedObjects`, or else just a name for it. */
  readonly role: string;
  /** The object is `<cluster>-<suffix>`, and so is its Pulumi resource. */
  readonly suffix: string;
  readonly kind: "Secret" | "ConfigMap";
  readonly type?: string;
  /** Plain text. Absent when the settings give none, which is right only for a supplied object. */
  readonly data?: Record<string, Input<string>>;
  /** Gives the entries that take the place of those in `data`, where the object exists and they would harm it. */
  readonly overLive?: (live: AnyObject, warn: (message: string) => void) => Record<string, string> | undefined;
  /** The cluster cannot live without this very content, so `protect` covers it. */
  readonly irreplaceable?: boolean;
}

/** All that a platform adds to a HostedCluster. The component itself knows no platform. */
export interface ClusterPlatform {
  /** Merged over the common spec. Lookups may be promises, and what resources give must be outputs. */
  spec(nameOf: (attachment: Attachment) => string): JsonObject;
  readonly attachments?: readonly Attachment[];
  readonly defaults?: PlatformDefaults;
  readonly rules: readonly ChangeRule[];
  /** What must exist before the cluster, and outlive it. */
  readonly needs?: Ready;
  /** The components that serve this cluster alone. A cluster that is retained or adopted needs its claim in each. */
  readonly parts?: readonly ClusterPart[];
  /** The spec has its own `secretEncryption`, so no etcd key is made. */
  readonly encryptsSecrets?: boolean;
  /** What the user must do before the installation can complete. While set, `up` waits for control plane and nodes only. */
  readonly leftToDo?: string;
  /** The fields of its spec that not every operator has. */
  readonly newerFields?: NewerFields;
  /** The types of its conditions that may be False while the cluster works. They are warned of, and fail no run. */
  readonly advisoryConditions?: readonly string[];
  /** Whether the nodes of a cluster with this spec reach its API over a private link, and so never through a proxy. */
  isPrivate?(spec: HostedClusterSpec): boolean;
  /** What is wrong with these settings on this platform. The keys start below the cluster. */
  concerns?(settings: ClusterSettings): Concern[];
  /** The same for what it can tell only once an output is known. The cluster is not written before then. */
  lateConcerns?(settings: ClusterSettings): Promise<Concern[]>;
  /** What the platform asks of the management cluster, for a cluster that does not exist yet. */
  checkNew?(live: Snapshot, report: Report, key: string, settings?: ClusterSettings): Promise<void>;
}
