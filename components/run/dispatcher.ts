import type { ConnectionOptions } from "node:tls";
import { Agent, type Dispatcher, Pool, ProxyAgent, fetch, type RequestInit, type Response } from "undici";
import { HttpError, withRetries } from "./http";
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

/** Gets a URL that needs no sign-in, again if the server is busy. Any answer but a success is an `HttpError`. */
export function download(url: string, options: Pick<RequestInit, "headers" | "signal"> = {}): Promise<Response> {
  const attempt = async (): Promise<Response> => {
    const response = await fetch(url, { ...options, dispatcher: systemDispatcher() });
    if (response.ok) return response;
    await response.body?.cancel();
    const { status, statusText, headers } = response;
    throw new HttpError(status, `the server answered ${status} ${statusText}`, headers.get("retry-after"));
  };
  return withRetries(attempt, { idempotent: true });
}
