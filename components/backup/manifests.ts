import { stringify } from "yaml";
import type { PlatformBackup } from "../hosted-cluster/backups";
import type { JsonObject } from "../input/json";
import { CONFIG_MAP, type Manifest } from "../kubernetes/objects";
import { type ClusterName, controlPlaneOf, scheduleName } from "./names";
import { type BackupSettings, locationOf } from "./settings";
import { BACKUP, SCHEDULE } from "./velero";

// A Backup and a Schedule as `hypershift create oadp-backup` and `oadp-schedule` make them: see cmd/oadp in HyperShift.

export const CLUSTER_RESOURCES = ["hostedclusters.hypershift.openshift.io", "nodepools.hypershift.openshift.io"];

/** The resources `<kind>s` of one API group. */
export function resourcesOf(group: string, ...kinds: string[]): string[] {
  return kinds.map((kind) => `${kind.toLowerCase()}s.${group}`);
}

const COMMON_RESOURCES = [
  ...["serviceaccounts", "roles", "rolebindings", "pods", "persistentvolumeclaims", "persistentvolumes", "configmaps"],
  ...["priorityclasses", "poddisruptionbudgets", ...CLUSTER_RESOURCES, "secrets", "services"],
  ...["deployments", "statefulsets", "hostedcontrolplanes.hypershift.openshift.io"],
  ...resourcesOf("cluster.x-k8s.io", "Cluster", "MachineDeployment", "MachineSet", "Machine"),
  ...["routes.route.openshift.io", "clusterdeployments.hive.openshift.io"],
];

/** All that the manifests of one cluster's backups are made from. */
export interface BackupPlan {
  readonly cluster: ClusterName;
  readonly settings: BackupSettings;
  readonly platform: PlatformBackup;
}

function policyName(cluster: ClusterName): string {
  return `${scheduleName(cluster)}-volumes`;
}

function backupSpec({ cluster, settings, platform }: BackupPlan): JsonObject {
  const others = (platform.namespaces ?? []).map(({ name }) => name);
  return {
    includedNamespaces: [...new Set([cluster.namespace, controlPlaneOf(cluster), ...others])],
    includedResources: [...COMMON_RESOURCES, ...platform.resources],
    storageLocation: locationOf(settings),
    ttl: settings.keep,
    csiSnapshotTimeout: "10m0s",
    // The CLI writes `dataMover`, which the CRD lacks. A create drops such a field, but a server-side apply fails.
    datamover: "velero",
    snapshotVolumes: true,
    // A snapshot that is not moved to the bucket is lost with the management cluster's storage.
    snapshotMoveData: true,
    // Velero restores copied files through their pod, and HyperShift's plugin discards every pod. etcd would be empty.
    defaultVolumesToFsBackup: false,
    ...(platform.disposableLabel && {
      labelSelector: { matchExpressions: [{ key: platform.disposableLabel, operator: "DoesNotExist" }] },
      resourcePolicy: { kind: "configmap", name: policyName(cluster) },
    }),
  };
}

function metadataOf({ cluster, settings }: BackupPlan, name: string): Manifest["metadata"] {
  const labels = {
    "hypershift.openshift.io/hosted-cluster": cluster.name,
    "hypershift.openshift.io/hosted-cluster-namespace": cluster.namespace,
    "velero.io/storage-location": locationOf(settings),
  };
  return { name, namespace: settings.namespace, labels };
}

export function backupManifest(plan: BackupPlan, name: string): Manifest {
  return { ...BACKUP, metadata: metadataOf(plan, name), spec: backupSpec(plan) };
}

export function scheduleManifest(plan: BackupPlan): Manifest {
  return {
    ...SCHEDULE,
    metadata: metadataOf(plan, scheduleName(plan.cluster)),
    spec: {
      schedule: plan.settings.schedule,
      paused: false,
      skipImmediately: false,
      // With owner references, deleting the Schedule would delete its Backups.
      useOwnerReferencesInBackup: false,
      template: backupSpec(plan),
    },
  };
}

/** A label selector does not keep out a volume that a pod brings into the backup. This policy does. */
export function volumePolicyManifest({ cluster, settings, platform }: BackupPlan): Manifest | undefined {
  if (!platform.disposableLabel) return undefined;
  const skip = { conditions: { pvcLabels: { [platform.disposableLabel]: "true" } }, action: { type: "skip" } };
  return {
    ...CONFIG_MAP,
    metadata: { name: policyName(cluster), namespace: settings.namespace },
    data: { "policies.yaml": stringify({ version: "v1", volumePolicies: [skip] }) },
  };
}
