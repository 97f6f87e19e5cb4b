import { existsSync } from "node:fs";
import { parseYaml, readText, resolvePath } from "../../components/input/files";
import { Invalid } from "../../components/input/invalid";
import {
  deepMerge,
  isPlainObject,
  type JsonObject,
  mapValues,
  setAt,
  valueAt,
  withoutEmpty,
} from "../../components/input/json";
import type { PlatformConversion } from "../../components/platform/cli";
import { type Draft, flag, type FlagTable } from "../../components/platform/flags";
import { clientIdsOf, entry } from "./client-ids";
import { armRefOf } from "./ids";

const DEFAULT_LOCATION = "eastus";

function readMap(file: string): JsonObject {
  const parsed = parseYaml(readText(file), file);
  if (!isPlainObject(parsed)) throw new Invalid(`${file} is not a JSON or YAML map. Give the file that the CLI read.`);
  return parsed;
}

/** Reads a file that `create infra` or `create iam` writes. It is missing if those commands have never been run. */
function readOutputOf(command: string, file: string): JsonObject {
  if (existsSync(resolvePath(file))) return readMap(file);
  throw new Invalid(
    `${resolvePath(file)} does not exist. Give the output of \`${command}\`, or remove the flag to have the stack make all that.`,
  );
}

function add(draft: Draft, keys: JsonObject): void {
  Object.assign(draft.cluster, deepMerge(draft.cluster, withoutEmpty(keys)));
}

function refuseManagedService(): never {
  throw new Invalid(
    "is for the managed service, ARO HCP. A stack runs self-managed clusters, with workload identities.",
  );
}

/** Takes only the subscription's and the tenant's ids. The client secret stays in its file. */
function readCredentials(file: string, draft: Draft): void {
  try {
    const credentials = readMap(file);
    draft.stack.azure = {
      subscriptionID: entry(credentials, "subscriptionId"),
      tenantID: entry(credentials, "tenantId"),
    };
    draft.note("--azure-creds gives only the subscription and the tenant. Pulumi signs in as whoever runs it.");
  } catch (error) {
    if (!(error instanceof Invalid)) throw error;
    draft.note(`--azure-creds: ${error.message} Or fill in azure.subscriptionID and azure.tenantID.`);
  }
}

/** Reads the output of `create infra azure`. As in the CLI, that file wins over the flags. */
function readInfrastructure(file: string, draft: Draft): void {
  if (!file) return;
  const infra = readOutputOf("create infra azure", file);
  const at = (key: string): unknown => entry(infra, key);
  if (at("controlPlaneMIs") && !at("workloadIdentities")) refuseManagedService();
  add(draft, {
    baseDomain: at("baseDomain"),
    infraID: at("infraID"),
    location: at("region"),
    publicZoneID: at("publicZoneID"),
    network: {
      resourceGroup: at("resourceGroupName"),
      ...Object.fromEntries(["vnetID", "subnetID", "securityGroupID", "privateZoneID"].map((key) => [key, at(key)])),
      loadBalancer: "existing",
    },
    identity: { workloadIdentities: clientIdsOf(at("workloadIdentities"), at("kmsClientID")) },
  });
  if (at("bootImageID") && !draft.flags.get("marketplace-publisher")) draft.pool.imageID = at("bootImageID");
  draft.note(`what ${file} names is supplied: the stack uses it, and never changes or deletes it.`);
}

/** Flags that the CLI reads only when it makes the infrastructure itself. */
function unlessInfraJson(table: FlagTable): FlagTable {
  return mapValues(table, (own) => ({
    ...own,
    apply(value, draft, name) {
      if (!draft.flags.get("infra-json")) own.apply(value, draft, name);
      else if (name !== "location" || value !== draft.cluster.location)
        draft.note(`--${name} is left out: with --infra-json the CLI does nothing with it.`);
    },
  }));
}

/** Flags that `create cluster` accepts and does not read. */
function onlyForNodePool(table: FlagTable): FlagTable {
  return mapValues(table, (own) => ({
    ...own,
    apply(value, draft, name) {
      if (draft.creates === "nodepool") own.apply(value, draft, name);
      else draft.note(`--${name} is left out: \`create cluster\` accepts it, but does nothing with it.`);
    },
  }));
}

const assignsRoles = flag.boolean("cluster.identity.assignRoles");

const clusterFlags: FlagTable = {
  "azure-creds": flag.custom("text", readCredentials),
  "infra-json": flag.custom("text", readInfrastructure),
  ...unlessInfraJson({
    location: flag.text("cluster.location"),
    "dns-zone-rg-name": flag.custom("text", (resourceGroupName, { stack, cluster }) => {
      const [subscription, zoneName] = [valueAt(stack, "azure.subscriptionID"), cluster.baseDomain];
      if (typeof subscription !== "string" || typeof zoneName !== "string")
        setAt(stack, "azure.dnsZoneResourceGroup", resourceGroupName);
      else cluster.publicZoneID = armRefOf(subscription, "dns:Zone", { resourceGroupName, zoneName }).id;
    }),
    "resource-group-name": flag.text("cluster.network.resourceGroup"),
    "resource-group-tags": { ...flag.map("cluster.tags"), short: "t" },
    "vnet-id": flag.text("cluster.network.vnetID"),
    "subnet-id": flag.text("cluster.network.subnetID"),
    "network-security-group-id": flag.text("cluster.network.securityGroupID"),
    "workload-identities-file": flag.custom("text", (file, draft) => {
      if (!file) return;
      const identities = readOutputOf("create iam azure", file);
      const workloadIdentities = clientIdsOf(identities, entry(identities, "kmsClientID"));
      add(draft, { identity: { workloadIdentities, assignRoles: false } });
    }),
    "assign-service-principal-roles": assignsRoles,
    "auto-assign-roles": assignsRoles,
  }),
  "oidc-issuer-url": flag.text("cluster.identity.issuerURL"),
  "sa-token-issuer-private-key-path": flag.text("cluster.identity.signingKeyFile"),
  "external-dns-domain": flag.text("cluster.externalDnsDomain"),
  "oauth-publishing-strategy": flag.text("cluster.oauthPublishing"),
  "endpoint-access": flag.text("cluster.topology"),
  "endpoint-access-private-nat-subnet-id": flag.text("cluster.privateLink.natSubnetID"),
  "endpoint-access-private-additional-allowed-subscriptions": flag.list(
    "cluster.privateLink.additionalAllowedSubscriptions",
  ),
  "encryption-key-id": flag.text("cluster.kms.keyID"),
  // `splitByZone` reads this flag, once all other flags have been applied to the pool.
  "availability-zones": flag.custom("list", () => undefined),
  "assign-custom-hcp-roles": flag.ignored("boolean", "a stack grants Azure's built-in roles"),
  "kms-credentials-secret-name": flag.ignored("text", "only the managed service reads it"),
  "managed-identities-file": flag.custom("text", refuseManagedService),
  "data-plane-identities-file": flag.custom("text", refuseManagedService),
};

const poolFlags: FlagTable = {
  "instance-type": flag.text("pool.vmSize"),
  ...onlyForNodePool({
    "availability-zone": flag.text("pool.availabilityZone"),
    "nodepool-subnet-id": flag.text("pool.subnetID"),
  }),
  "marketplace-publisher": flag.text("pool.marketplace.publisher"),
  "marketplace-offer": flag.text("pool.marketplace.offer"),
  "marketplace-sku": flag.text("pool.marketplace.sku"),
  "marketplace-version": flag.text("pool.marketplace.version"),
  "image-generation": flag.text("pool.imageGeneration", (generation, { pool, note }) =>
    pool.imageID ? note("--image-generation is left out: the image of --infra-json has its own.") : generation,
  ),
  "root-disk-size": flag.integer("pool.osDisk.sizeGiB"),
  "disk-storage-account-type": flag.text("pool.osDisk.diskStorageAccountType"),
  "enable-ephemeral-disk": flag.boolean("pool.osDisk.persistence", () => "Ephemeral"),
  "disk-encryption-set-id": flag.text("pool.osDisk.encryptionSetID"),
  "encryption-at-host": flag.text("pool.encryptionAtHost"),
  "diagnostics-storage-account-type": flag.text("pool.diagnostics.storageAccountType"),
  "diagnostics-storage-account-uri": flag.text("pool.diagnostics.storageAccountURI"),
};

/** The CLI makes one pool for each zone, and each gets the full number of replicas. */
function splitByZone({ flags, name, pool, pools }: Draft): void {
  const zones = (flags.get("availability-zones") ?? []) as string[];
  if (zones.length === 0 || !pools.delete(name)) return;
  for (const zone of zones) pools.set(`${name}-${zone}`, { ...structuredClone(pool), availabilityZone: zone });
}

export const convertAzure: PlatformConversion = {
  clusterFlags,
  poolFlags,
  finish(draft) {
    const { creates, cluster, name, note } = draft;
    if (creates === "nodepool") return;
    cluster.location ??= DEFAULT_LOCATION;
    if (valueAt(cluster, "identity.signingKeyFile"))
      setAt(cluster, "objectNames.signingKey", `${name}sa-token-issuer-key`);
    const isPublic = (cluster.topology ?? "Public") === "Public";
    if (isPublic && cluster.privateLink) {
      delete cluster.privateLink;
      for (const unused of [...draft.flags.keys()].filter((given) => given.startsWith("endpoint-access-private")))
        note(`--${unused} is left out: with public access the CLI does nothing with it.`);
    } else if (!isPublic && !cluster.privateLink) {
      note("the cluster's own subscription is listed as allowed, since the API refuses the CLI's empty privateLink.");
    }
    splitByZone(draft);
  },
};
