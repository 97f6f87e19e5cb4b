import type { ConnectionOptions } from "node:tls";
import { Agent, type Dispatcher, Pool, ProxyAgent } from "undici";
import { proxyFor } from "./proxy";
import { trustIn } from "./trust";

export interface TlsSettings extends Pick<ConnectionOptions, "cert" | "key" | "rejectUnauthorized"> {
  /** The only certificate authority to trust. Without it, the system's authorities are trusted. */
  readonly authority?: string;
}

/** A dispatcher for undici's `fetch` that uses the same proxy and certificate authorities as a Pulumi provider. */
export function systemDispatcher({ authority, ...settings }: TlsSettings = {}, silenceSeconds = 300): Dispatcher {
  const limits = { headersTimeout: silenceSeconds * 1000, bodyTimeout: silenceSeconds * 1000 };
  return new Agent({
    // undici calls this once for each origin, so the target of a redirect gets its own proxy and TLS settings.
    factory(origin) {
      const uri = proxyFor(String(origin));
      const tls = String(origin).startsWith("https:") ? { ...settings, ...trustIn(authority) } : {};
      if (!uri) return new Pool(origin, { ...limits, connect: tls });
      // Plain HTTP is not tunnelled, since proxies commonly allow CONNECT to port 443 alone.
      return new ProxyAgent({ ...limits, uri, requestTls: tls, proxyTunnel: false });
    },
  });
}
