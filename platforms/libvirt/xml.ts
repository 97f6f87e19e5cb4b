import { create } from "xmlbuilder2";
import { addressAt, PLACES } from "./plan";
import type { MachineSize } from "./settings";
import { type HostAccess, poolFolder, recordsFile } from "./shell";

function xml(tree: object): string {
  // The library decodes entities as it reads the tree, and leaves alone those that it finds as it writes.
  const escaped = JSON.parse(JSON.stringify(tree).replaceAll("&", "&amp;amp;")) as object;
  return create(escaped).end({ headless: true, prettyPrint: true });
}

export interface NetworkDefinition {
  readonly uuid: string;
  readonly cidr: string;
  readonly bridge: string;
}

function leaseRange(cidr: string): object {
  return { "@start": addressAt(cidr, PLACES.firstLease), "@end": addressAt(cidr, PLACES.lastLease) };
}

export function leaseRangeXml(cidr: string): string {
  return xml({ range: leaseRange(cidr) });
}

/** Names are in a file of their own, since a change of dnsmasq's options here needs a restart of the network. */
export function networkXml(host: Pick<HostAccess, "name">, { uuid, cidr, bridge }: NetworkDefinition): string {
  return xml({
    network: {
      "@xmlns:dnsmasq": "http://libvirt.org/schemas/network/dnsmasq/1.0",
      name: host.name,
      uuid,
      forward: { "@mode": "nat" },
      bridge: { "@name": bridge, "@stp": "off" },
      ip: {
        "@address": addressAt(cidr, PLACES.gateway),
        "@prefix": cidr.split("/")[1],
        dhcp: { range: leaseRange(cidr) },
      },
      "dnsmasq:options": { "dnsmasq:option": { "@value": `conf-file=${recordsFile(host)}` } },
    },
  });
}

export function poolXml(host: Pick<HostAccess, "name" | "imageDirectory">, uuid: string): string {
  const target = { path: poolFolder(host), permissions: { mode: "0711" } };
  return xml({ pool: { "@type": "dir", name: host.name, uuid, target } });
}

export interface DomainDefinition extends Omit<MachineSize, "diskGiB"> {
  readonly name: string;
  readonly uuid: string;
  readonly virtualization: "kvm" | "qemu";
  readonly hostname: string;
  readonly mac: string;
  readonly address: string;
  /** Volumes of the pool. */
  readonly disk: string;
  readonly iso: string;
}

export function reservationXml({ mac, hostname, address }: Partial<DomainDefinition>): string {
  return xml({ host: { "@mac": mac, "@name": hostname, "@ip": address } });
}

export function domainXml(host: Pick<HostAccess, "name" | "imageDirectory">, domain: DomainDefinition): string {
  const { name, uuid, virtualization, memoryMiB, cpus, mac } = domain;
  const disk = {
    "@type": "file",
    "@device": "disk",
    driver: { "@name": "qemu", "@type": "qcow2", "@discard": "unmap" },
    source: { "@file": `${poolFolder(host)}/${domain.disk}` },
    target: { "@dev": "vda", "@bus": "virtio" },
  };
  const cdrom = {
    "@type": "file",
    "@device": "cdrom",
    driver: { "@name": "qemu", "@type": "raw" },
    // The VM still starts once the installer's image is deleted.
    source: { "@file": `${poolFolder(host)}/${domain.iso}`, "@startupPolicy": "optional" },
    target: { "@dev": "sda", "@bus": "sata" },
    readonly: {},
  };
  return xml({
    domain: {
      "@type": virtualization,
      name,
      uuid,
      memory: { "@unit": "MiB", "#": `${memoryMiB}` },
      vcpu: `${cpus}`,
      os: {
        type: { "@arch": "x86_64", "@machine": "q35", "#": "hvm" },
        // An empty disk falls through to the image, and an installed one wins over it.
        boot: [{ "@dev": "hd" }, { "@dev": "cdrom" }, { "@dev": "network" }],
      },
      features: { acpi: {}, apic: {} },
      cpu: { "@mode": virtualization === "kvm" ? "host-passthrough" : "host-model" },
      clock: { "@offset": "utc" },
      on_reboot: "restart",
      devices: {
        disk: [disk, cdrom],
        interface: {
          "@type": "network",
          mac: { "@address": mac },
          source: { "@network": host.name },
          model: { "@type": "virtio" },
        },
        serial: { "@type": "pty", log: { "@file": `/var/log/libvirt/qemu/${name}-serial.log` } },
        // It listens on no port: only who may use libvirt can look at it.
        graphics: { "@type": "vnc", listen: { "@type": "none" } },
        video: { model: { "@type": "vga" } },
        rng: { "@model": "virtio", backend: { "@model": "random", "#": "/dev/urandom" } },
      },
    },
  });
}
