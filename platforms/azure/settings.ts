import type { Input } from "@pulumi/pulumi";
import type { z } from "zod";
import { isInZone, outsideZone } from "../../components/dns/provider";
import * as fields from "../../components/input/fields";
import { parseYaml } from "../../components/input/files";
import { Invalid, show } from "../../components/input/invalid";
import { isPlainObject } from "../../components/input/json";
import {
  fileFor,
  mapOf,
  optional,
  required,
  type Validator,
  section,
  withDefault,
} from "../../components/input/schema";

const { domain, imageReference, integer, matching, oneOf, secretField, textField, uuid } = fields;

/** What differs between Azure's clouds. */
export const CLOUDS = {
  AzurePublicCloud: { environment: "public", storage: "core.windows.net", vault: "azure.net" },
  AzureUSGovernmentCloud: {
    environment: "usgovernment",
    storage: "core.usgovcloudapi.net",
    vault: "usgovcloudapi.net",
  },
  AzureChinaCloud: { environment: "china", storage: "core.chinacloudapi.cn", vault: "azure.cn" },
} as const;

// This type is not in sdk.ts, because that file's types compile only where the Azure SDKs are installed.
export type ProviderPackage = "azure-native" | "azuread";

export type CloudName = keyof typeof CLOUDS;

export const DEFAULT_CLOUD = "AzurePublicCloud";

/** The tag that holds the mark: which stack made a resource, and under which name. A tag's name can hold no slash. */
export const MARK_TAG = "pulumi_hypershift";

export const groupName = matching(
  /^[-\w().]{1,89}[-\w()]$/,
  "a resource group's name. Use 2 to 90 letters, digits and - _ ( ) . with no dot at the end",
);

/** A region. It also accepts the form that Azure's portal shows, such as `East US` for `eastus`. */
export const region = textField((input) => {
  const name = input.replace(/\s/g, "").toLowerCase();
  if (!/^[a-z][a-z0-9]+$/.test(name)) throw new Invalid(`${show(input)} is not a region. Write one such as eastus.`);
  return name;
});

export const tags = mapOf(
  matching(
    new RegExp(`^(?!${MARK_TAG}$)[^<>%&\\\\?/]{1,512}$`, "i"),
    `a tag's name. Use none of < > % & \\ ? / and leave ${MARK_TAG} to the stack`,
  ),
  fields.scalarText.refine((value) => value.length <= 256, "is over 256 characters. Shorten it."),
);

export const cloudShape = {
  subscriptionID: required(uuid, "The subscription in which everything is made."),
  tenantID: required(uuid, "Its Entra tenant."),
  cloud: withDefault(oneOf(Object.keys(CLOUDS) as CloudName[]), DEFAULT_CLOUD, "Which of Azure's clouds it is in."),
};

export const cloudSchema = section(cloudShape);

/** A field for the text of a credentials file, in JSON or YAML. No error message shows any of that text. */
function credentialsWith(...keys: string[]): fields.Field<Input<string>> {
  return secretField((text) => {
    const parsed = parseYaml(text, "it");
    const missing = keys.filter((key) => !isPlainObject(parsed) || typeof parsed[key] !== "string" || !parsed[key]);
    if (missing.length > 0) throw new Invalid(`lacks ${missing.join(", ")}. Give JSON with ${keys.join(", ")}.`);
    return JSON.stringify(parsed);
  });
}

const operatorCredentials = credentialsWith("subscriptionId", "tenantId", "clientId", "clientSecret");

const day = textField((input) => {
  const time = Date.parse(input);
  if (!/^\d{4}-\d\d-\d\d$/.test(input) || Number.isNaN(time) || !new Date(time).toISOString().startsWith(input))
    throw new Invalid(`${show(input)} is not a date. Write one such as 2030-01-31.`);
  return input;
});

export const externalDnsShape = {
  domain: required(domain, "The domain of the control planes' names, such as `api-<cluster>.<domain>`."),
  zone: optional(domain, "The public zone that holds the domain, where that is not a zone itself. It must exist."),
  parentZone: optional(domain, "Makes the domain a new zone, delegated from this one, which must exist."),
  resourceGroup: optional(groupName, "The resource group of those zones, in place of `azure.dnsZoneResourceGroup`."),
  principalName: optional(
    matching(/^[^'<>%\n]{1,120}$/, "a principal's name. Use at most 120 characters, and none of ' < > %"),
    "The name of the application and its principal. It is `hypershift-external-dns-<project>.<stack>` unless set.",
  ),
  passwordVersion: optional(integer(1, 1e9), "Raise it to rotate the principal's password. It is 1 unless set."),
  passwordExpires: optional(
    day,
    "The day on which the password ends. Changing it rotates the password. Unless set, each lasts two years.",
  ),
  credentials: optional(
    credentialsWith("tenantId", "subscriptionId", "resourceGroup"),
    "The text of an existing `azure_mgmt.json`. With it, no principal or role assignment is made.",
  ),
  credentialsFile: fileFor("credentials"),
  txtOwnerID: optional(
    matching(/^[-\w.]{1,63}$/, "an owner id. Use at most 63 letters, digits and - _ ."),
    "What marks the records as this External DNS's own. It is `<project>.<stack>` unless set.",
  ),
  image: optional(imageReference, "External DNS's image, in place of the one that the operator's release names."),
};

export type ExternalDnsSettings = z.output<z.ZodObject<typeof externalDnsShape>>;

export function validateExternalDns(settings: ExternalDnsSettings, validator: Validator): void {
  const { domain: own, zone, parentZone, credentials } = settings;
  for (const key of ["principalName", "passwordVersion", "passwordExpires"] as const) {
    if (credentials && settings[key] !== undefined)
      validator.refuse(key, "has no effect with `credentials`, since no principal is made. Remove one of the two.");
  }
  if (!validator.valid("domain", "zone", "parentZone")) return;
  if (zone && parentZone) validator.refuse("zone", "is set together with parentZone. Keep one of the two.");
  else if (zone && !isInZone(own, zone)) validator.refuse("zone", outsideZone(own, zone));
  else if (parentZone && (own === parentZone || !isInZone(own, parentZone))) {
    validator.refuse("parentZone", `${own} is not below ${parentZone}. Use a domain such as hcp.${parentZone}.`);
  }
}

export const privateLinkOperatorSchema = section(
  {
    resourceGroup: required(groupName, "The resource group of the management cluster's own load balancers."),
    credentials: optional(
      operatorCredentials,
      "JSON with `subscriptionId`, `tenantId`, `clientId` and `clientSecret` of a principal that may manage that group's network.",
    ),
    credentialsFile: fileFor("credentials"),
    managedIdentityClientID: optional(uuid, "Instead: a managed identity that trusts the operator's service account."),
  },
  ({ credentials, managedIdentityClientID }, validator) => {
    if (validator.valid("credentials", "managedIdentityClientID") && !credentials === !managedIdentityClientID)
      validator.refuse("", "needs exactly one of credentials and managedIdentityClientID. Set one.");
  },
);

export const scaleFromZeroSchema = section({
  credentials: required(
    operatorCredentials,
    "JSON with `subscriptionId`, `tenantId`, `clientId` and `clientSecret` of a principal that may read VM sizes.",
  ),
  credentialsFile: fileFor("credentials"),
});

/** Where a zone of the `azure` DNS provider is. */
export const dnsAccountSchema = section({
  ...cloudShape,
  resourceGroup: required(groupName, "The resource group that holds the zone."),
});
