/** A resource group on which a role is granted: the cluster's main one, or that of its VNet, NSG or zones. */
export type RoleScope = "main" | "nsg" | "vnet" | "public-zone" | "private-zone";

/** A part of a hosted cluster that signs in to Azure. */
export interface Workload {
  /** The identity is `<cluster>-<suffix>-<infra id>`. */
  readonly suffix: string;
  readonly namespace: string;
  /** The service account that each federated credential trusts, by the credential's name. */
  readonly accounts: Readonly<Record<string, string>>;
  readonly role: string;
  readonly scopes: readonly RoleScope[];
}

const CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c";

export const READER = "acdd72a7-3385-48ef-bd42-f606fba81ae7";

export const DNS_ZONE_CONTRIBUTOR = "befefa01-2a29-4197-83a8-272ff33ce314";

function csiDriver(kind: "disk" | "file"): Omit<Workload, "role" | "scopes"> {
  return {
    suffix: kind,
    namespace: "openshift-cluster-csi-drivers",
    accounts: {
      [`${kind}-fed-id-node`]: `azure-${kind}-csi-driver-node-sa`,
      [`${kind}-fed-id-operator`]: `azure-${kind}-csi-driver-operator`,
      [`${kind}-fed-id-controller`]: `azure-${kind}-csi-driver-controller-sa`,
    },
  };
}

/** The workloads, by their field in `workloadIdentities`. They get Azure's built-in roles for OpenShift operators. */
export const WORKLOADS = {
  disk: { ...csiDriver("disk"), role: "5b7237c5-45e1-49d6-bc18-a1f62f400748", scopes: ["main"] },
  file: { ...csiDriver("file"), role: "0d7aedc0-15fd-4a67-a412-efad370c947e", scopes: ["main", "nsg", "vnet"] },
  imageRegistry: {
    suffix: "image-registry",
    namespace: "openshift-image-registry",
    accounts: {
      "image-registry-fed-id-registry": "registry",
      "image-registry-fed-id-operator": "cluster-image-registry-operator",
    },
    role: "8b32b316-c2f5-4ddf-b05b-83dacd2d08b5",
    scopes: ["main"],
  },
  ingress: {
    suffix: "ingress",
    namespace: "openshift-ingress-operator",
    accounts: { "ingress-fed-id": "ingress-operator" },
    role: "0336e1d3-7a87-462b-b6db-342b63f7802c",
    scopes: ["main", "vnet", "public-zone", "private-zone"],
  },
  cloudProvider: {
    suffix: "cloud-provider",
    namespace: "kube-system",
    accounts: { "cloud-provider-fed-id": "azure-cloud-provider" },
    role: "a1f96423-95ce-4224-ab27-4e3dc72facd4",
    scopes: ["main", "nsg", "vnet"],
  },
  nodePoolManagement: {
    suffix: "node-pool-mgmt",
    namespace: "kube-system",
    accounts: { "node-pool-mgmt-fed-id": "capi-provider" },
    role: CONTRIBUTOR,
    scopes: ["main", "vnet"],
  },
  network: {
    suffix: "network",
    namespace: "openshift-cloud-network-config-controller",
    accounts: { "network-fed-id": "cloud-network-config-controller" },
    role: "be7a6435-15ae-4171-8f30-4a343eff9e8f",
    scopes: ["main", "vnet"],
  },
  controlPlaneOperator: {
    suffix: "control-plane-operator",
    namespace: "kube-system",
    accounts: { "cpo-fed-id": "control-plane-operator" },
    role: CONTRIBUTOR,
    scopes: ["main", "nsg", "vnet"],
  },
} as const satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof WORKLOADS;

/** The KMS provider. Its role, Key Vault Crypto User, is granted on the vault and not on a resource group. */
export const KMS_WORKLOAD: Workload = {
  suffix: "kms",
  namespace: "kube-system",
  accounts: { "kms-fed-id": "kms-provider" },
  role: "12338af0-0e69-4776-bea7-57ae8d297424",
  scopes: [],
};

/** Azure refuses a second assignment of a role on one scope, so groups that coincide count once. */
export function distinctScopes(
  { scopes }: Workload,
  groups: Readonly<Record<RoleScope, string>>,
): [role: string, id: string][] {
  const ids = scopes.map((scope) => groups[scope].toLowerCase());
  return scopes
    .filter((scope, index) => ids.indexOf(groups[scope].toLowerCase()) === index)
    .map((scope) => [scope, groups[scope]]);
}
