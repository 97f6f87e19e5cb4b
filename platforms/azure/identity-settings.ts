import type { z } from "zod";
import { tidyText } from "../../components/input/credentials";
import { boolean, matching, secretField, textField, uuid } from "../../components/input/fields";
import { Invalid, show } from "../../components/input/invalid";
import { mapValues } from "../../components/input/json";
import { fileFor, optional, required, type Validator, section, UNREADABLE_SECRET } from "../../components/input/schema";
import { asSigningKey, NOT_A_SIGNING_KEY } from "./oidc";
import { CLOUDS, groupName } from "./settings";
import { type WorkloadName, WORKLOADS } from "./workloads";

const clientIds = mapValues(WORKLOADS, ({ suffix }) =>
  required(uuid, `The client id of the ${suffix} identity.`),
) as Record<WorkloadName, typeof uuid>;

export const identityShape = {
  issuerURL: optional(
    matching(/^https:\/\/[^\s@]+$/, "an issuer's URL. Write one that starts with https://"),
    "An OIDC issuer that is published already. It needs its `signingKey`.",
  ),
  signingKey: optional(
    secretField((text) => asSigningKey(tidyText(text)) ?? tidyText(text)),
    "The RSA key that signs service account tokens, in PEM form. One is generated unless set.",
  ),
  signingKeyFile: fileFor("signingKey"),
  storageAccount: optional(
    matching(/^[a-z0-9]{3,24}$/, "a storage account's name. Use 3 to 24 lower-case letters and digits"),
    "The name of the new issuer's storage account, unique in all of Azure. It is derived from the infra id unless set.",
  ),
  workloadIdentities: optional(
    section({
      ...clientIds,
      controlPlaneOperator: optional(
        uuid,
        "The client id of the control-plane-operator identity. Private access needs it.",
      ),
      kms: optional(uuid, "The client id of the kms identity. `kms` needs it."),
    }),
    "Identities that exist, and trust `issuerURL` already.",
  ),
  assignRoles: optional(
    boolean,
    "Whether the stack grants the identities their roles. It does, unless both they and the resource group are supplied.",
  ),
};

export type IdentitySettings = z.output<z.ZodObject<typeof identityShape>>;

export function validateIdentity(settings: IdentitySettings, validator: Validator): void {
  const { issuerURL, signingKey, storageAccount, workloadIdentities } = settings;
  if (issuerURL && storageAccount)
    validator.refuse("storageAccount", "has no effect with issuerURL. Remove one of the two.");
  if (workloadIdentities && !issuerURL)
    validator.refuse("issuerURL", "is required with workloadIdentities. Give the issuer that they trust.");
  // A supplied issuer's signing key is only passed on, so `render` may use a placeholder. A preview checks the key.
  const isRead = !issuerURL && typeof signingKey === "string" && signingKey !== UNREADABLE_SECRET;
  if (isRead && validator.valid("signingKey") && !asSigningKey(signingKey))
    validator.refuse("signingKey", NOT_A_SIGNING_KEY);
}

export const identitySchema = section(identityShape, validateIdentity);

export function assignsRoles({ assignRoles, workloadIdentities }: IdentitySettings, groupIsSupplied: boolean): boolean {
  return assignRoles ?? !(workloadIdentities && groupIsSupplied);
}

export interface VaultKey {
  readonly keyVaultType: "KeyVault" | "ManagedHSM";
  readonly activeKey: { readonly keyVaultName: string; readonly keyName: string; readonly keyVersion: string };
  /** What follows `vault.` or `managedhsm.` in its host name. */
  readonly suffix: string;
}

export function parseKeyId(keyID: string): VaultKey {
  const [, keyVaultName = "", service = "", suffix = "", keyName = "", keyVersion = ""] =
    /^https:\/\/([a-z0-9-]{3,24})\.(vault|managedhsm)\.([a-z.]+)\/keys\/([a-z0-9-]+)\/([a-z0-9]+)\/?$/i.exec(keyID) ??
    [];
  if (!Object.values(CLOUDS).some(({ vault }) => vault === suffix.toLowerCase())) {
    throw new Invalid(
      `${show(keyID)} is not a key with its version. Write https://<vault>.vault.azure.net/keys/<name>/<version>.`,
    );
  }
  const keyVaultType = service.toLowerCase() === "vault" ? "KeyVault" : "ManagedHSM";
  return { keyVaultType, activeKey: { keyVaultName, keyName, keyVersion }, suffix: suffix.toLowerCase() };
}

export const kmsSchema = section({
  keyID: required(
    textField((input) => parseKeyId(input.trim()) && input.trim()),
    "The URL of a key in a Key Vault or a Managed HSM, with its version. A new version rotates the key.",
  ),
  vaultResourceGroup: optional(
    groupName,
    "The Key Vault's resource group, for the role assignment. Without it, you grant the kms identity its access.",
  ),
});
