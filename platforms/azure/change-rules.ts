import { type ChangeRule, refused, refusedOverride } from "../../components/changes/rule";
import { DEFAULT_CLOUD } from "./settings";

const AZURE = "platform.azure";
const KMS = "secretEncryption.kms.azure";

export const AZURE_CLUSTER_RULES: readonly ChangeRule[] = [
  refused("azure.subscriptionID", `${AZURE}.subscriptionID`, { inStack: true }),
  refused("azure.tenantID", `${AZURE}.tenantID`, { inStack: true, reason: "its identities belong to that tenant" }),
  refused("azure.cloud", `${AZURE}.cloud`, { inStack: true, unset: DEFAULT_CLOUD }),
  refused("location", `${AZURE}.location`),
  refused("publicZoneID", "dns.publicZoneID"),
  refused("network.resourceGroup", `${AZURE}.resourceGroup`),
  refused("network.vnetID", `${AZURE}.vnetID`),
  refused("network.subnetID", `${AZURE}.subnetID`),
  refused("network.securityGroupID", `${AZURE}.securityGroupID`),
  refused("network.privateZoneID", "dns.privateZoneID"),
  refused("identity.issuerURL", "issuerURL", {
    otherKeys: ["identity.storageAccount"],
    reason: "the issuer, and so the name of its storage account, is fixed at creation",
  }),
  refused("objectNames.signingKey", "serviceAccountSigningKey.name", {
    reason: "the tokens that are in use were signed with that key",
  }),
  refused("topology", `${AZURE}.topology`, {
    unset: "Public",
    reason: "only PublicAndPrivate and Private can take each other's place",
    allows: (live, wanted) => live !== "Public" && wanted !== "Public",
  }),
  refused("privateLink", `${AZURE}.private`, {
    reason: "it comes and goes with a private topology",
    allows: (live, wanted) => Boolean(live && wanted),
  }),
  refusedOverride(`${AZURE}.private.swift`),
  refusedOverride(`${KMS}.kms`),
  refused("privateLink.natSubnetID", `${AZURE}.private.privateLink.natSubnetID`),
  refused("externalDnsDomain", "services", {
    otherKeys: ["oauthPublishing"],
    reason: "how its services are published, which oauthPublishing decides too, is fixed at creation",
  }),
  refused("kms", "secretEncryption.type", { reason: "etcd's data is encrypted in the old way" }),
  refused("kms.keyID", `${KMS}.keyVaultType`, {
    unset: "KeyVault",
    reason: "a key cannot move between a vault and a Managed HSM",
  }),
  refused("kms.keyID", `${KMS}.activeKey.keyVaultName`, {
    reason: "a new key must be in the same vault, where the old one stays readable",
    // Turning KMS on or off is refused as that.
    allows: (live, wanted) => !live || !wanted,
  }),
];

/** These are compared with what is in Azure, and not with a spec. */
export const AZURE_RESOURCE_CHANGES = {
  "network.vnetPrefix": "refused",
  "network.subnetPrefix": "refused",
  "network.publicIPID": "refused",
  "network.loadBalancer": "refused, where it would delete the balancer that the stack made or take over another",
  "identity.signingKey": "refused: a new key would void every token at once",
  "identity.workloadIdentities": "refused, where it would delete the identities that the stack made",
  "identity.assignRoles": "refused, where it would take away the roles that the stack granted",
  "kms.vaultResourceGroup": "refused, where it would take away the cluster's role on its vault",
};

const machines = (key: string, path = key, more: Partial<ChangeRule> = {}): ChangeRule => ({
  key,
  path: `${AZURE}.${path}`,
  effect: "machines",
  ...more,
});

export const AZURE_POOL_RULES: readonly ChangeRule[] = [
  refused("subnetID", `${AZURE}.subnetID`),
  machines("vmSize"),
  machines("availabilityZone"),
  machines("imageID", "image.imageID"),
  machines("imageGeneration", "image.azureMarketplace.imageGeneration", { unset: "Gen2" }),
  // The operator writes the release's image into a pool that names none.
  ...["publisher", "offer", "sku", "version"].map((part) =>
    machines(`marketplace.${part}`, `image.azureMarketplace.${part}`, { allows: (_live, wanted) => !wanted }),
  ),
  machines("osDisk"),
  machines("encryptionAtHost", undefined, { unset: "Enabled" }),
  machines("diagnostics"),
];
