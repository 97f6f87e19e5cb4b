import { KeyTable, outsideSpec, refused, Rows, via } from "../../components/changes/key-table";
import type { PublishedService } from "../../components/hypershift/hosted-cluster-api";
import { deepMerge, type JsonObject, withoutEmpty } from "../../components/input/json";
import type { At, Later } from "../../components/input/paths";
import type { SettingsOf } from "../../components/input/schema";
import type { Architecture } from "../../components/node-pool/settings";
import { clientIdsOf } from "./client-ids";
import type { MachineSettings, machineShape } from "./machine-settings";
import type { NetworkLayout } from "./network-layout";
import { type CloudName, CLOUDS, type cloudShape, DEFAULT_CLOUD } from "./settings";
import type { AzureClusterSpec, AzureKms, AzurePoolSpec, AzurePrivate } from "./spec";
import type { azureClusterShape } from "./stack-settings";

const AZURE = "platform.azure";
const KMS = "secretEncryption.kms.azure";
const IDENTITIES = `${AZURE}.azureAuthenticationConfig.workloadIdentities`;
const MARKETPLACE = `${AZURE}.image.azureMarketplace`;

type ClusterKeys = Partial<SettingsOf<typeof azureClusterShape>> & {
  azure?: SettingsOf<typeof cloudShape>;
  objectNames?: { signingKey?: string };
  overrides?: JsonObject;
};

/** The values for a cluster's spec, after its network and identities have filled in what the keys leave open. */
export interface ResolvedCluster {
  readonly layout: NetworkLayout;
  readonly publicZoneID: Later<string>;
  readonly privateZoneID: Later<string>;
  readonly issuerURL: Later<string>;
  readonly signingSecret: string;
  readonly identities: Later<At<AzureClusterSpec, typeof IDENTITIES>>;
  readonly topology: Later<string>;
  readonly private?: AzurePrivate;
  readonly services: Later<PublishedService[]>;
  readonly kms?: Pick<AzureKms, "activeKey"> & { keyVaultType: Later<string>; clientID?: Later<string> };
}

const cluster = new Rows<AzureClusterSpec, ResolvedCluster>();

/** The URL of the key that a live cluster uses, as `kms.keyID` takes it. */
function keyIdOf({ platform, secretEncryption }: AzureClusterSpec): string | undefined {
  const { activeKey, keyVaultType } = secretEncryption?.kms?.azure ?? {};
  const cloud = CLOUDS[(platform?.azure?.cloud ?? DEFAULT_CLOUD) as CloudName];
  if (!activeKey || !cloud) return undefined;
  const service = keyVaultType === "ManagedHSM" ? "managedhsm" : "vault";
  return `https://${activeKey.keyVaultName}.${service}.${cloud.vault}/keys/${activeKey.keyName}/${activeKey.keyVersion}`;
}

export const AZURE_CLUSTER_KEYS = new KeyTable<ClusterKeys, ResolvedCluster>({
  azure: {
    subscriptionID: cluster.same(`${AZURE}.subscriptionID`, refused({ inStack: true })),
    tenantID: cluster.same(
      `${AZURE}.tenantID`,
      refused({ inStack: true, reason: "its identities belong to that tenant" }),
    ),
    cloud: cluster.converted(`${AZURE}.cloud`, refused({ inStack: true, unset: DEFAULT_CLOUD }), {
      write: (cloud) => (cloud === DEFAULT_CLOUD ? undefined : cloud),
      usual: DEFAULT_CLOUD,
    }),
  },
  location: cluster.same(`${AZURE}.location`, "refused"),
  tags: outsideSpec(),
  publicZoneID: cluster.converted("dns.publicZoneID", "refused", { write: (_, { publicZoneID }) => publicZoneID }),
  network: {
    resourceGroup: cluster.converted(`${AZURE}.resourceGroup`, "refused", {
      write: (_, { layout }) => layout.group.names.resourceGroupName,
    }),
    vnetID: cluster.converted(`${AZURE}.vnetID`, "refused", { write: (_, { layout }) => layout.vnet.id }),
    subnetID: cluster.converted(`${AZURE}.subnetID`, "refused", { write: (_, { layout }) => layout.subnet.id }),
    securityGroupID: cluster.converted(`${AZURE}.securityGroupID`, "refused", {
      write: (_, { layout }) => layout.securityGroup.id,
    }),
    privateZoneID: cluster.converted("dns.privateZoneID", "refused", {
      write: (_, { privateZoneID }) => privateZoneID,
    }),
    // These keys are not in the spec, so checks compare them with the resources in Azure.
    vnetPrefix: outsideSpec("refused"),
    subnetPrefix: outsideSpec("refused"),
    publicIPID: outsideSpec("refused"),
    loadBalancer: outsideSpec("refused, where it would delete the balancer that the stack made or take over another"),
  },
  identity: {
    issuerURL: cluster.converted(
      "issuerURL",
      refused({ reason: "the issuer, and so the name of its storage account, is fixed at creation" }),
      { write: (_, { issuerURL }) => issuerURL },
    ),
    storageAccount: via("identity.issuerURL"),
    signingKey: outsideSpec("refused: a new key would void every token at once"),
    workloadIdentities: [
      cluster.converted(IDENTITIES, "free", {
        write: (_, { identities }) => identities,
        read: (identities, { secretEncryption }) =>
          clientIdsOf(identities, secretEncryption?.kms?.azure?.workloadIdentity?.clientID),
      }),
      outsideSpec("refused, where it would delete the identities that the stack made"),
    ],
    assignRoles: outsideSpec("refused, where it would take away the roles that the stack granted"),
  },
  objectNames: {
    signingKey: cluster.converted(
      "serviceAccountSigningKey.name",
      refused({ reason: "the tokens that are in use were signed with that key" }),
      { write: (_, { signingSecret }) => signingSecret },
    ),
  },
  topology: cluster.converted(
    `${AZURE}.topology`,
    refused({
      unset: "Public",
      reason: "only PublicAndPrivate and Private can take each other's place",
      allows: (live, wanted) => live !== "Public" && wanted !== "Public",
    }),
    { write: (_, { topology }) => topology },
  ),
  privateLink: [
    cluster.converted(
      `${AZURE}.private`,
      refused({
        reason: "it comes and goes with a private topology",
        allows: (live, wanted) => Boolean(live && wanted),
      }),
      { write: (_, resolved) => resolved.private, read: (field) => field?.privateLink },
    ),
    cluster.watched(`${AZURE}.private.privateLink.natSubnetID`, refused({ key: "privateLink.natSubnetID" })),
  ],
  // `adopt` needs the cluster's name to find this domain, so cli.ts reads it.
  externalDnsDomain: cluster.converted(
    "services",
    refused({ reason: "how its services are published, which oauthPublishing decides too, is fixed at creation" }),
    {
      write: (_, { services }) => services,
      read: (services) => services?.find(({ service }) => service === "OAuthServer")?.servicePublishingStrategy.type,
      readInto: "oauthPublishing",
    },
  ),
  oauthPublishing: via("externalDnsDomain"),
  kms: {
    keyID: [
      cluster.converted(
        "secretEncryption.type",
        refused({ key: "kms", reason: "etcd's data is encrypted in the old way" }),
        {
          write: (_, { kms }) => kms && "kms",
          read: false,
        },
      ),
      cluster.converted("secretEncryption.kms", "free", {
        write: (_, { kms }) =>
          kms && {
            provider: "Azure",
            azure: {
              activeKey: kms.activeKey,
              keyVaultType: kms.keyVaultType,
              workloadIdentity: { clientID: kms.clientID },
            },
          },
        read: (_, spec) => keyIdOf(spec),
      }),
      cluster.watched(
        `${KMS}.keyVaultType`,
        refused({ unset: "KeyVault", reason: "a key cannot move between a vault and a Managed HSM" }),
      ),
      cluster.watched(
        `${KMS}.activeKey.keyVaultName`,
        refused({
          reason: "a new key must be in the same vault, where the old one stays readable",
          // The change rule of `secretEncryption.type`, above, covers turning KMS on or off.
          allows: (live, wanted) => !live || !wanted,
        }),
      ),
    ],
    vaultResourceGroup: outsideSpec("refused, where it would take away the cluster's role on its vault"),
  },
  overrides: [
    cluster.overridden(`${AZURE}.private.swift`, "refused"),
    cluster.overridden(`${KMS}.kms`, "refused"),
    cluster.overridden(`${AZURE}.containerRegistry`, "machines"),
  ],
});

interface PoolContext {
  readonly arch: Architecture;
  /** The pool's own subnet, or else its cluster's. */
  readonly subnetID: Later<string>;
}

const pool = new Rows<AzurePoolSpec, PoolContext>();

/** The operator writes the release's image into a pool that names none, so an unset key does not count as a change. */
const IMAGE_CHANGE = { effect: "machines", allows: (_live: unknown, wanted: unknown) => !wanted } as const;

export const AZURE_POOL_KEYS = new KeyTable<SettingsOf<typeof machineShape>, PoolContext>({
  vmSize: pool.converted(`${AZURE}.vmSize`, "machines", {
    write: (size, { arch }) => size ?? (arch === "arm64" ? "Standard_D4ps_v5" : "Standard_D4s_v5"),
  }),
  availabilityZone: pool.same(`${AZURE}.availabilityZone`, "machines"),
  subnetID: pool.converted(`${AZURE}.subnetID`, "refused", { write: (_, { subnetID }) => subnetID }),
  imageID: pool.same(`${AZURE}.image.imageID`, "machines"),
  imageGeneration: pool.same(`${MARKETPLACE}.imageGeneration`, { effect: "machines", unset: "Gen2" }),
  marketplace: {
    publisher: pool.same(`${MARKETPLACE}.publisher`, IMAGE_CHANGE),
    offer: pool.same(`${MARKETPLACE}.offer`, IMAGE_CHANGE),
    sku: pool.same(`${MARKETPLACE}.sku`, IMAGE_CHANGE),
    version: pool.same(`${MARKETPLACE}.version`, IMAGE_CHANGE),
  },
  osDisk: pool.same(`${AZURE}.osDisk`, "machines"),
  encryptionAtHost: pool.same(`${AZURE}.encryptionAtHost`, { effect: "machines", unset: "Enabled" }),
  diagnostics: pool.converted(`${AZURE}.diagnostics`, "machines", {
    write: (given) => ({
      storageAccountType: given?.storageAccountType,
      userManaged: { storageAccountURI: given?.storageAccountURI },
    }),
    read: (live) => ({
      storageAccountType: live?.storageAccountType,
      storageAccountURI: live?.userManaged?.storageAccountURI,
    }),
  }),
});

/** A pool's `spec.platform`. */
export function machineSpec(settings: MachineSettings, subnetID: Later<string>): JsonObject {
  const image = settings.imageID ? { type: "ImageID" } : { type: "AzureMarketplace", azureMarketplace: {} };
  const fixed: AzurePoolSpec = { platform: { type: "Azure", azure: { image } } };
  const ofKeys = withoutEmpty(AZURE_POOL_KEYS.write(settings, { arch: settings.arch, subnetID }));
  return deepMerge(fixed, ofKeys).platform as JsonObject;
}
