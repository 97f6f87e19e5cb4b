import type { Step } from "../../components/run/step-definition";
import { DOWNLOAD_SECONDS, type HostAccess, LIBVIRT_ANSWERS, runOnHost } from "./shell";
import type { Program } from "./survey";

/** NetworkManager and systemd-resolved are not here: installing either would take over the host's network or names. */
const PACKAGES: Partial<Record<Program, { dnf: string; apt: string }>> = {
  virsh: { dnf: "libvirt-daemon-kvm libvirt-client", apt: "libvirt-daemon-system libvirt-clients qemu-system-x86" },
  "qemu-img": { dnf: "qemu-img", apt: "qemu-utils" },
  dnsmasq: { dnf: "dnsmasq", apt: "dnsmasq-base" },
  ip: { dnf: "iproute", apt: "iproute2" },
  ss: { dnf: "iproute", apt: "iproute2" },
  // RHEL's curl-minimal conflicts with the package curl.
  curl: { dnf: "/usr/bin/curl", apt: "curl ca-certificates" },
  tar: { dnf: "tar", apt: "tar" },
  haproxy: { dnf: "haproxy", apt: "haproxy" },
  nft: { dnf: "nftables", apt: "nftables iptables" },
  exportfs: { dnf: "nfs-utils", apt: "nfs-kernel-server" },
};

export function isInstallable(program: Program): boolean {
  return program in PACKAGES;
}

const SCRIPT = `umask 022
if has dnf; then
  # RHEL's dnf upgrades a package that it is asked for and already has, which restarts that package's services.
  lacking=
  for package in $dnf; do rpm -q --whatprovides "$package" >/dev/null 2>&1 || lacking="$lacking $package"; done
  [ -z "$lacking" ] || dnf install -y $lacking >&2
else
  export DEBIAN_FRONTEND=noninteractive
  apt-get update >&2
  apt-get install -y --no-install-recommends --no-upgrade $apt >&2
fi
if ${LIBVIRT_ANSWERS} 2>/dev/null; then exit; fi
# A host may have both the one daemon and the modular ones, and each kind stops the other.
if systemctl cat virtqemud.service >/dev/null 2>&1 && ! systemctl is-enabled libvirtd.service >/dev/null 2>&1; then
  systemctl enable --now virtqemud.service virtnetworkd.socket virtstoraged.socket
else
  systemctl enable --now libvirtd.service
fi`;

/** There is no `remove`: others may have come to rely on the packages. */
export const packages: Step<{ host: HostAccess; programs: Program[] }> = {
  async apply({ host, programs }) {
    const list = (manager: "dnf" | "apt"): string =>
      [...new Set(programs.flatMap((one) => PACKAGES[one]?.[manager] ?? []))].join(" ");
    await runOnHost(host, SCRIPT, { dnf: list("dnf"), apt: list("apt") }, DOWNLOAD_SECONDS);
  },
};
