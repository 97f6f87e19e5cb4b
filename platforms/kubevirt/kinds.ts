import type { Kind, KubeObject } from "../../components/kubernetes/objects";

// What the checks read in the cluster that runs the VMs.

export const KUBEVIRT: Kind = { apiVersion: "kubevirt.io/v1", kind: "KubeVirt" };
export const CDI: Kind = { apiVersion: "cdi.kubevirt.io/v1beta1", kind: "CDI" };
export const STORAGE_PROFILE: Kind = { apiVersion: CDI.apiVersion, kind: "StorageProfile" };
export const STORAGE_CLASS: Kind = { apiVersion: "storage.k8s.io/v1", kind: "StorageClass" };
export const SNAPSHOT_CLASS: Kind = { apiVersion: "snapshot.storage.k8s.io/v1", kind: "VolumeSnapshotClass" };
export const NETWORK_ATTACHMENT: Kind = { apiVersion: "k8s.cni.cncf.io/v1", kind: "NetworkAttachmentDefinition" };
export const INGRESS_CONTROLLER: Kind = { apiVersion: "operator.openshift.io/v1", kind: "IngressController" };
export const NETWORK: Kind = { apiVersion: "config.openshift.io/v1", kind: "Network" };
export const NODE: Kind = { apiVersion: "v1", kind: "Node" };

export type KubeVirtInstallation = KubeObject<
  {
    configuration?: {
      permittedHostDevices?: Partial<Record<"pciHostDevices" | "mediatedDevices" | "usb", { resourceName: string }[]>>;
      developerConfiguration?: { cpuAllocationRatio?: number; memoryOvercommit?: number };
    };
  },
  { phase?: string; observedKubeVirtVersion?: string; defaultArchitecture?: string }
>;

export type CdiInstallation = KubeObject<unknown, { observedVersion?: string }>;

export type StorageProfile = KubeObject<
  unknown,
  { claimPropertySets?: { accessModes?: string[]; volumeMode?: string }[] }
>;

export type IngressController = KubeObject<{ routeAdmission?: { wildcardPolicy?: string } }>;

export type NetworkConfig = KubeObject<unknown, { clusterNetwork?: { cidr: string }[]; serviceNetwork?: string[] }>;

export type InfraNode = KubeObject<
  { unschedulable?: boolean; taints?: { key: string; effect: string }[] },
  { allocatable?: Record<string, string> }
>;
