import ipaddr from "ipaddr.js";
import { sshKey } from "../../components/input/credentials";
import { parseYaml } from "../../components/input/files";
import { Invalid, show } from "../../components/input/invalid";
import { isPlainObject, type JsonObject, valueAt, withoutEmpty } from "../../components/input/json";
import type { FileConversion, WrittenStack } from "../../components/platform/cli";
import { hostShape } from "./settings";

/** An install-config.yaml names no release, since the installer that reads it decides that. */
const RELEASE = "4.20.4";

/** The install-config platforms with which a lab on one KVM host is, or used to be, installed. */
const PLATFORMS = ["libvirt", "none", "baremetal"];

/** A lab's subnet is from a /16 to a /24. */
const SUBNET_PREFIXES = { widest: 16, narrowest: 24 };

const POOL_KEYS = ["name", "replicas", "architecture", "hyperthreading", "platform"];

/** The keys that are converted, or that say nothing about a lab. */
const KNOWN_KEYS: Record<string, string[]> = {
  "": [
    "apiVersion",
    "baseDomain",
    "compute",
    "controlPlane",
    "metadata",
    "networking",
    "platform",
    "publish",
    "pullSecret",
    "sshKey",
  ],
  networking: ["clusterNetwork", "machineNetwork", "machineCIDR", "networkType", "serviceNetwork"],
  "platform.none": [],
  "platform.baremetal": ["libvirtURI"],
  "platform.libvirt": ["URI", "network"],
  "platform.libvirt.network": ["if"],
  controlPlane: POOL_KEYS,
  compute: POOL_KEYS,
};

const VIRTUAL_ADDRESSES = "the lab gives the API and the routes their addresses in its subnet, and publishes them";

/** The reasons for dropping a key, where "the lab has no such setting" would not say enough. */
const REASONS: Record<string, string> = {
  bootstrapInPlace: "the agent-based installer writes to each VM's only disk",
  "platform.baremetal.hosts": "the stack defines the VMs, with names, MACs and addresses of its own",
  ...Object.fromEntries(
    ["apiVIP", "apiVIPs", "ingressVIP", "ingressVIPs"].map((key) => [`platform.baremetal.${key}`, VIRTUAL_ADDRESSES]),
  ),
};

type Note = (message: string) => void;

export function isInstallConfig(text: string): boolean {
  return /^[ \t{]*["']?baseDomain["']?\s*:/m.test(text) && !/\bcreate\s+(cluster|nodepool)\s+\w+\s+(\\|-)/.test(text);
}

function isPlaceholder(value: unknown): boolean {
  return typeof value === "string" && /<[^>]*CHANGEME[^>]*>/.test(value);
}

function hostOf(file: JsonObject, platform: string, note: Note): JsonObject {
  const key = platform === "libvirt" ? "platform.libvirt.URI" : "platform.baremetal.libvirtURI";
  const uri = valueAt(file, key) ?? undefined;
  if (uri === undefined) {
    note("the file names no KVM host, so it is the machine that runs Pulumi. For another, set libvirt.ssh.");
    return { sudo: true };
  }
  const parts = /^qemu(?:\+(\w+))?:\/\/(?:([^@/:]+)(?::[^@/]*)?@)?(\[[^\]]+\]|[^/:]*)(?::(\d+))?\//.exec(String(uri));
  if (!parts) throw new Invalid(`${key} is not a libvirt URI. Write one such as qemu:///system.`);
  const [, transport = "", user, host = "", port] = parts;
  const overSsh = transport.includes("ssh");
  // The installer's own default is the host's address on libvirt's default network.
  if (isPlaceholder(host) || (["", "localhost", "127.0.0.1", "192.168.122.1"].includes(host) && !(overSsh && host))) {
    note(`${key} names no other machine, so the KVM host is the one that runs Pulumi. For another, set libvirt.ssh.`);
    return { sudo: true };
  }
  if (!overSsh)
    note(
      `${key} became libvirt.ssh: libvirt's TCP port is never opened. Set its user, or remove it if Pulumi runs on ${host}.`,
    );
  const ssh = { host: host.replace(/^\[|\]$/g, ""), user, port: overSsh && port ? Number(port) : undefined };
  return { ssh, sudo: user && user !== "root" ? true : undefined };
}

function topologyOf(file: JsonObject, platform: string, note: Note): JsonObject {
  const replicas = (pool: string, ifUnfilled: number): unknown => {
    const given = valueAt(file, `${pool}.replicas`) ?? 3;
    if (!isPlaceholder(given)) return /^\d+$/.test(String(given)) ? Number(given) : given;
    note(`${pool}.replicas is a placeholder, and became ${ifUnfilled}.`);
    return ifUnfilled;
  };
  let [masters, workers] = [replicas("controlPlane", 1), replicas("compute", 0)];
  if (typeof masters === "number" && masters !== 1 && masters !== 3) {
    note(`controlPlane.replicas was ${masters} and became 3: a lab's etcd has one member, or a quorum of three.`);
    masters = 3;
  }
  if (masters === 1 && workers !== 0) {
    note(
      "compute.replicas became 0: the agent-based installer refuses workers beside one master. For workers, set 3 masters.",
    );
    workers = 0;
  }
  if (masters === 1 && platform === "libvirt")
    note("the single node gets 8 CPUs and not 4, which today's installer refuses.");
  for (const pool of ["controlPlane", "compute"]) {
    const architecture = valueAt(file, `${pool}.architecture`) ?? "amd64";
    if (architecture !== "amd64")
      throw new Invalid(`${pool}.architecture is ${show(architecture)}, and the lab's VMs are amd64.`);
    if (valueAt(file, `${pool}.hyperthreading`) === "Disabled")
      note(`${pool}.hyperthreading is left out: each of a VM's CPUs is one thread.`);
    if (Object.keys(valueAt(file, `${pool}.platform`) ?? {}).length > 0)
      note(`${pool}.platform is left out. Set memoryMiB, cpus and diskGiB under libvirt.lab.`);
  }
  return { masters: { replicas: masters }, workers: { replicas: workers } };
}

/** Fits the name to a lab. The installer also accepts names that are longer, start with a digit or have dots. */
function nameOf(given: unknown, note: Note): unknown {
  if (typeof given !== "string" || hostShape.name.safeParse(given).success) return given;
  const fitted = given
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^(?![a-z])-?/, "lab-")
    .slice(0, 21)
    .replace(/-$/, "");
  note(`metadata.name became ${fitted}: a lab's has at most 21 letters, digits and hyphens, and starts with a letter.`);
  return fitted;
}

/**
 * Fits a machine network to the sizes of a lab's subnet. A value that is not a CIDR is left for the schema to refuse.
 */
function subnetOf(given: unknown, note: Note): unknown {
  if (typeof given !== "string" || !ipaddr.IPv4.isValidCIDR(given)) return given;
  const [address, written] = ipaddr.IPv4.parseCIDR(given);
  const prefix = Math.min(Math.max(written, SUBNET_PREFIXES.widest), SUBNET_PREFIXES.narrowest);
  const subnet = `${ipaddr.IPv4.networkAddressFromCIDR(`${address}/${prefix}`)}/${prefix}`;
  if (prefix !== written) note(`the machine network ${given} became ${subnet}: a lab's is from a /16 to a /24.`);
  return subnet;
}

/** Converts a lab's install-config.yaml into a stack file. The result holds no part of the pull secret. */
export function convertInstallConfig(text: string, title: string): WrittenStack {
  const parsed = parseYaml(text, title);
  const platforms = valueAt(parsed, "platform");
  const platform = PLATFORMS.find((name) => isPlainObject(platforms) && name in platforms);
  if (!isPlainObject(parsed) || !platform)
    throw new Invalid(
      `${title} has no \`platform.libvirt\`, \`none\` or \`baremetal\`. Only the install-config.yaml of a lab can be converted.`,
    );
  const notes: string[] = [];
  const note: Note = (message) => void notes.push(message);
  const first = (path: string, entries: unknown[] = [valueAt(parsed, path)].flat()): unknown => {
    if (entries.length > 1) note(`${path} has several entries, and a lab has one. The first is kept.`);
    return entries[0];
  };
  const firstIpv4 = (path: string): unknown => {
    const entries = [valueAt(parsed, path) ?? []].flat();
    const usable = entries.filter((entry) => !String(valueAt(entry, "cidr") ?? entry).includes(":"));
    if (usable.length < entries.length) note(`${path} loses its IPv6 network: a lab has only IPv4.`);
    return first(path, usable);
  };
  const file: JsonObject = { ...parsed, compute: first("compute") };
  for (const [path, known] of Object.entries(KNOWN_KEYS)) {
    const map = path ? valueAt(file, path) : file;
    const unknown = Object.keys(isPlainObject(map) ? map : {}).filter((given) => !known.includes(given));
    for (const key of unknown.map((given) => (path ? `${path}.${given}` : given)))
      note(`${key} is left out: ${Object.hasOwn(REASONS, key) ? REASONS[key] : "the lab has no such setting"}.`);
  }

  note(`the release is ${RELEASE}, since the file names none. Set libvirt.lab.release to any from 4.12 on.`);
  note(
    platform === "libvirt"
      ? "platform.libvirt is gone from OpenShift, so the agent-based installer runs on VMs that the stack defines. The Machine API makes none."
      : `platform.${platform} became a lab of VMs, in a NAT network of their own. If the KVM host is already in the machine network, choose another libvirt.network.cidr.`,
  );
  const networkType = valueAt(file, "networking.networkType") ?? "OVNKubernetes";
  if (networkType !== "OVNKubernetes")
    note(`networking.networkType ${show(networkType)} became OVNKubernetes, the only one that installs since 4.15.`);
  if (file.pullSecret)
    note(
      "pullSecret is left out, so that it is not printed. Store it with `pulumi config set --secret hypershift:pullSecret`.",
    );
  const keys = sshKey.safeParse(file.sshKey).data;
  if (file.sshKey && !keys) note("sshKey is left out: it is not an SSH public key. Set sshKey to log in to the nodes.");
  if (isPlaceholder(file.baseDomain)) note("baseDomain is a placeholder, and became example.com. Set your own.");

  const pods = firstIpv4("networking.clusterNetwork");
  const machines = valueAt(firstIpv4("networking.machineNetwork"), "cidr") ?? valueAt(file, "networking.machineCIDR");
  const libvirt = {
    name: nameOf(valueAt(file, "metadata.name"), note),
    ...hostOf(file, platform, note),
    network: {
      cidr: subnetOf(machines, note),
      bridge: valueAt(file, "platform.libvirt.network.if"),
    },
    lab: {
      baseDomain: isPlaceholder(file.baseDomain) ? "example.com" : file.baseDomain,
      release: RELEASE,
      ...topologyOf(file, platform, note),
      networking: {
        clusterNetwork: valueAt(pods, "cidr"),
        hostPrefix: valueAt(pods, "hostPrefix"),
        serviceNetwork: firstIpv4("networking.serviceNetwork"),
      },
      publish: { mode: file.publish === "Internal" ? "none" : undefined },
    },
  };
  return { config: withoutEmpty({ platform: "libvirt", sshKey: keys && String(keys).trim(), libvirt }), notes };
}

export const installConfigConversion: FileConversion = { accepts: isInstallConfig, convert: convertInstallConfig };
