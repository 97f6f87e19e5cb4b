import type { z } from "zod";
import { ipv4, ipv4Network } from "../../components/input/addresses";
import { boolean, type Field, integer, matching, oneOf } from "../../components/input/fields";
import { listOf, optional, section, withDefault } from "../../components/input/schema";
import { remotePath, sshShape } from "../../components/input/ssh";

export const interfaceName = matching(
  /^[A-Za-z0-9][\w.-]{0,14}$/,
  "an interface's name. Give at most 15 letters, digits and - _ . as `ip link` shows them, not a connection's name",
);

export const hostShape = {
  name: withDefault(
    matching(
      /^[a-z]([-a-z0-9]{0,19}[a-z0-9])?$/,
      "a valid name. Use at most 21 lower-case letters, digits and hyphens, starting with a letter",
    ),
    "ocp",
    "The name of the network, the pool and the lab's cluster, and the start of each VM's name. It cannot change.",
  ),
  ssh: optional(section(sshShape), "How the KVM host is reached. Without it, the host is this machine."),
  sudo: withDefault(boolean, false, "Whether to become root with `sudo`, which must ask for no password."),
  virtualization: withDefault(oneOf(["kvm", "qemu"]), "kvm", "`qemu` is software emulation, too slow for OpenShift."),
  imageDirectory: withDefault(
    remotePath,
    "/var/lib/libvirt/images",
    "On the host: the folder in which the pool and the NFS export get a folder each. It cannot change.",
  ),
  overcommit: withDefault(boolean, false, "Whether too little memory, CPU or disk is a warning and not an error."),
  installPackages: withDefault(boolean, false, "Whether to install what the host lacks, with dnf or apt."),
  configure: withDefault(
    section({
      forwarding: withDefault(boolean, true, "Whether to turn on IP forwarding for good."),
      firewall: withDefault(boolean, true, "Whether to open the lab's ports in firewalld or ufw, where one runs."),
      resolver: withDefault(
        oneOf(["hosts", "networkmanager", "systemd-resolved", "none"]),
        "hosts",
        "How the host learns the lab's names, which the installer needs. `hosts` has no wildcard.",
      ),
    }),
    {},
    "What is set up on the host.",
  ),
};

export const hostSchema = section(hostShape);

export type HostSettings = z.output<typeof hostSchema>;

export const networkSchema = section({
  cidr: withDefault(
    ipv4Network.refine((value) => typeof value !== "string" || /\/(1[6-9]|2[0-4])$/.test(value), {
      error: "must be from a /16 to a /24.",
    }),
    "192.168.126.0/24",
    "The VMs' subnet. The host has its first address.",
  ),
  bridge: withDefault(interfaceName, "tt0", "The bridge that libvirt makes for it."),
  upstreamDns: optional(
    listOf(ipv4).min(1, "is empty. Name a server, or leave the key out."),
    "The DNS servers for all other names, in place of the host's own.",
  ),
});

export type NetworkSettings = z.output<typeof networkSchema>;

export interface MachineSize {
  readonly memoryMiB: number;
  readonly cpus: number;
  readonly diskGiB: number;
}

/** A smaller VM would boot, and then fail the installer's host validation until the wait times out. */
function atLeast(minimum: number, unit: string, maximum: number): Field<number> {
  return integer(1, maximum).refine((given) => typeof given !== "number" || given >= minimum, {
    error: ({ input }) => `${String(input)} is less than the ${minimum} ${unit} that the installer demands. Raise it.`,
  });
}

type SizeField = z.ZodPrefault<Field<number>>;

type SizeShape = {
  /**
   * Each VM's memory, from its next boot.
   * @default the installer's minimum
   */
  memoryMiB: SizeField;
  /**
   * Each VM's CPUs, from its next boot.
   * @default the installer's minimum
   */
  cpus: SizeField;
  /**
   * Each new VM's disk, which takes room only as it fills.
   * @default 120
   */
  diskGiB: SizeField;
};

export function sizeShape(memoryMiB: number, cpus: number): SizeShape {
  return {
    memoryMiB: withDefault(atLeast(memoryMiB, "MiB", 2 ** 22), memoryMiB, "Each VM's memory, from its next boot."),
    cpus: withDefault(atLeast(cpus, "CPUs", 255), cpus, "Each VM's CPUs, from its next boot."),
    diskGiB: withDefault(atLeast(100, "GiB", 2 ** 16), 120, "Each new VM's disk, which takes room only as it fills."),
  };
}

export const MASTER_MEMORY_MIB = 16384;
export const WORKER_MEMORY_MIB = 8192;

export const workerSizeShape = sizeShape(WORKER_MEMORY_MIB, 2);
