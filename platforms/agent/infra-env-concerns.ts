import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { proxyConcerns } from "../../components/hosted-cluster/proxy-concerns";
import { type Concern, isBelow, refusedIfNew } from "../../components/input/concerns";
import { show } from "../../components/input/invalid";
import { deepMerge, isPlainObject } from "../../components/input/json";
import { repeatsIn } from "../../components/input/lists";
import type { InfraEnvSettings } from "./infra-env-manifest";
import { duplicateConcerns } from "./static-networks";

// Concerns about values that a HostedCluster accepts, but that the assisted service refuses in an InfraEnv.

type Settings = Omit<InfraEnvSettings, "arch">;

const KEY_TYPE = /^(ssh-(rsa|ed25519|dss)|ecdsa-sha2-nistp(256|384|521))\s/;
const DNS_NAME = /^\w[\w-]{0,62}(\.\w[\w-]{0,62})*\.?$/;
const LONGEST_NTP_NAME = 63;

/** An Output is skipped, and so is a secret that the `check` command cannot read. */
function sshKeyProblem(keys: unknown): string | undefined {
  const lines = typeof keys === "string" ? keys.trim().split("\n") : [];
  const type = lines.find((line) => /^(ssh|ecdsa|sk)-/.test(line) && !KEY_TYPE.test(line))?.split(/\s/)[0];
  return (
    type &&
    `has a key of the type ${type}, which the assisted service refuses. Use an ssh-ed25519, ssh-rsa or ecdsa key, or give the discovery image its own in \`overrides.sshAuthorizedKey\` of \`discovery\`.`
  );
}

function proxyUrlProblem(url: unknown): string | undefined {
  if (typeof url !== "string" || !/^https?:/i.test(url) || url.startsWith("http:")) return undefined;
  return "does not start with http://, and the assisted service reaches a proxy in no other way, also for HTTPS. Give the proxy's http:// URL.";
}

function isNoProxyEntry(entry: string): boolean {
  const bare = entry.replace(/^\./, "");
  const [address = "", bits] = bare.split("/");
  return bits === undefined ? isIP(bare) > 0 || DNS_NAME.test(bare) : isIP(address) > 0 && ipaddr.isValidCIDR(bare);
}

/** The assisted service does not validate a list that has a `*` in it. */
function noProxyProblem(noProxy: string | undefined): string | undefined {
  const entries = !noProxy || noProxy.includes("*") ? [] : noProxy.split(",");
  const repeated = entries[repeatsIn(entries).indexOf(true)];
  const invalid = entries.find((entry) => !isNoProxyEntry(entry));
  if (invalid !== undefined)
    return `has the entry ${show(invalid)}, which the assisted service refuses. List names, addresses and networks with no port or scheme, and only a comma between two.`;
  return repeated && `has ${show(repeated)} twice, which the assisted service refuses. Remove one.`;
}

function ntpProblem(sources: readonly string[] = []): string | undefined {
  const name = sources.find(({ length }) => length > LONGEST_NTP_NAME);
  return name && `${show(name)} is longer than the assisted service allows. Give the server's address.`;
}

function bundleProblem(bundle: string | undefined): string | undefined {
  if (!bundle || bundle.trimEnd().endsWith("-----END CERTIFICATE-----")) return undefined;
  return "has text after its last certificate, which the assisted service refuses. Remove that text.";
}

/** Where OpenShift refuses the value too, the cluster's own concern is reused, so that the user sees it only once. */
function serviceProxyConcerns({ proxy = {}, overrides }: Settings): Concern[] {
  if (overrides?.proxy === null) return [];
  const changes = isPlainObject(overrides?.proxy) ? overrides.proxy : {};
  const { httpProxy, httpsProxy, noProxy } = deepMerge(proxy, changes);
  const common = proxyConcerns(proxy, changes, "overrides.proxy");
  const problems = {
    httpProxy: proxyUrlProblem(httpProxy),
    httpsProxy: proxyUrlProblem(httpsProxy),
    noProxy: noProxyProblem(typeof noProxy === "string" ? noProxy : undefined),
  };
  return Object.entries(problems).flatMap(([field, problem]) => {
    if (!problem) return [];
    const key = `${field in changes ? "overrides." : ""}proxy.${field}`;
    return common.find((concern) => concern.key === key) ?? refusedIfNew(key, problem);
  });
}

/**
 * The concerns' keys are InfraEnv arguments. A field that `overrides` replaces is skipped: the service never sees it.
 */
export function infraEnvConcerns(settings: Settings): Concern[] {
  const { proxy, overrides = {}, staticHosts = {} } = settings;
  const lastBundle = proxy?.trustedCA ? "proxy.trustedCA" : "additionalTrustBundle";
  const found: [key: string, field: string, problem: string | undefined][] = [
    ["sshKey", "sshAuthorizedKey", sshKeyProblem(settings.sshKey)],
    ["additionalNTPSources", "additionalNTPSources", ntpProblem(settings.additionalNTPSources)],
    [lastBundle, "additionalTrustBundle", bundleProblem(proxy?.trustedCA ?? settings.additionalTrustBundle)],
  ];
  const hosts = Object.entries(staticHosts).map(([name, host]) => ({ ...host, name, key: `staticHosts.${name}` }));
  return [
    ...found.flatMap(([key, field, problem]) => (problem && !(field in overrides) ? refusedIfNew(key, problem) : [])),
    ...serviceProxyConcerns(settings),
    ...duplicateConcerns(hosts),
  ];
}

/** Prefixes each concern's key with `parent`, unless `keys` gives its argument another key. */
export function placed(
  concerns: readonly Concern[],
  parent: string,
  keys: Readonly<Record<string, string>>,
): Concern[] {
  return concerns.map((concern) => {
    const [argument = "", key = `${parent}.`] = Object.entries(keys).find(([name]) => isBelow(name, concern)) ?? [];
    return { ...concern, key: key + concern.key.slice(argument.length) };
  });
}
