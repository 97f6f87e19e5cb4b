import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

/** The inside of one of a site's hosted clusters. Only `kubectl` and `get` contact it. */
export function guestOf(site, name, namespace = "clusters") {
  const guest = {
    /** The admin kubeconfig that is published at this moment. */
    kubeconfig() {
      const read = ["get", "secret", `${name}-admin-kubeconfig`, "-n", namespace, "-o", "jsonpath={.data.kubeconfig}"];
      return Buffer.from(site.kubectl(read), "base64").toString();
    },
    /** Runs kubectl in the guest, with the published kubeconfig unless it is given another. */
    kubectl(args, input, kubeconfig = guest.kubeconfig()) {
      const file = site.layout.path(`kubeconfig-guest-${namespace}-${name}`);
      writeFileSync(file, kubeconfig, { mode: 0o600 });
      // A port may have been another server's, whose kinds the usual cache would still list.
      const options = { env: { ...site.env, KUBECONFIG: file, KUBECACHEDIR: `${file}-cache` }, input };
      return execFileSync("kubectl", args, {
        ...options,
        encoding: "utf8",
        timeout: 120_000,
        stdio: "pipe",
        maxBuffer: 1 << 26,
      });
    },
    get: (...args) => JSON.parse(guest.kubectl(["get", ...args, "--output", "json"])),
    /** Whether anything has ever connected to a cluster of this name, even while it was down. */
    wasContacted: () => contactedGuests(site).includes(`${namespace}/${name}`),
  };
  return guest;
}

/** The clusters that anything has connected to, as `<namespace>/<name>`. */
export function contactedGuests({ layout }) {
  return existsSync(layout.guestContacts) ? readFileSync(layout.guestContacts, "utf8").split("\n").slice(0, -1) : [];
}
