import type { HostedClusterSpec, LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import type { LivePool, NodePoolSpec } from "../../components/hypershift/node-pool-api";

// What KubeVirt adds to the specs of a HostedCluster and a NodePool.

export type KubeVirtClusterSpec = HostedClusterSpec & {
  platform?: {
    kubevirt?: {
      baseDomainPassthrough?: boolean;
      generateID?: string;
      credentials?: { infraKubeConfigSecret?: { name: string; key: string }; infraNamespace?: string };
      storageDriver?: {
        type?: string;
        manual?: {
          storageClassMapping?: { infraStorageClassName: string; guestStorageClassName: string; group?: string }[];
          volumeSnapshotClassMapping?: {
            infraVolumeSnapshotClassName: string;
            guestVolumeSnapshotClassName: string;
            group?: string;
          }[];
        };
      };
    };
  };
};

export type KubeVirtPoolSpec = NodePoolSpec & {
  platform?: {
    kubevirt?: {
      compute?: { cores?: number; memory?: string; qosClass?: string };
      rootVolume?: {
        type?: string;
        persistent?: { size?: string; storageClass?: string; accessModes?: string[]; volumeMode?: string };
        cacheStrategy?: { type?: string };
        diskImage?: { containerDiskImage?: string };
      };
      networkInterfaceMultiqueue?: string;
      additionalNetworks?: { name: string }[];
      attachDefaultNetwork?: boolean;
      nodeSelector?: Record<string, string>;
      hostDevices?: { deviceName: string; count?: number }[];
    };
  };
};

export type LiveKubeVirtCluster = LiveCluster<KubeVirtClusterSpec>;

export type LiveKubeVirtPool = LivePool<KubeVirtPoolSpec>;

/** On a cluster it turns the operator's version checks off. On a pool it allows a release that has no KubeVirt image. */
export const UNSUPPORTED_VARIANTS = "hypershift.openshift.io/allow-unsupported-kubevirt-rhcos-variants";
