import {
  KUBECONFIG_FILE,
  MANAGEMENT_KEYS,
  OPERATOR_FROM_CLI,
  type Starter,
  USE_KUBECONFIG,
} from "../../components/platform/starter";

export const azureStarter: Starter = {
  sdks: ["@pulumi/azure-native", "@pulumi/azuread"],
  files: KUBECONFIG_FILE,
  signIn: [USE_KUBECONFIG, "az login"],
  keys: `\
${MANAGEMENT_KEYS}
${OPERATOR_FROM_CLI}
  hypershift:azure:
    subscriptionID: 00000000-0000-0000-0000-00000000000a # CHANGE: az account show --query id
    tenantID: 00000000-0000-0000-0000-00000000000b # CHANGE: az account show --query tenantId
    location: eastus # CHANGE: the region of the clusters' nodes
    dnsZoneResourceGroup: dns # CHANGE: the resource group that holds the public zone of baseDomain
    # With External DNS, each control plane gets names under this domain:
    # externalDns: { domain: hcp.example.com, parentZone: example.com }
  hypershift:clusters:
    # Each key is the name of a hosted cluster. The run makes its identities, its network and its resource groups.
    web:
      baseDomain: example.com # CHANGE: a public zone in Azure DNS
      release: 4.21.0
      nodePools:
        general:
          replicas: 2
`,
};
