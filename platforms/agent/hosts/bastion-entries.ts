import ipaddr from "ipaddr.js";
import type { BastionSettings } from "./settings";

/** A machine that boots over the network, and the folder that holds its image. */
export interface NetbootHost {
  readonly hostname: string;
  readonly mac: string;
  readonly ipAddress: string;
  readonly folder: string;
  /** The InfraEnv's kernel arguments. The ISO includes them, but the files for network boot do not. */
  readonly kernelArguments?: readonly string[];
}

/** The MAC and the address come from a cloud's API, and go into files that root's programs read. */
function checked(host: NetbootHost): NetbootHost {
  const plain = [host.hostname, host.mac, host.ipAddress, host.folder].every((value) => /^[\w.:-]+$/.test(value));
  if (plain && ipaddr.IPv4.isValidFourPartDecimal(host.ipAddress)) return host;
  throw new Error(`The host ${JSON.stringify(host)} has no plain name, MAC and IPv4 address.`);
}

/** The entry has every option that booting needs, so the rest of a shared dhcpd configuration can stay as it is. */
export function dhcpEntry(host: NetbootHost, { address }: Pick<BastionSettings, "address">): string {
  const { hostname, mac, ipAddress } = checked(host);
  return `host pulumi-hypershift-${mac.replaceAll(":", "")} {
  hardware ethernet ${mac};
  fixed-address ${ipAddress};
  option host-name "${hostname}";
  allow bootp;
  next-server ${address};
  filename "boot/grub2/powerpc-ieee1275/core.elf";
}
`;
}

/** The assisted service's own kernel arguments, plus networking so that the root file system can be downloaded. */
const KERNEL_ARGUMENTS =
  "rd.neednet=1 ignition.firstboot ignition.platform.id=metal random.trust_cpu=on rd.luks.options=discard";

/**
 * GRUB takes single-quoted text literally. Control characters are refused, since a newline could fake a block's BEGIN
 * or END line.
 */
function grubWord(argument: string): string {
  if (/\p{Cc}/u.test(argument)) throw new Error(`The kernel argument ${JSON.stringify(argument)} is not plain text.`);
  return `'${argument.replaceAll("'", "'\\''")}'`;
}

export function grubEntry(
  host: NetbootHost,
  { address, httpPort }: Pick<BastionSettings, "address" | "httpPort">,
): string {
  const { hostname, mac, folder, kernelArguments = [] } = checked(host);
  const appended = [KERNEL_ARGUMENTS, ...kernelArguments.map(grubWord)].join(" ");
  return `if [ "\${net_default_mac}" = "${mac}" ]; then
  set default=pulumi-hypershift
  set timeout=1
  menuentry "Discovery image for ${hostname}" --id pulumi-hypershift {
    linux "/images/${folder}/kernel" coreos.live.rootfs_url=http://${address}:${httpPort}/${folder}/rootfs ${appended}
    initrd "/images/${folder}/initrd"
  }
fi
`;
}

/** The subnet has no address range, so dhcpd answers only the hosts that have an entry. */
export function subnetEntry({ subnet, gateway, nameservers, mtu }: NonNullable<BastionSettings["setUp"]>): string {
  const [network, bits] = ipaddr.IPv4.parseCIDR(subnet);
  const options = [
    `routers ${gateway}`,
    `domain-name-servers ${nameservers.join(", ")}`,
    mtu && `interface-mtu ${mtu}`,
  ];
  const lines = options.filter(Boolean).map((option) => `  option ${option};\n`);
  return `subnet ${network.toString()} netmask ${ipaddr.IPv4.subnetMaskFromPrefixLength(bits).toString()} {\n${lines.join("")}}\n`;
}
