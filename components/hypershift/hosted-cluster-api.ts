import { type JsonObject, valueAt } from "../input/json";
import { listAt } from "../input/lists";
import type { Path } from "../input/paths";
import type { KubeObject } from "../kubernetes/objects";
import type { Authentication } from "./authentication-api";

// The fields of a HostedCluster that this package reads or writes. Each platform adds its own to the spec. The types
// are aliases, not interfaces, so that they count as plain JSON. tests/upstream compares them with the operator's CRDs.

/** A Secret or ConfigMap in the same namespace. */
export type Reference = { name: string };

export type ReleaseReference = { image: string };

type Strings = Record<string, string>;

export type PublishingStrategy = {
  type: string;
  nodePort?: { address?: string; port?: number };
  loadBalancer?: { hostname?: string };
  route?: { hostname?: string };
};

export type PublishedService = { service: string; servicePublishingStrategy: PublishingStrategy };

type Networking = {
  networkType?: string;
  clusterNetwork?: { cidr: string; hostPrefix?: number }[];
  serviceNetwork?: { cidr: string }[];
  machineNetwork?: { cidr: string }[];
  allocateNodeCIDRs?: string;
  apiServer?: { advertiseAddress?: string; port?: number };
};

type OvnSubnets = { internalJoinSubnet?: string; internalTransitSwitchSubnet?: string };

type NetworkOperator = {
  disableMultiNetwork?: boolean;
  ovnKubernetesConfig?: {
    mtu?: number;
    ipv4?: OvnSubnets;
    ipv6?: OvnSubnets;
    v4InternalSubnet?: string;
    v6InternalSubnet?: string;
  };
};

type Etcd = {
  managementType?: string;
  managed?: {
    storage?: {
      type?: string;
      persistentVolume?: { size?: string; storageClassName?: string };
      restoreSnapshotURL?: string[];
    };
    shards?: JsonObject[];
  };
  unmanaged?: { shards?: JsonObject[] };
};

export type Configuration = {
  apiServer?: {
    servingCerts?: { namedCertificates?: { names?: string[]; servingCertificate: Reference }[] };
    audit?: { profile?: string; customRules?: { group: string; profile: string }[] };
    tlsAdherence?: string;
    tlsSecurityProfile?: JsonObject;
  };
  authentication?: Authentication;
  featureGate?: { featureSet?: string };
  image?: JsonObject;
  ingress?: { domain?: string; appsDomain?: string };
  network?: { serviceNodePortRange?: string };
  oauth?: { identityProviders?: JsonObject[] };
  operatorhub?: { disableAllDefaultSources?: boolean };
  proxy?: { httpProxy?: string; httpsProxy?: string; noProxy?: string; trustedCA?: Reference };
};

type Autoscaling = {
  maxNodesTotal?: number;
  maxPodGracePeriod?: number;
  maxNodeProvisionTime?: string;
  podPriorityThreshold?: number;
  scaling?: string;
  scaleDown?: {
    delayAfterAddSeconds?: number;
    delayAfterDeleteSeconds?: number;
    delayAfterFailureSeconds?: number;
    unneededDurationSeconds?: number;
    utilizationThresholdPercent?: number;
  };
};

export type HostedClusterSpec = {
  channel?: string;
  autoscaling?: Autoscaling;
  release?: ReleaseReference;
  controlPlaneRelease?: ReleaseReference;
  infraID?: string;
  clusterID?: string;
  issuerURL?: string;
  platform?: { type?: string };
  dns?: { baseDomain?: string; baseDomainPrefix?: string; publicZoneID?: string; privateZoneID?: string };
  networking?: Networking;
  operatorConfiguration?: { clusterNetworkOperator?: NetworkOperator };
  etcd?: Etcd;
  services?: PublishedService[];
  pullSecret?: Reference;
  sshKey?: Reference;
  additionalTrustBundle?: Reference;
  serviceAccountSigningKey?: Reference;
  secretEncryption?: { type?: string; aescbc?: { activeKey?: Reference }; kms?: { provider?: string } };
  controllerAvailabilityPolicy?: string;
  infrastructureAvailabilityPolicy?: string;
  fips?: boolean;
  capabilities?: { enabled?: string[]; disabled?: string[] };
  nodeSelector?: Strings;
  tolerations?: { key?: string; operator?: string; value?: string; effect?: string; tolerationSeconds?: number }[];
  labels?: Strings;
  olmCatalogPlacement?: string;
  imageContentSources?: { source: string; mirrors?: string[] }[];
  kubeAPIServerDNSName?: string;
  pausedUntil?: string;
  configuration?: Configuration;
};

export type HistoryEntry = { state: "Completed" | "Partial"; image: string; version?: string; startedTime?: string };

type VersionStatus = { desired?: { image?: string; version?: string }; history?: readonly HistoryEntry[] };

export type HostedClusterStatus = {
  version?: VersionStatus;
  controlPlaneVersion?: VersionStatus;
  kubeconfig?: Reference;
  customKubeconfig?: Reference;
  kubeadminPassword?: Reference;
  controlPlaneEndpoint?: { host: string; port: number };
};

export type LiveCluster<Spec = HostedClusterSpec> = KubeObject<Spec, HostedClusterStatus>;

/** Reads a field of a value that is shaped like a spec but not validated, such as a cluster's `overrides`. */
export const clusterField: (spec: unknown, path: Path<HostedClusterSpec>) => unknown = valueAt;

/** Like `clusterField`, for a list. Any other value at that path counts as an empty list. */
export const clusterList: (spec: unknown, path: Path<HostedClusterSpec>) => unknown[] = listAt;
