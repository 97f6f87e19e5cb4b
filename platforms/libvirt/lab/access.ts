import * as pulumi from "@pulumi/pulumi";
import { parse, stringify } from "yaml";
import type { JsonObject } from "../../../components/input/json";
import { type HostChange, PUBLISHED_PORTS } from "../host-changes";
import type { LibvirtNetwork } from "../libvirt-network";
import { checkFrontage } from "./checks";
import type { LabPlan } from "./plan";
import type { LabSettings } from "./settings";

const NFS_PORT = 2049;
const RESOLVER_PROGRAMS = { networkmanager: "nmcli", "systemd-resolved": "resolvectl" } as const;

export interface LabAccess {
  readonly resources: pulumi.Resource[];
  /** The address that other machines connect to. Absent if the lab is not published. */
  readonly address?: Promise<string>;
}

/** Declares the DNS names and host changes that let the host and other machines reach a lab, and the lab reach NFS. */
export function declareAccess(
  name: string,
  network: LibvirtNetwork,
  { key, lab, plan, parent }: { key: string; lab: LabSettings; plan: LabPlan; parent: pulumi.Resource },
): LabAccess {
  const { host, gateway } = network;
  const { bridge, cidr } = network.settings;
  const { resolver, firewall } = host.settings.configure;
  const { domain, api, ingress, nodes } = plan;
  const records = { [`api.${domain}`]: [api], [`api-int.${domain}`]: [api], [`*.apps.${domain}`]: [ingress] };
  const resources = [network.addNames(`${name}-names`, records, { closedDomain: domain, parent })];
  const change = (role: string, wanted: pulumi.Input<HostChange>): void =>
    void resources.push(host.change(name, role, wanted, parent, [network.resource, host.pool]));

  if (resolver === "hosts") change("resolver", { kind: resolver, domain, api, ingress });
  else if (resolver !== "none") {
    host.need(RESOLVER_PROGRAMS[resolver]);
    change("resolver", { kind: resolver, domain, gateway, bridge });
  }
  if (lab.nfs.enabled) {
    host.need("exportfs");
    change("nfs", { kind: "nfs", cidr });
  }

  const { mode } = lab.publish;
  const frontage =
    mode === "none"
      ? undefined
      : host.inspect(key, (inspection) => checkFrontage(inspection, `${key}.publish`, lab.publish));
  const bound = frontage?.then((found) => found?.address ?? "");
  if (bound) {
    host.need(mode === "haproxy" ? "haproxy" : "nft");
    const masters = nodes.filter(({ role }) => role === "master").map(({ address }) => address);
    const changeAt = (address: string): HostChange =>
      mode === "haproxy"
        ? { kind: mode, address, masters, nodes: nodes.map((node) => node.address) }
        : { kind: "forward", address, api, ingress };
    change("publish", bound.then(changeAt));
  }
  if (firewall && (frontage || lab.nfs.enabled)) {
    const storage = lab.nfs.enabled ? [{ interface: bridge, port: NFS_PORT }] : [];
    const opened = Promise.resolve(frontage).then((found): HostChange => {
      const published = found ? PUBLISHED_PORTS.map((port) => ({ interface: found.interface, port })) : [];
      return { kind: "firewall", openings: [...published, ...storage] };
    });
    change("firewall", opened);
  }
  return { resources, address: bound?.then((address) => lab.publish.address ?? address) };
}

/** A kubeconfig that needs no DNS: it connects to an address, and still checks the certificate against the name. */
export function kubeconfigAt(kubeconfig: string, address: string): string {
  const config = parse(kubeconfig) as { clusters: { cluster: JsonObject }[] };
  for (const { cluster } of config.clusters) {
    const { hostname, port } = new URL(String(cluster.server));
    cluster["tls-server-name"] ??= hostname;
    cluster.server = `https://${address}:${port}`;
  }
  return stringify(config);
}
