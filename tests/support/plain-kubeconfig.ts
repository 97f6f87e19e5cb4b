import { stringify } from "yaml";

/** A kubeconfig for a test's own HTTP server. */
export function kubeconfigFor(server) {
  return stringify({
    clusters: [{ name: "it", cluster: { server, "insecure-skip-tls-verify": true } }],
    users: [{ name: "it", user: {} }],
    contexts: [{ name: "it", context: { cluster: "it", user: "it" } }],
    "current-context": "it",
  });
}
