import { isIP } from "node:net";
import { unescape } from "node:querystring";
import { clusterField, clusterList } from "../hypershift/hosted-cluster-api";
import { below, type Concern, refusedIfNew } from "../input/concerns";
import { show } from "../input/invalid";
import { isPlainObject, type JsonObject, valueAt } from "../input/json";
import { listAt, repeatsIn } from "../input/lists";
import { identityProviderName } from "./access-settings";
import type { ClusterSettings } from "./settings";

// These are OpenShift's own admission rules for an OAuth configuration. HyperShift applies none of them but still
// removes kubeadmin, so an identity provider that breaks one may let nobody in, or everybody.

const PROVIDERS = "configuration.oauth.identityProviders";

/** One of OpenShift's rules: whether it is broken, the key relative to the provider's kind, and the message. */
type Rule = readonly [broken: unknown, key: string, message: string];

/** Whether a password or CA is set. A key holds the value itself, while `overrides` name the object that holds it. */
function isGiven(value: unknown): boolean {
  return Boolean(isPlainObject(value) ? value.name : value);
}

function textsAt(provider: JsonObject, key: string): string[] {
  return listAt(provider, key).map(String);
}

function overTls(provider: JsonObject, key: string): Rule {
  return [!/^https:\/\/[^/]/i.test(String(provider[key])), key, "must be a URL that starts with https://."];
}

function github(provider: JsonObject, admitsAnyone: boolean): Rule[] {
  const organizations = textsAt(provider, "organizations");
  const teams = textsAt(provider, "teams");
  const hostname = String(provider.hostname ?? "");
  const isHost = isIP(hostname) || /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/.test(hostname);
  return [
    [
      admitsAnyone && !hostname && organizations.length + teams.length === 0,
      "",
      "lets anyone with a GitHub account sign in. Give organizations, teams or a hostname, or set `mappingMethod: lookup`.",
    ],
    [organizations.length > 0 && teams.length > 0, "teams", "is set together with organizations. Keep one of the two."],
    ...organizations.map((name): Rule => [
      !/^[^/]+$/.test(name),
      "organizations",
      `${show(name)} is not an organization's name. A team goes under teams.`,
    ]),
    ...teams.map((name): Rule => [
      !/^[^/]+\/[^/]+$/.test(name),
      "teams",
      `${show(name)} is not a team. Write organization/team.`,
    ]),
    [/(^|\.)github\.com$/.test(hostname), "hostname", "is only for a GitHub Enterprise server. Remove it."],
    [
      hostname && !isHost,
      "hostname",
      `${show(hostname)} is not a host. Write it in lower case, with no scheme or port.`,
    ],
    [
      isGiven(provider.ca) && !hostname,
      "ca",
      "is only for a GitHub Enterprise server. Give its hostname, or remove this.",
    ],
  ];
}

function openID(provider: JsonObject): Rule[] {
  const issuer = String(provider.issuer);
  return [
    overTls(provider, "issuer"),
    [issuer.endsWith("/"), "issuer", "ends in a slash. Remove it."],
    [/[?#]./.test(issuer), "issuer", "has a query or a fragment. Give the issuer's URL alone."],
    ...textsAt(provider, "extraScopes").map((scope): Rule => [
      /[^!#-[\]-~]/.test(scope),
      "extraScopes",
      `${show(scope)} is not one scope. List each by itself, with no space, quote or backslash.`,
    ]),
  ];
}

function ldap(provider: JsonObject): Rule[] {
  const url = String(provider.url);
  const [, , scope = "", filter = "", extensions = "", ...more] = url.split("?").map((part) => unescape(part));
  const insecure = provider.insecure === true;
  const isBalanced = filter.split("(").length === filter.split(")").length;
  return [
    [!/^ldaps?:\/\//i.test(url), "url", "must start with ldap:// or ldaps://."],
    [!["", "sub", "one", "base"].includes(scope), "url", `has the scope ${show(scope)}. Use sub, one or base.`],
    [
      filter && !(/^\(.*\)$/.test(filter) && isBalanced),
      "url",
      "has a filter that is not in matching parentheses. Write one such as (objectClass=person).",
    ],
    [more.length > 0 || /(^|,)!/.test(extensions), "url", "has more than ?attribute?scope?filter. Remove the rest."],
    [insecure && /^ldaps:/i.test(url), "insecure", "cannot be true with an ldaps:// URL. Remove it, or use ldap://."],
    [insecure && isGiven(provider.ca), "insecure", "cannot be true together with ca. Keep one of the two."],
    [provider.bindDN && !isGiven(provider.bindPassword), "bindDN", "needs bindPassword. Give both, or neither."],
    [!provider.bindDN && isGiven(provider.bindPassword), "bindPassword", "needs bindDN. Give both, or neither."],
    [
      listAt(provider, "attributes.id").length === 0,
      "attributes",
      "needs a list of attributes as id, such as `id: [dn]`.",
    ],
  ];
}

/** `gitlab` and `google` have no keys of their own, and can be set only through `overrides`. */
const RULES: Record<string, (provider: JsonObject, admitsAnyone: boolean) => Rule[]> = {
  github,
  openID,
  ldap,
  gitlab: (provider) => [overTls(provider, "url")],
  google: (provider, admitsAnyone) => [
    [
      admitsAnyone && !provider.hostedDomain,
      "",
      "lets anyone with a Google account sign in. Give hostedDomain, or set `mappingMethod: lookup`.",
    ],
  ],
};

function providerConcerns(entry: unknown): Concern[] {
  // With `lookup`, only users that an administrator has made can sign in.
  const admitsAnyone = valueAt(entry, "mappingMethod") !== "lookup";
  return Object.entries(RULES).flatMap(([kind, rulesOf]) => {
    const provider = valueAt(entry, kind);
    const broken = isPlainObject(provider) ? rulesOf(provider, admitsAnyone).filter(([isBroken]) => isBroken) : [];
    return below(
      kind,
      broken.map(([, key, message]) => refusedIfNew(key, message)),
    );
  });
}

export function identityConcerns({
  identityProviders = {},
  overrides,
}: Pick<ClusterSettings, "identityProviders" | "overrides">): Concern[] {
  if ((["configuration", "configuration.oauth"] as const).some((path) => clusterField(overrides, path) === null))
    return [];
  if (clusterField(overrides, PROVIDERS) === undefined) {
    return Object.entries(identityProviders).flatMap(([name, entry]) =>
      below(`identityProviders.${name}`, providerConcerns(entry)),
    );
  }
  const entries = clusterList(overrides, PROVIDERS);
  const names = entries.map((entry) => valueAt(entry, "name"));
  const repeats = repeatsIn(names);
  return entries.flatMap((entry, index) => {
    const nameProblem =
      identityProviderName.safeParse(names[index]).error?.issues[0]?.message ??
      (repeats[index] && "is that of an earlier provider. Give each its own.");
    const nameConcerns = nameProblem ? [refusedIfNew("name", nameProblem)] : [];
    return below(`overrides.${PROVIDERS}.${index}`, [...nameConcerns, ...providerConcerns(entry)]);
  });
}
