import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { type Concern, refusedIfNew } from "../input/concerns";
import { readable } from "../input/fields";
import { show } from "../input/invalid";
import { deepMerge, isPlainObject, type JsonObject } from "../input/json";

// These rules come from the cluster network operator's `ValidateProxyConfig`. Breaking one degrades the cluster.

const DOMAIN = /^\.?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\.?$/;

function noProxyProblem(entry: string): string | undefined {
  const isNetwork = isIP(entry.split("/")[0] ?? "") && ipaddr.isValidCIDR(entry);
  if (DOMAIN.test(entry) || isIP(entry) || isNetwork) return undefined;
  if (entry === "") return "has an empty entry. Remove the spare comma.";
  const fix = entry.includes("*")
    ? "Write .example.com for all names below a domain, or a network such as 10.0.0.0/8. A * works only as the whole value"
    : "Write each in lower case, with no scheme, port or path";
  return `has ${show(entry)}, which is not a domain, an address or a network. ${fix}.`;
}

function noProxyProblems(noProxy: unknown): string[] {
  if (typeof noProxy !== "string" || noProxy === "" || noProxy === "*") return [];
  // The operator hands each entry to the nodes as it is written, with any space around it.
  const spaces = /\s/.test(noProxy) ? ["has a space. Separate its entries by commas alone."] : [];
  return [...spaces, ...noProxy.split(/\s*,\s*|\s+/).flatMap((entry) => noProxyProblem(entry) ?? [])];
}

/** A proxy's URL may hold a password, so no message shows it. */
function urlProblems(value: unknown, schemes: string[]): string[] {
  const url = readable(value);
  if (!url) return [];
  if (!schemes.some((scheme) => url.toLowerCase().startsWith(scheme)) || !URL.canParse(url)) {
    return [`must be a URL that starts with ${schemes.join(" or ")}. OpenShift takes no other here.`];
  }
  return new URL(url).port === "0" ? ["has the port 0. Give the port on which the proxy listens."] : [];
}

/**
 * The proxy settings that OpenShift would refuse. `overridesKey` is the key under `overrides` that matches the proxy's
 * place in the spec, and `overridden` is its value.
 */
export function proxyConcerns(own: JsonObject | undefined, overridden?: unknown, overridesKey = ""): Concern[] {
  if (overridden === null) return [];
  const changes = isPlainObject(overridden) ? overridden : {};
  const { httpProxy, httpsProxy, noProxy } = deepMerge(own ?? {}, changes);
  const alone = noProxy && !httpProxy && !httpsProxy;
  const problems = {
    httpProxy: urlProblems(httpProxy, ["http://"]),
    httpsProxy: urlProblems(httpsProxy, ["http://", "https://"]),
    noProxy: [
      ...noProxyProblems(noProxy),
      ...(alone ? ["is set without a proxy, which OpenShift refuses. Add httpProxy or httpsProxy, or remove it."] : []),
    ],
  };
  return Object.entries(problems).flatMap(([field, messages]) =>
    messages.map((message) => refusedIfNew(`${field in changes ? overridesKey : "proxy"}.${field}`, message)),
  );
}
