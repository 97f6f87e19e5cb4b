import type { z } from "zod";
import { certificates, privateKey, secretLine } from "../input/credentials";
import { anyMap, boolean, matching, normalizeUrl, oneOf, secretField, text, textField, url } from "../input/fields";
import { Invalid, show } from "../input/invalid";
import { field, fileFor, listOf, optional, required, section, withDefault } from "../input/schema";

// The settings of how a cluster reaches the outside, and how people reach it.

/** OpenShift takes one text with commas between the entries. */
const noProxy: z.ZodType<string, string | readonly string[]> = field({ type: ["string", "array"] }, (input) => {
  const entries: unknown[] = Array.isArray(input) ? input : [input];
  if (entries.length === 0) throw new Invalid("is an empty list. Give an entry, or leave the key out.");
  const parsed = entries.map((entry) => {
    const { data, error } = text.safeParse(entry);
    if (error) throw new Invalid(error.issues[0]?.message);
    return data;
  });
  return parsed.join(",");
});

export const proxySchema = section({
  httpProxy: optional(secretField(normalizeUrl), "The proxy for HTTP. Its URL starts with http://."),
  httpProxyFile: fileFor("httpProxy"),
  httpsProxy: optional(secretField(normalizeUrl), "The proxy for HTTPS."),
  httpsProxyFile: fileFor("httpsProxy"),
  noProxy: optional(
    noProxy,
    "Hosts, domains such as `.example.com` and networks to reach directly: a list, or text with commas and no spaces.",
  ),
  trustedCA: optional(certificates, "The CA certificates of a proxy that inspects TLS."),
  trustedCAFile: fileFor("trustedCA"),
});

export const apiCertificateSchema = section({
  names: optional(listOf(text), "The DNS names for which it is served, in place of those that it holds."),
  certificate: required(certificates, "The certificate and its chain, in PEM form."),
  certificateFile: fileFor("certificate"),
  privateKey: required(privateKey, "Its key, in PEM form."),
  privateKeyFile: fileFor("privateKey"),
});

/** OpenShift shows this name on the sign-in page, and puts it into the callback URL and before each identity's name. */
export const identityProviderName = textField((name) => {
  if (/^\.{0,2}$|[/%:]/.test(name)) {
    throw new Invalid(`${show(name)} is not a name for an identity provider. Use any text without /, % or a colon.`);
  }
  return name;
});

const oauthClient = {
  clientID: required(text, "The id under which the cluster is registered there."),
  clientSecret: required(secretLine, "The secret of that registration."),
  clientSecretFile: fileFor("clientSecret"),
};

const trust = {
  ca: optional(certificates, "The CA certificates of its server, in PEM form."),
  caFile: fileFor("ca"),
};

/** OpenShift's `type` for each kind of identity provider, by the kind's key. */
export const IDENTITY_PROVIDER_TYPES = {
  htpasswd: "HTPasswd",
  openID: "OpenID",
  github: "GitHub",
  ldap: "LDAP",
} as const;

export const identityProviderSchema = section(
  {
    mappingMethod: withDefault(oneOf(["claim", "lookup", "add"]), "claim", "How its identities become users."),
    htpasswd: optional(
      section({
        fileData: required(
          secretField((users) => users.replaceAll("\r\n", "\n")),
          "The lines that `htpasswd -B` writes.",
        ),
        fileDataFile: fileFor("fileData"),
      }),
      "Users and password hashes.",
    ),
    openID: optional(
      section({
        issuer: required(url, "The issuer's URL."),
        ...oauthClient,
        claims: withDefault(
          anyMap,
          { preferredUsername: ["preferred_username"], name: ["name"], email: ["email"] },
          "Which claims give `preferredUsername`, `name`, `email` and `groups`.",
        ),
        extraScopes: optional(listOf(text), "Scopes to ask for besides `openid`."),
        ...trust,
      }),
      "An OpenID Connect provider.",
    ),
    github: optional(
      section({
        ...oauthClient,
        organizations: optional(listOf(text), "Organizations whose members may sign in."),
        teams: optional(listOf(text), "Teams whose members may sign in, each as `organization/team`."),
        hostname: optional(text, "The host of a GitHub Enterprise server."),
        ...trust,
      }),
      "GitHub.",
    ),
    ldap: optional(
      section({
        url: required(
          matching(/^ldaps?:\/\/.+/, "an LDAP URL such as ldaps://host/ou=users,dc=example,dc=com?uid"),
          "The server and the search.",
        ),
        bindDN: optional(text, "The DN as which to search."),
        bindPassword: optional(secretLine, "Its password."),
        bindPasswordFile: fileFor("bindPassword"),
        insecure: withDefault(boolean, false, "Whether to do without TLS."),
        attributes: withDefault(
          anyMap,
          { id: ["dn"], preferredUsername: ["uid"], name: ["cn"], email: ["mail"] },
          "Which attributes give `id`, `preferredUsername`, `name` and `email`.",
        ),
        ...trust,
      }),
      "An LDAP directory.",
    ),
  },
  (provider, validator) => {
    const kinds = Object.keys(IDENTITY_PROVIDER_TYPES);
    const count = kinds.filter((kind) => kind in provider || !validator.valid(kind)).length;
    if (count !== 1) validator.refuse("", `has ${count} of ${kinds.join(", ")}. Give exactly one.`);
  },
);
