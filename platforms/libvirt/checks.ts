import { dirname } from "node:path/posix";
import { cidrsOverlap } from "../../components/input/addresses";
import type { Report } from "../../components/run/scope";
import { isInstallable } from "./packages";
import { uuidMark } from "./plan";
import type { HostSettings, MachineSize, NetworkSettings } from "./settings";
import { poolFolder } from "./shell";
import type { LiveObject, Program, Survey } from "./survey";

/** What every check of the host is given. */
export interface Inspection {
  readonly live: Survey;
  readonly report: Report;
  readonly owner: string;
  readonly settings: HostSettings;
  /** The key of the host's settings. */
  readonly hostKey: string;
}

export interface WantedMachine extends MachineSize {
  readonly name: string;
}

/** The disk space that a newly installed node uses before it runs any workload. */
const USED_DISK_GIB = 30;
const HOST_MEMORY_MIB = 1024;

export function isOurs({ uuid }: LiveObject, owner: string): boolean {
  return uuid.startsWith(uuidMark(owner));
}

/** Returns the stack's own object of this name. If somebody else made it, this reports an error. */
export function ownObject<T extends LiveObject>(
  { live, report, owner, hostKey }: Inspection,
  kind: string,
  objects: readonly T[],
  name: string,
): T | undefined {
  const found = objects.find((object) => object.name === name);
  if (!found || isOurs(found, owner)) return found;
  const maker = live.owners.find((other) => isOurs(found, other));
  const fix = maker
    ? `If this is the stack ${maker} under a new name, set \`hypershift:owner: ${maker}\`. Otherwise choose another name.`
    : "Choose another name.";
  report.error(`${hostKey}.name`, `the ${kind} ${name} exists, and this stack did not make it. ${fix}`);
  return undefined;
}

export function checkSystem({ live, report, settings, hostKey }: Inspection, needed: ReadonlySet<Program>): void {
  if (!live.isRoot)
    report.error(`${hostKey}.sudo`, "the host's network and services need root. Set `sudo: true`, or log in as root.");
  if (live.architecture !== "x86_64")
    report.error(hostKey, `the host is ${live.architecture}, and the VMs are x86_64. Use such a host.`);
  if (settings.virtualization === "kvm" && !live.hasKvm)
    report.error(
      `${hostKey}.virtualization`,
      "the host has no /dev/kvm. Turn on VT-x or AMD-V in its firmware, or nested virtualization if it is a VM.",
    );
  const missing = [...needed].filter((program) => !live.programs.includes(program));
  if (settings.installPackages) {
    if (!live.programs.some((program) => program === "dnf" || program === "apt-get"))
      report.error(`${hostKey}.installPackages`, "the host has neither dnf nor apt. Install the packages yourself.");
    const beyond = missing.filter((program) => !isInstallable(program));
    if (beyond.length > 0)
      report.error(
        hostKey,
        `the host lacks ${beyond.join(", ")}, which \`installPackages\` does not bring. Install that, or for a resolver's program choose another \`configure.resolver\`.`,
      );
  } else if (missing.length > 0) {
    report.error(`${hostKey}.installPackages`, `the host lacks ${missing.join(", ")}. Set this key, or install them.`);
  }
  // If libvirt does not answer, its VMs, networks and pools would all look deleted.
  const startsIt = settings.installPackages && live.stateFiles.length === 0;
  if (live.libvirtFault && live.isRoot && live.programs.includes("virsh") && !startsIt)
    report.error(
      hostKey,
      `libvirt does not answer. Start libvirtd, or else virtqemud, virtnetworkd.socket and virtstoraged.socket. It said: ${live.libvirtFault}`,
    );
  if (live.dropsForwarding)
    report.warn(
      hostKey,
      'iptables drops forwarded packets, as Docker and ufw make it do, and libvirt allows them only in nftables, so the VMs may reach nothing. Set `firewall_backend = "iptables"` in /etc/libvirt/network.conf, and restart libvirt.',
    );
}

/**
 * Returns whether the settings still point at the stack's storage pool. If they do not, every disk would seem lost and
 * the other checks would mislead.
 */
export function checkPlace({ live, report, owner, settings, hostKey }: Inspection): boolean {
  const pool = live.pools.find((one) => isOurs(one, owner));
  if (!pool || pool.folder === poolFolder(settings)) return true;
  const [key, was] = pool.name === settings.name ? ["imageDirectory", dirname(pool.folder)] : ["name", pool.name];
  report.error(
    `${hostKey}.${key}`,
    `cannot change from ${was}, with which the stack ${owner} is on this host. Restore it. If that is somebody else's stack, give yours its own \`hypershift:owner\`.`,
  );
  return false;
}

export function checkPool(inspection: Inspection): LiveObject | undefined {
  const { live, report, settings, hostKey } = inspection;
  if (live.volumes.length > 0 && live.stateFiles.length === 0)
    report.error(
      `${hostKey}.imageDirectory`,
      `${poolFolder(settings)} has files in it. Choose another folder or name.`,
    );
  if (live.closedFolder)
    report[live.stateFiles.length === 0 ? "error" : "warn"](
      `${hostKey}.imageDirectory`,
      `QEMU's user cannot enter ${live.closedFolder}, so no VM would start. Run \`chmod o+x\` on it and the folders above it, or choose another.`,
    );
  return ownObject(inspection, "pool", live.pools, settings.name);
}

export function checkCapacity(
  { live, report, settings, hostKey }: Inspection,
  machines: readonly WantedMachine[],
): void {
  const lacks = (message: string): void =>
    settings.overcommit
      ? report.warn(hostKey, `${message}.`)
      : report.error(hostKey, `${message}. Ask for less, or set \`overcommit: true\`.`);
  const sum = (some: readonly WantedMachine[], key: keyof MachineSize): number =>
    some.reduce((total, machine) => total + machine[key], 0);
  const added = machines.filter(({ name }) => !live.domains.some((domain) => domain.name === name));
  const { total, available } = live.memoryMiB;

  if (sum(machines, "memoryMiB") > total - HOST_MEMORY_MIB)
    lacks(`the VMs need ${sum(machines, "memoryMiB")} MiB of memory, and the host has ${total} MiB in all`);
  else if (sum(added, "memoryMiB") > available)
    lacks(`the new VMs need ${sum(added, "memoryMiB")} MiB of memory, and ${available} MiB are free`);

  const mostCpus = Math.max(0, ...machines.map(({ cpus }) => cpus));
  if (mostCpus > live.cpus) lacks(`a VM needs ${mostCpus} CPUs, and the host has ${live.cpus}`);

  const free = `${settings.imageDirectory} has ${live.freeDiskGiB} GiB free`;
  if (added.length * USED_DISK_GIB > live.freeDiskGiB)
    lacks(`the new VMs fill about ${added.length * USED_DISK_GIB} GiB at once, and ${free}`);
  else if (sum(added, "diskGiB") > live.freeDiskGiB)
    report.warn(hostKey, `the new disks may grow to ${sum(added, "diskGiB")} GiB, and ${free}.`);

  const names = machines.map(({ name }) => name);
  for (const name of names.filter((one, index) => names.indexOf(one) < index))
    report.error(hostKey, `two VMs would be named ${name}. Rename the pool that gives one of them.`);
}

export function checkSubnet(inspection: Inspection, key: string, { cidr, bridge }: NetworkSettings): void {
  const { live, report, owner } = inspection;
  const own = live.networks.find((network) => isOurs(network, owner));
  const others = live.networks.filter((network) => network !== own);
  const clashes = [
    ...others.flatMap(({ name, subnets }) => subnets.map((subnet) => ({ subnet, user: `the network ${name}` }))),
    ...live.routes
      // A VPN's pair of /1 routes acts as a default route, so it is ignored too.
      .filter(({ dst, dev }) => dst !== "default" && !dst.endsWith("/1") && (!own || dev !== own.bridge))
      .map(({ dst, dev }) => ({
        subnet: dst.includes("/") ? dst : `${dst}/32`,
        user: `a route on ${dev ?? "the host"}`,
      })),
  ];
  const clash = clashes.find(({ subnet }) => cidrsOverlap(subnet, cidr));
  if (clash) report.error(`${key}.cidr`, `${cidr} overlaps ${clash.subnet} of ${clash.user}. Choose another subnet.`);
  if (own?.bridge !== bridge && (bridge in live.interfaces || others.some((network) => network.bridge === bridge)))
    report.error(`${key}.bridge`, `${bridge} is in use on the host. Choose another name.`);
  if (!own || !live.domains.some((domain) => isOurs(domain, owner))) return;
  for (const [name, was, wanted] of [
    ["cidr", own.subnets[0], cidr],
    ["bridge", own.bridge, bridge],
  ]) {
    if (was !== wanted)
      report.error(`${key}.${name}`, `cannot change from ${was} while VMs use the network. Restore it.`);
  }
}
