import { callAzure } from "../../../sandbox/azure/server";
import { SUBSCRIPTION_ID } from "../../../sandbox/azure/subscription";

export const groupId = (name) => `/subscriptions/${SUBSCRIPTION_ID}/resourceGroups/${name}`;

/** A site's stand-in subscription, as an administrator sees it. */
export function azureOf(site) {
  const call = (method, path, body) => callAzure(site.layout, method, path, body);
  const all = () => call("GET", "/resources");
  return {
    all,
    get: (id) => call("GET", id),
    put: (id, kind, inputs) => call("PUT", id, { kind, inputs }),
    delete: (id) => call("DELETE", id),
    journal: () => call("GET", "/journal"),
    ofKind: async (kind) => (await all()).filter((resource) => resource.kind.endsWith(`:${kind}`)),
    /** A published document, by the URL that it would have in Azure. */
    published: (url) => call("GET", url.replace(/^https:\/\/(\w+)\.blob\.core\.windows\.net/, "/blobs/$1")),
  };
}

export function objectAt(site, kind, namespace, name) {
  return JSON.parse(site.kubectl(["get", kind, name, "--namespace", namespace, "--output", "json"]));
}

export function secretAt(site, namespace, name, key) {
  return Buffer.from(objectAt(site, "secret", namespace, name).data[key], "base64").toString();
}
