import type { OidcClient, OidcProvider } from "../hypershift/authentication-api";
import { clusterField } from "../hypershift/hosted-cluster-api";
import { type JsonObject, withoutEmpty } from "../input/json";
import { audiencesOf, type ExternalOidc } from "./oidc-settings";
import type { Attachment } from "./platform";

// Converts between the key `externalOIDC` and the spec's one OIDC provider.

/** The console operator looks for both clients under its own namespace. */
const CLIENT_NAMESPACE = "openshift-console";

/** The names of the issuer's CA and of the console's Secret. */
export interface OidcReferences {
  readonly oidcCA?: string;
  readonly oidcClientSecret?: string;
}

export function oidcReferences(
  { externalOIDC, suppliedObjects = [] }: { externalOIDC?: ExternalOidc; suppliedObjects?: readonly string[] },
  refer: (attachment: Attachment) => string,
): OidcReferences {
  if (!externalOIDC) return {};
  const { ca, console } = externalOIDC;
  const { clientSecret } = console ?? {};
  const hasCa = ca !== undefined || suppliedObjects.includes("oidcCA");
  return {
    oidcCA: hasCa
      ? refer({ role: "oidcCA", suffix: "oidc-ca", kind: "ConfigMap", data: ca ? { "ca-bundle.crt": ca } : undefined })
      : undefined,
    oidcClientSecret:
      console &&
      refer({
        role: "oidcClientSecret",
        suffix: "oidc-console",
        kind: "Secret",
        data: clientSecret ? { clientSecret } : undefined,
      }),
  };
}

export function oidcProvider(oidc: ExternalOidc, { oidcCA, oidcClientSecret }: OidcReferences): OidcProvider {
  const { usernameClaim, usernamePrefix, groupsClaim, groupsPrefix, requiredClaims = {} } = oidc;
  // Older CRDs require `clientSecret` of a public client too, and the operator takes an empty name for none.
  const client = (componentName: "cli" | "console", secretName = ""): OidcClient[] => {
    const given = oidc[componentName];
    if (!given) return [];
    const { clientID, extraScopes } = given;
    const clientSecret = { name: secretName };
    return [{ componentName, componentNamespace: CLIENT_NAMESPACE, clientID, clientSecret, extraScopes }];
  };
  const prefix =
    usernamePrefix === "none"
      ? { prefixPolicy: "NoPrefix" }
      : usernamePrefix && { prefixPolicy: "Prefix", prefix: { prefixString: usernamePrefix } };
  return {
    name: oidc.name,
    issuer: {
      issuerURL: oidc.issuerURL,
      audiences: audiencesOf(oidc),
      issuerCertificateAuthority: oidcCA ? { name: oidcCA } : undefined,
    },
    claimMappings: {
      username: { claim: usernameClaim, ...prefix },
      groups: groupsClaim ? { claim: groupsClaim, prefix: groupsPrefix } : undefined,
    },
    claimValidationRules: Object.entries(requiredClaims)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([claim, requiredValue]) => ({ type: "RequiredClaim", requiredClaim: { claim, requiredValue } })),
    oidcClients: [...client("cli"), ...client("console", oidcClientSecret)],
  };
}

function usesOidc(spec: unknown): boolean {
  return clusterField(spec, "configuration.authentication.type") === "OIDC";
}

function clientOf({ oidcClients = [] }: OidcProvider, name: string): OidcClient | undefined {
  return oidcClients.find((one) => one.componentName === name && one.componentNamespace === CLIENT_NAMESPACE);
}

/** The key `externalOIDC` of a live cluster. Its CA and its secret stay in their objects. */
export function readOidc([provider]: OidcProvider[] = [], spec: unknown): JsonObject | undefined {
  if (!provider || !usesOidc(spec)) return undefined;
  const { username, groups } = provider.claimMappings ?? {};
  const client = (name: string): JsonObject | undefined => {
    const found = clientOf(provider, name);
    return found && { clientID: found.clientID, extraScopes: found.extraScopes };
  };
  const claims = (provider.claimValidationRules ?? []).flatMap(({ requiredClaim }) => requiredClaim ?? []);
  return withoutEmpty({
    name: provider.name,
    issuerURL: provider.issuer.issuerURL,
    audiences: provider.issuer.audiences,
    usernameClaim: username?.claim,
    usernamePrefix: username?.prefixPolicy === "NoPrefix" ? "none" : username?.prefix?.prefixString,
    groupsClaim: groups?.claim || undefined,
    groupsPrefix: groups?.prefix || undefined,
    requiredClaims: Object.fromEntries(claims.map(({ claim, requiredValue }) => [claim, requiredValue])),
    console: client("console"),
    cli: client("cli"),
  });
}

export function readOidcReferences([provider]: OidcProvider[] = [], spec: unknown): OidcReferences {
  if (!provider || !usesOidc(spec)) return {};
  return {
    oidcCA: provider.issuer.issuerCertificateAuthority?.name || undefined,
    oidcClientSecret: clientOf(provider, "console")?.clientSecret?.name || undefined,
  };
}

/**
 * Any OAuth configuration makes the operator remove kubeadmin. Under OIDC it keeps a password that it made earlier,
 * but there is no OAuth server that would take it.
 */
export function hasKubeadmin(spec: unknown): boolean {
  return clusterField(spec, "configuration.oauth") === undefined && !usesOidc(spec);
}
