import ipaddr from "ipaddr.js";
import { convert } from "xmlbuilder2";
import { type JsonObject, valueAt } from "../../components/input/json";
import { exportFolder, type HostAccess, LIBVIRT_ANSWERS, runOnHost, STATE_ROOT } from "./shell";

export interface LiveObject {
  readonly name: string;
  readonly uuid: string;
}

export interface LiveDomain extends LiveObject {
  readonly running: boolean;
  readonly memoryMiB: number;
  readonly cpus: number;
}

export interface LiveNetwork extends LiveObject {
  readonly bridge: string;
  readonly subnets: string[];
  /** Addresses by MAC. */
  readonly reservations: Record<string, string>;
}

/** The settings with which an installation began. The record is stored beside the installer's own files. */
export interface InstallRecord {
  /** The values that cannot change afterwards, by key. */
  readonly fixed: Record<string, string | number>;
  /** Digests of the credentials, by key. Changing one later has no effect on the lab. */
  readonly digests: Record<string, string>;
}

/** Everything that the checks know about the KVM host, gathered in one login. */
export interface Survey {
  readonly machine: string;
  readonly isRoot: boolean;
  readonly architecture: string;
  readonly hasKvm: boolean;
  readonly programs: string[];
  readonly cpus: number;
  readonly memoryMiB: { readonly total: number; readonly available: number };
  readonly freeDiskGiB: number;
  /** IPv4 addresses by interface. */
  readonly interfaces: Record<string, string[]>;
  readonly routes: { readonly dst: string; readonly dev?: string }[];
  /** The listening TCP sockets, as `address:port`. */
  readonly listeners: string[];
  /** The stacks that publish a lab, by address. */
  readonly publishers: Record<string, string>;
  /** The pool's folder, or its nearest existing parent. It is set only if QEMU's user cannot enter that folder. */
  readonly closedFolder?: string;
  /**
   * Whether iptables drops forwarded packets while libvirt uses nftables, where an accept cannot override that drop.
   */
  readonly dropsForwarding: boolean;
  /** Why libvirt gave no answer, if it gave none. */
  readonly libvirtFault?: string;
  readonly domains: LiveDomain[];
  readonly networks: LiveNetwork[];
  readonly pools: (LiveObject & { readonly folder: string })[];
  /** The addresses that the stack's network has leased, by MAC. */
  readonly leases: Record<string, string>;
  /** The files in the pool's folder. */
  readonly volumes: string[];
  readonly exportHasData: boolean;
  /** The files in the stack's state folder. There are none until the stack has been deployed to this host. */
  readonly stateFiles: string[];
  /** The owners of all stacks that have a folder on the host. */
  readonly owners: string[];
  /** The id of each stack's Pulumi state, by owner. */
  readonly stackIds: Partial<Record<string, string>>;
  readonly install?: InstallRecord & { readonly complete: boolean; readonly expired: boolean };
}

export const PROGRAMS = ["virsh", "qemu-img", "dnsmasq", "ip", "ss", "flock", "curl", "tar", "systemctl"] as const;
const OPTIONAL_PROGRAMS = ["haproxy", "nft", "exportfs", "nmcli", "resolvectl", "dnf", "apt-get"] as const;

export type Program = (typeof PROGRAMS)[number] | (typeof OPTIONAL_PROGRAMS)[number];

const SCRIPT = `
tell() { key=$1; shift; printf '%s ' "$key"; { "$@" 2>/dev/null || true; } | base64 -w0; echo; }
tell machine echo "$this_machine"
tell user id -u
tell architecture uname -m
tell kvm ls /dev/kvm
for program in $programs; do ! has "$program" || tell program echo "$program"; done
tell cpus getconf _NPROCESSORS_ONLN
tell memory cat /proc/meminfo
folder=$pool; until [ -d "$folder" ]; do folder=$(dirname "$folder"); done
tell disk df --output=avail -BG "$folder"
tell interfaces ip -json address
tell routes ip -json -4 route
tell listeners ss -Hltn
tell publishers grep -H '^# published on ' "$root"/*/publish.undo
tell volumes ls -A "$pool"
tell export ls -A "$export"
tell state ls -A "$state"
tell owners ls -A "$root"
tell ids grep -H . "$root"/*/stack-id
tell install cat "$state/install/record.json"
tell complete ls "$state/install/complete"
tell expired find "$state/install/record.json" -mmin +1440
qemu=$(virsh capabilities 2>/dev/null | sed -n 's/.*<baselabel.*>+\\([0-9]*\\):+\\([0-9]*\\)<.*/\\1:\\2/p' | head -n 1)
# test exits with 1, and chroot with more if it could not run it. Without libvirt, nobody stands for QEMU's user.
chroot --userspec="\${qemu:-65534:65534}" / test -x "$folder" 2>/dev/null || [ $? != 1 ] || tell closed echo "$folder"
! nft list table ip libvirt_network >/dev/null 2>&1 || tell forward iptables -w -S FORWARD
if fault=$({ ${LIBVIRT_ANSWERS}; } 2>&1); then
  tell running virsh list --uuid
  tell leases virsh -q net-dhcp-leases "$name"
  for uuid in $(virsh list --all --uuid); do tell domain virsh dumpxml --inactive "$uuid"; done
  for uuid in $(virsh net-list --all --uuid); do tell network virsh net-dumpxml --inactive "$uuid"; done
  for uuid in $(virsh pool-list --all --uuid); do tell pool virsh pool-dumpxml "$uuid"; done
else
  tell fault echo "$fault"
fi`;

function listAt(root: unknown, path: string): JsonObject[] {
  return [valueAt(root, path) ?? []].flat() as JsonObject[];
}

function subnetOf(ip: JsonObject): string[] {
  if (ip["@family"] === "ipv6") return [];
  const prefix =
    ip["@prefix"] ?? ipaddr.IPv4.parse(String(ip["@netmask"] ?? "255.255.255.0")).prefixLengthFromSubnetMask();
  return [`${ipaddr.IPv4.networkAddressFromCIDR(`${ip["@address"]}/${prefix}`)}/${prefix}`];
}

export async function surveyHost(access: HostAccess): Promise<Survey> {
  const programs = [...PROGRAMS, ...OPTIONAL_PROGRAMS].join(" ");
  const printed = await runOnHost(access, SCRIPT, { programs, root: STATE_ROOT, export: exportFolder(access) }, 120);
  const told = printed.split("\n").map((line) => line.split(" "));
  const all = (key: string): string[] =>
    told.flatMap(([name, text = ""]) => (name === key && Buffer.from(text, "base64").toString().trim()) || []);
  const one = (key: string): string => all(key)[0] ?? "";
  const lines = (key: string): string[] => one(key).split("\n").filter(Boolean);
  const objects = (kind: string): (LiveObject & JsonObject)[] =>
    all(kind).map((text) => valueAt(convert(text, { format: "object" }), kind) as LiveObject & JsonObject);
  const memory = (key: string): number =>
    Math.floor(Number(new RegExp(`${key}: +(\\d+)`).exec(one("memory"))?.[1]) / 1024);
  const links = JSON.parse(one("interfaces") || "[]") as JsonObject[];

  return {
    machine: one("machine"),
    isRoot: one("user") === "0",
    architecture: one("architecture"),
    hasKvm: one("kvm") !== "",
    programs: all("program"),
    cpus: Number(one("cpus")),
    memoryMiB: { total: memory("MemTotal"), available: memory("MemAvailable") },
    freeDiskGiB: Number(/\d+/.exec(one("disk"))?.[0]),
    interfaces: Object.fromEntries(
      links.map((link) => [
        link.ifname,
        listAt(link, "addr_info").flatMap(({ family, local }) => (family === "inet" ? local : [])),
      ]),
    ),
    routes: JSON.parse(one("routes") || "[]") as Survey["routes"],
    listeners: lines("listeners").map((line) => line.split(/\s+/)[3] ?? ""),
    publishers: Object.fromEntries(lines("publishers").map((line) => [line.split(" ").at(-1), line.split("/").at(-2)])),
    closedFolder: all("closed")[0],
    dropsForwarding: lines("forward").includes("-P FORWARD DROP"),
    libvirtFault: all("fault")[0],
    domains: objects("domain").map(({ name, uuid, memory: kibibytes, vcpu }) => ({
      name,
      uuid,
      running: one("running").includes(uuid),
      memoryMiB: Number(valueAt(kibibytes, "#")) / 1024,
      cpus: Number(valueAt(vcpu, "#") ?? vcpu),
    })),
    networks: objects("network").map(({ name, uuid, bridge, ip }) => ({
      name,
      uuid,
      bridge: String(valueAt(bridge, "@name") ?? ""),
      subnets: listAt({ ip }, "ip").flatMap(subnetOf),
      reservations: Object.fromEntries(listAt(ip, "dhcp.host").map((host) => [host["@mac"], host["@ip"]])),
    })),
    pools: objects("pool").map(({ name, uuid, target }) => ({ name, uuid, folder: String(valueAt(target, "path")) })),
    leases: Object.fromEntries([...one("leases").matchAll(/(\S+) +ipv4 +([\d.]+)/g)].map(([, mac, ip]) => [mac, ip])),
    volumes: lines("volumes"),
    exportHasData: one("export") !== "",
    stateFiles: lines("state"),
    owners: lines("owners"),
    stackIds: Object.fromEntries(lines("ids").map((line) => [line.split("/").at(-2), line.split(":").at(-1)])),
    install: one("install")
      ? {
          ...(JSON.parse(one("install")) as InstallRecord),
          complete: one("complete") !== "",
          expired: one("expired") !== "",
        }
      : undefined,
  };
}
