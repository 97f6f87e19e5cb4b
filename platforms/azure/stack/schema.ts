import { endpointsIn } from "../../../components/hosted-cluster/endpoint-concerns";
import type { PlatformSchema } from "../../../components/platform/platform";
import { AZURE_POOL_LIMITS, machineShape, validateMachine } from "../machine-settings";
import { servicesOf, validatePublishing } from "../publishing";
import { AZURE_CLUSTER_KEYS, AZURE_POOL_KEYS } from "../spec-keys";
import { azureClusterShape, type AzureConfig, azureStackShape } from "../stack-settings";
import { azureConcerns } from "./concerns";
import { validateAzureCluster, validateAzureStack } from "./validations";

export const azureSchema: PlatformSchema<AzureConfig> = {
  stack: { shape: azureStackShape, validations: [validateAzureStack] },
  cluster: {
    shape: azureClusterShape,
    validations: [validatePublishing, validateAzureCluster],
    keys: AZURE_CLUSTER_KEYS,
  },
  pool: { shape: machineShape, validations: [validateMachine], keys: AZURE_POOL_KEYS, limits: AZURE_POOL_LIMITS },
  usualOperatorSource: "cli",
  // The cluster's own ingress operator publishes `*.apps`, and External DNS the control plane's names.
  publishesDns: false,
  concerns: azureConcerns,
  footprint: (name, cluster, { azure }) => ({
    endpoints: endpointsIn(servicesOf(name, cluster, azure.externalDns?.domain), () => "externalDnsDomain"),
  }),
};
