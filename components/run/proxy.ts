import { domainToASCII } from "node:url";
import ipaddr from "ipaddr.js";

// kubectl and Pulumi's providers are Go programs, so this file chooses a proxy as golang.org/x/net/http/httpproxy does.

type Address = ipaddr.IPv4 | ipaddr.IPv6;

function variable(name: string): string {
  return process.env[name] || process.env[name.toLowerCase()] || "";
}

function addressOf(host: string): Address | undefined {
  const isAddress = ipaddr.IPv4.isValidFourPartDecimal(host) || ipaddr.IPv6.isValid(host);
  return isAddress ? ipaddr.process(host) : undefined;
}

/** Whether one entry of NO_PROXY covers a host and port. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*") return true;
  const address = addressOf(host);
  if (ipaddr.isValidCIDR(entry)) {
    const network = ipaddr.parseCIDR(entry);
    return address?.kind() === network[0].kind() && address.match(network);
  }
  const [, bracketed, plain, onlyPort] = /^(?:\[(.+)\]|([^:]+)):(\d*)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== port) return false;
  const name = bracketed ?? plain ?? entry;
  if (address) return addressOf(name)?.toNormalizedString() === address.toNormalizedString();
  // "example.com" covers itself and the names below it. ".example.com" and "*.example.com" cover only those below.
  const [, onlyBelow, typed = ""] = /^(\*?\.)?(.*)$/.exec(name) ?? [];
  const domain = /^[\w.-]*$/.test(typed) || typed.includes("/") ? typed : domainToASCII(typed);
  return domain !== "" && (host.endsWith(`.${domain}`) || (!onlyBelow && host === domain));
}

/** The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for a URL. Loopback never has one. */
export function proxyFor(url: string): string | undefined {
  const { protocol, hostname, port } = new URL(url);
  const isSecure = protocol === "https:";
  const proxy = variable(isSecure ? "HTTPS_PROXY" : "HTTP_PROXY");
  const host = hostname.replace(/^\[|\]$/g, "");
  if (!proxy || host === "localhost" || addressOf(host)?.range() === "loopback") return undefined;
  const exceptions = variable("NO_PROXY").toLowerCase().split(",");
  if (exceptions.some((entry) => covers(entry.trim(), host, port || (isSecure ? "443" : "80")))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}
