import { sshKey } from "../../components/input/credentials";
import { parseYaml } from "../../components/input/files";
import { Invalid, show } from "../../components/input/invalid";
import { isPlainObject, type JsonObject, valueAt, withoutEmpty } from "../../components/input/json";
import type { WrittenStack } from "../stack-text";

/** The file names none: the Ansible role took it as a variable. */
const RELEASE = "4.20.4";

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
  "platform.libvirt": ["URI", "network"],
  "platform.libvirt.network": ["if"],
  controlPlane: POOL_KEYS,
  compute: POOL_KEYS,
};

type Note = (message: string) => void;

export function isInstallConfig(text: string): boolean {
  return /^[ \t{]*["']?baseDomain["']?\s*:/m.test(text) && !/\bcreate\s+(cluster|nodepool)\s+\w+\s+(\\|-)/.test(text);
}

function isPlaceholder(value: unknown): boolean {
  return typeof value === "string" && /<[^>]*CHANGEME[^>]*>/.test(value);
}

function hostOf(uri: unknown, note: Note): JsonObject {
  if (uri === undefined) return { sudo: true };
  const parts = /^qemu(?:\+(\w+))?:\/\/(?:([^@/:]+)(?::[^@/]*)?@)?(\[[^\]]+\]|[^/:]*)(?::(\d+))?\//.exec(String(uri));
  if (!parts) throw new Invalid("platform.libvirt.URI is not a libvirt URI. Write one such as qemu:///system.");
  const [, transport = "", user, host = "", port] = parts;
  const overSsh = transport.includes("ssh");
  // The installer's own default is the host's address on libvirt's default network.
  if (isPlaceholder(host) || (["", "localhost", "127.0.0.1", "192.168.122.1"].includes(host) && !(overSsh && host))) {
    note(
      "platform.libvirt.URI names no other machine, so the KVM host is the one that runs Pulumi. For another, set libvirt.ssh.",
    );
    return { sudo: true };
  }
  if (!overSsh)
    note(
      `platform.libvirt.URI became libvirt.ssh: libvirt's TCP port is never opened. Set its user, or remove it if Pulumi runs on ${host}.`,
    );
  const ssh = { host: host.replace(/^\[|\]$/g, ""), user, port: overSsh && port ? Number(port) : undefined };
  return { ssh, sudo: user && user !== "root" ? true : undefined };
}

function topologyOf(file: JsonObject, note: Note): JsonObject {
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
  if (masters === 1) note("the single node gets 8 CPUs and not 4, which today's installer refuses.");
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

/** The stack for the install-config.yaml of a libvirt lab. Nothing of its pull secret is in the result. */
export function convertInstallConfig(text: string, title: string): WrittenStack {
  const parsed = parseYaml(text, title);
  if (!isPlainObject(parsed) || !isPlainObject(parsed.platform) || !("libvirt" in parsed.platform))
    throw new Invalid(
      `${title} has no \`platform.libvirt\`. Only the install-config.yaml of a libvirt lab can be converted.`,
    );
  const notes: string[] = [];
  const note: Note = (message) => void notes.push(message);
  const first = (path: string): unknown => {
    const [entry, ...others] = [valueAt(parsed, path)].flat();
    if (others.length > 0) note(`${path} has several entries, and a lab has one. The first is kept.`);
    return entry;
  };
  const file: JsonObject = { ...parsed, compute: first("compute") };
  for (const [path, known] of Object.entries(KNOWN_KEYS)) {
    const map = path ? valueAt(file, path) : file;
    for (const key of Object.keys(isPlainObject(map) ? map : {}).filter((given) => !known.includes(given)))
      note(`${path && `${path}.`}${key} is left out: the lab has no such setting.`);
  }

  note(`the release is ${RELEASE}, since the file names none. Set libvirt.lab.release to any from 4.12 on.`);
  note(
    "platform.libvirt is gone from OpenShift, so the agent-based installer runs on VMs that the stack defines. The Machine API makes none.",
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

  const pods = first("networking.clusterNetwork");
  const libvirt = {
    name: valueAt(file, "metadata.name"),
    ...hostOf(valueAt(file, "platform.libvirt.URI"), note),
    network: {
      cidr: valueAt(first("networking.machineNetwork"), "cidr") ?? valueAt(file, "networking.machineCIDR"),
      bridge: valueAt(file, "platform.libvirt.network.if"),
    },
    lab: {
      baseDomain: isPlaceholder(file.baseDomain) ? "example.com" : file.baseDomain,
      release: RELEASE,
      ...topologyOf(file, note),
      networking: {
        clusterNetwork: valueAt(pods, "cidr"),
        hostPrefix: valueAt(pods, "hostPrefix"),
        serviceNetwork: first("networking.serviceNetwork"),
      },
      publish: { mode: file.publish === "Internal" ? "none" : undefined },
    },
  };
  return { config: withoutEmpty({ platform: "libvirt", sshKey: keys && String(keys).trim(), libvirt }), notes };
}
