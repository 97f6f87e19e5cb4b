// The spec fields that `NEWEST_OPERATOR` has and that some released operator lacks, although it has the parent field.
// Each platform lists its own. A test compares both lists with the released operators' CRDs.

export interface NewerFields {
  readonly released?: readonly string[];
  readonly techPreview?: readonly string[];
}

export const NEWEST_OPERATOR = "v0.1.81";

const OIDC = "configuration.authentication.oidcProviders";
const NETWORK_OPERATOR = "operatorConfiguration.clusterNetworkOperator";

export const NEWER_FIELDS = [
  "autoNode",
  "capabilities.enabled",
  `${OIDC}.claimMappings.extra`,
  `${OIDC}.claimMappings.uid`,
  "monitoring",
  "networking.allocateNodeCIDRs",
  "operatorConfiguration",
  NETWORK_OPERATOR,
  `${NETWORK_OPERATOR}.ovnKubernetesConfig.ipv6`,
  `${NETWORK_OPERATOR}.ovnKubernetesConfig.mtu`,
  `${NETWORK_OPERATOR}.ovnKubernetesConfig.v4InternalSubnet`,
  `${NETWORK_OPERATOR}.ovnKubernetesConfig.v6InternalSubnet`,
  "operatorConfiguration.ingressOperator",
];

/** Even `NEWEST_OPERATOR` has these fields only when it is installed with its tech-preview features. */
export const TECH_PREVIEW_FIELDS = [
  `${OIDC}.claimMappings.groups.expression`,
  `${OIDC}.claimMappings.username.expression`,
  `${OIDC}.claimValidationRules.cel`,
  `${OIDC}.issuer.discoveryURL`,
  `${OIDC}.userValidationRules`,
  "etcd.managed.backup",
  "etcd.managed.scheduling",
  "etcd.managed.shards",
  "etcd.unmanaged.shards",
  "operatorConfiguration.clusterVersionOperator",
  "osImageStream",
];
