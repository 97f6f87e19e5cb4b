import type * as pulumi from "@pulumi/pulumi";
import type { Review } from "../changes/review";
import type { Excuse } from "../changes/until-object";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import type { Release } from "../input/release";
import type { KubernetesObject } from "../kubernetes/resource";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Management } from "../management/management";
import type { Adoption } from "../management/ownership-problems";
import type { Operator } from "../operator/operator";
import type { WaitResult } from "../run/failure";

// All that a cluster and its backups know of each other. components/backup/ implements it.

/** A namespace that a platform uses besides the cluster's and its control plane's. */
export interface PlatformNamespace {
  readonly name: string;
  /** Whether other clusters may have objects in it. If so, only this cluster's are restored. */
  readonly shared: boolean;
  /** A label that controllers put on this cluster's objects there. Its value is the control plane's namespace. */
  readonly memberLabel?: string;
}

/** What a platform adds to the backup of a cluster. */
export interface PlatformBackup {
  /** The platform's resources, each as `<plural>.<group>`. */
  readonly resources: readonly string[];
  readonly namespaces?: readonly PlatformNamespace[];
  /** Volumes with this label are left out, since they are made again. */
  readonly disposableLabel?: string;
  /** The OADP plugins that those resources need. */
  readonly plugins?: readonly string[];
  /** Whether a backup can be restored only to the management cluster that it was taken on. */
  readonly staysOnManagement?: boolean;
  /** A sentence that says what a restore does to the nodes. */
  readonly nodesAfterRestore: string;
}

/** What backups read of a `ClusterClaim`. */
export interface BackedUpClaim {
  readonly management: Management;
  readonly key: string;
  readonly madeBy: string;
  readonly settings: {
    readonly name: string;
    readonly namespace: string;
    readonly adopt: Adoption;
    readonly restoreFrom?: string;
  };
}

/** What backups read of a `HostedCluster`, while that is being declared. */
export interface BackedUpCluster {
  readonly component: pulumi.ComponentResource & {
    /** It is set only once the cluster has been declared. */
    readonly object: KubernetesObject;
    readonly before: Promise<{ readonly object: LiveCluster } | undefined>;
    readonly infraID: Promise<string>;
  };
  readonly resourceName: string;
  readonly settings: { readonly etcd: { readonly storageClassName?: string } };
  readonly platform: { readonly backup?: PlatformBackup };
  readonly operator?: Operator;
  readonly release: Release;
  readonly review: Review;
}

/** The backups of one cluster. */
export interface ClusterBackups {
  /** Labels each object that serves the cluster, and holds it back during a restore. */
  readonly transformation: pulumi.ResourceTransformation;
  /** The infra id in the backup that this run restores. It is known to the checks. */
  readonly infraID: Promise<string | undefined>;
  /** Succeeds once any restore is complete. If this run restored the cluster, `seen` is a new look at the objects. */
  readonly restored: Promise<WaitResult<Snapshot>>;
  /** For the waits of the cluster and its pools. */
  readonly pauseExcuse: Excuse;
  /**
   * Succeeds once the HostedCluster may be written: any restore is complete, `after` has succeeded, and then any backup
   * before an upgrade has. It also declares the cluster's Schedule, so call it once, while the cluster is declared.
   */
  beforeWriting(cluster: BackedUpCluster, after: Promise<WaitResult>): Promise<WaitResult>;
}

/** What a cluster takes as `backups`. */
export interface BackupService {
  forClaim(claim: BackedUpClaim): ClusterBackups;
}
