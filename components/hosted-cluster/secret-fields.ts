import * as pulumi from "@pulumi/pulumi";
import { clusterField } from "../hypershift/hosted-cluster-api";
import { deepMerge, type JsonObject } from "../input/json";
import type { AnyObject } from "../kubernetes/objects";
import type { Report } from "../run/scope";

const PROXY_URLS = ["httpProxy", "httpsProxy"] as const;

/** Makes the proxy's URLs secret, since they may hold a password. The rest of the spec stays readable in a diff. */
export function withSecretsMarked(spec: JsonObject): JsonObject {
  return PROXY_URLS.reduce((marked, field) => {
    const url = clusterField(spec, `configuration.proxy.${field}`);
    return url ? deepMerge(marked, { configuration: { proxy: { [field]: pulumi.secret(url) } } }) : marked;
  }, spec);
}

/** Pulumi stores the whole live spec, and encrypts only the fields that the stack declares as secret. */
export function warnOfUndeclaredSecrets(spec: JsonObject, live: AnyObject, key: string, report: Report): void {
  for (const field of PROXY_URLS) {
    const path = `configuration.proxy.${field}` as const;
    if (clusterField(spec, path) || !String(clusterField(live.spec, path)).includes("@")) continue;
    report.warn(
      `${key}.proxy.${field}`,
      "the live cluster has a URL with a password here, and the stack has none. Unless this run removes it, Pulumi " +
        "stores it in the state as plain text. To keep it secret, set the same URL with `pulumi config set --secret --path`.",
    );
  }
}
