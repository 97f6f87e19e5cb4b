import { type Field, textField, UUID } from "../../components/input/fields";
import { Invalid, show } from "../../components/input/invalid";

// An Azure Resource Manager (ARM) id is made of names alone. Ids are therefore computed as plain text and not taken
// from outputs, so that the checks and the first preview know them.

const GROUP = "resourceGroups/{resourceGroupName}";
const NETWORK = `${GROUP}/providers/Microsoft.Network`;
const ACCOUNT = `${GROUP}/providers/Microsoft.Storage/storageAccounts/{accountName}`;
const CONTAINER = `${ACCOUNT}/blobServices/default/containers/{containerName}`;
const IDENTITY = `${GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/{resourceName}`;

/** Each kind's id below its subscription. The kinds and the names in braces are the provider's own. */
export const ID_PATTERNS = {
  "resources:ResourceGroup": GROUP,
  "storage:StorageAccount": ACCOUNT,
  "storage:BlobContainer": CONTAINER,
  "storage:Blob": `${CONTAINER}/blobs/{blobName}`,
  "managedidentity:UserAssignedIdentity": IDENTITY,
  "managedidentity:FederatedIdentityCredential": `${IDENTITY}/federatedIdentityCredentials/{federatedIdentityCredentialResourceName}`,
  "network:NetworkSecurityGroup": `${NETWORK}/networkSecurityGroups/{networkSecurityGroupName}`,
  "network:VirtualNetwork": `${NETWORK}/virtualNetworks/{virtualNetworkName}`,
  "network:Subnet": `${NETWORK}/virtualNetworks/{virtualNetworkName}/subnets/{subnetName}`,
  "network:PublicIPAddress": `${NETWORK}/publicIPAddresses/{publicIpAddressName}`,
  "network:LoadBalancer": `${NETWORK}/loadBalancers/{loadBalancerName}`,
  "privatedns:PrivateZone": `${NETWORK}/privateDnsZones/{privateZoneName}`,
  "privatedns:VirtualNetworkLink": `${NETWORK}/privateDnsZones/{privateZoneName}/virtualNetworkLinks/{virtualNetworkLinkName}`,
  "dns:Zone": `${NETWORK}/dnszones/{zoneName}`,
  "dns:RecordSet": `${NETWORK}/dnszones/{zoneName}/{recordType}/{relativeRecordSetName}`,
  "keyvault:Vault": `${GROUP}/providers/Microsoft.KeyVault/vaults/{vaultName}`,
  "compute:DiskEncryptionSet": `${GROUP}/providers/Microsoft.Compute/diskEncryptionSets/{diskEncryptionSetName}`,
} as const;

export type ArmKind = keyof typeof ID_PATTERNS;

type Placeholders<P extends string> = P extends `${string}{${infer Name}}${infer Rest}`
  ? Name | Placeholders<Rest>
  : never;

export type NamesOf<K extends ArmKind> = Readonly<Record<Placeholders<(typeof ID_PATTERNS)[K]>, string>>;

/** Where a resource is, or would be. */
export interface ArmRef<Names = object> {
  readonly kind: string;
  readonly id: string;
  /** The arguments that name it, for its constructor and its lookup alike. */
  readonly names: Names;
}

export type ArmRefOf<K extends ArmKind> = ArmRef<NamesOf<K>>;

const PLACEHOLDER = /\{(\w+)\}/g;

export function armRefOf<K extends ArmKind>(subscriptionID: string, kind: K, names: NamesOf<K>): ArmRefOf<K> {
  const path = ID_PATTERNS[kind].replace(PLACEHOLDER, (_, key: keyof NamesOf<K>) => names[key]);
  return { kind, names, id: `/subscriptions/${subscriptionID}/${path}` };
}

/** Azure ignores letter case in ids. For these kinds HyperShift's API does not, so the fixed parts are normalized. */
const CASED_KINDS: readonly ArmKind[] = ["network:Subnet", "compute:DiskEncryptionSet"];

export function parseId<K extends ArmKind>(kind: K, id: string): ArmRefOf<K> {
  const pattern = ID_PATTERNS[kind].replace(PLACEHOLDER, "(?<$1>[^/\\s]+)");
  const found = new RegExp(`^/subscriptions/(?<subscription>[^/]+)/${pattern}/?$`, "i").exec(id.trim());
  const { subscription = "", ...names } = found?.groups ?? {};
  if (!UUID.test(subscription)) {
    const form = ID_PATTERNS[kind].replace(PLACEHOLDER, "<name>");
    throw new Invalid(`${show(id)} is not an id of the form /subscriptions/<id>/${form}.`);
  }
  const place = armRefOf(subscription, kind, names as NamesOf<K>);
  return CASED_KINDS.includes(kind) ? place : { ...place, id: id.trim().replace(/\/$/, "") };
}

export function idField(kind: ArmKind): Field<string> {
  return textField((input) => parseId(kind, input).id);
}

export function sameId(first: string | undefined, second: string | undefined): boolean {
  return first?.toLowerCase() === second?.toLowerCase();
}

export function subscriptionOf(id: string): string {
  return id.split("/")[2] ?? "";
}

/** The id of the resource group that holds a resource. */
export function groupIdOf(id: string): string {
  return id.split("/").slice(0, 5).join("/");
}

/** A record's name relative to its zone, or `@` for the zone's own name. */
export function relativeName(name: string, zone: string): string {
  return name === zone ? "@" : name.slice(0, -zone.length - 1);
}
