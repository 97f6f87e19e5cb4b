import type { NewerFields } from "../../components/crds/newer-fields";
import type { HostedClusterSpec, LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import type { LivePool, NodePoolSpec } from "../../components/hypershift/node-pool-api";
import type { JsonObject } from "../../components/input/json";
import type { WorkloadName } from "./workloads";

// What Azure adds to the specs of a HostedCluster and a NodePool.

type Identity = { clientID: string };

export type AzurePrivate = {
  type?: string;
  privateLink?: { natSubnetID?: string; additionalAllowedSubscriptions?: string[] };
  swift?: JsonObject;
};

export type AzureKms = {
  activeKey?: { keyVaultName: string; keyName: string; keyVersion: string };
  keyVaultType?: string;
  workloadIdentity?: Partial<Identity>;
  kms?: JsonObject;
};

export type AzureClusterSpec = HostedClusterSpec & {
  platform?: {
    azure?: {
      subscriptionID?: string;
      tenantID?: string;
      cloud?: string;
      location?: string;
      resourceGroup?: string;
      vnetID?: string;
      subnetID?: string;
      securityGroupID?: string;
      topology?: string;
      containerRegistry?: JsonObject;
      private?: AzurePrivate;
      azureAuthenticationConfig?: {
        azureAuthenticationConfigType?: string;
        workloadIdentities?: { [Name in WorkloadName]?: Identity };
      };
    };
  };
  secretEncryption?: { kms?: { azure?: AzureKms } };
};

export type AzurePoolSpec = NodePoolSpec & {
  platform?: {
    azure?: {
      vmSize?: string;
      availabilityZone?: string;
      subnetID?: string;
      image?: {
        type?: string;
        imageID?: string;
        azureMarketplace?: {
          publisher?: string;
          offer?: string;
          sku?: string;
          version?: string;
          imageGeneration?: string;
        };
      };
      osDisk?: { sizeGiB?: number; diskStorageAccountType?: string; persistence?: string; encryptionSetID?: string };
      encryptionAtHost?: string;
      diagnostics?: { storageAccountType?: string; userManaged?: { storageAccountURI?: string } };
    };
  };
};

export type LiveAzureCluster = LiveCluster<AzureClusterSpec>;

export type LiveAzurePool = LivePool<AzurePoolSpec>;

const IDENTITIES = "platform.azure.azureAuthenticationConfig.workloadIdentities";

export const AZURE_NEWER_FIELDS: NewerFields = {
  released: [
    `${IDENTITIES}.controlPlaneOperator`,
    `${IDENTITIES}.network`,
    "platform.azure.containerRegistry",
    "platform.azure.image.azureMarketplace.imageGeneration",
    "platform.azure.private",
    "platform.azure.topology",
    "secretEncryption.kms.azure.keyVaultAccess",
    "secretEncryption.kms.azure.workloadIdentity",
  ],
};

export function hasPrivateTopology({ platform }: AzureClusterSpec): boolean {
  return (platform?.azure?.topology || "Public") !== "Public";
}
