import { create } from "xmlbuilder2";
import { addressAt, PLACES } from "./plan";
import type { MachineSize } from "./settings";
import { type HostAccess, poolFolder, recordsFile } from "./shell";

function xml(tree: object): string {
  // `&` is escaped twice, since xmlbuilder2 decodes entities as it reads and does not escape them again as it writes.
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

/** DNS records are in a separate file, since changing dnsmasq's options in this XML needs a restart of the network. */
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
  /** `disk` and `iso` are names of volumes in the storage pool. */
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
        // A VM with an empty disk falls through to the ISO. Once it is installed, it boots from the disk.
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
        // VNC listens on no port, so only users with access to libvirt can see the screen.
        graphics: { "@type": "vnc", listen: { "@type": "none" } },
        video: { model: { "@type": "vga" } },
        rng: { "@model": "virtio", backend: { "@model": "random", "#": "/dev/urandom" } },
      },
    },
  });
}
