import type { Step } from "../run/step-registry";
import { type HostChange, scriptsFor } from "./host-changes";
import { LIBVIRT } from "./resource-steps";
import { DOWNLOAD_SECONDS, exportFolder, type HostAccess, runOnHost } from "./shell";
import type { Program } from "./survey";

const PACKAGES: Partial<Record<Program, { dnf: string; apt: string }>> = {
  virsh: { dnf: "libvirt-daemon-kvm libvirt-client", apt: "libvirt-daemon-system libvirt-clients qemu-system-x86" },
  "qemu-img": { dnf: "qemu-img", apt: "qemu-utils" },
  dnsmasq: { dnf: "dnsmasq", apt: "dnsmasq-base" },
  ip: { dnf: "iproute", apt: "iproute2" },
  // RHEL's curl-minimal conflicts with the package curl.
  curl: { dnf: "/usr/bin/curl", apt: "curl ca-certificates" },
  tar: { dnf: "tar", apt: "tar" },
  haproxy: { dnf: "haproxy", apt: "haproxy" },
  nft: { dnf: "nftables", apt: "nftables iptables" },
  exportfs: { dnf: "nfs-utils", apt: "nfs-kernel-server" },
};

/** There is no `remove`: others may have come to rely on the packages. */
export const packages: Step<{ host: HostAccess; programs: Program[] }> = {
  async apply({ host, programs }) {
    const list = (manager: "dnf" | "apt"): string =>
      programs.flatMap((one) => PACKAGES[one]?.[manager] ?? []).join(" ");
    const script = `umask 022
if has dnf; then
  dnf install -y $dnf >&2
else
  export DEBIAN_FRONTEND=noninteractive
  apt-get update >&2
  apt-get install -y --no-install-recommends --no-upgrade $apt >&2
fi
if virsh uri >/dev/null 2>&1; then exit; fi
if systemctl cat virtqemud.service >/dev/null 2>&1; then
  systemctl enable --now virtqemud.service virtnetworkd.socket virtstoraged.socket
else
  systemctl enable --now libvirtd.service
fi`;
    await runOnHost(host, script, { dnf: list("dnf"), apt: list("apt") }, DOWNLOAD_SECONDS);
  },
};

const UNDO = `
undo() { [ ! -e "$1" ] || { sh -e "$1" >&2 9>&-; rm "$1"; }; }
`;

/** The stack's folder on the host. It goes last, and takes along what a failed create left. */
export const folder: Step<{ host: HostAccess }> = {
  async apply({ host }) {
    await runOnHost(host, `mkdir -p "$state"`);
  },
  async remove({ host }) {
    const script = `${UNDO}
for left in "$state"/*.undo; do undo "$left"; done
if has virsh; then
${LIBVIRT}
  remove_network
  remove_pool
fi
rm -rf "$state"
rmdir "$(dirname "$state")" "$export" 2>/dev/null || true`;
    await runOnHost(host, script, { export: exportFolder(host) });
  },
};

/** One change per role. The one before it is undone first, by the script that it left on the host. */
export const change: Step<{ host: HostAccess; role: string; change: HostChange }> = {
  async apply({ host, role, change: wanted }) {
    const { apply, undo } = scriptsFor(host, wanted);
    const script = `${UNDO}
lock host
undo "$state/$role.undo"
printf '%s\\n' "$undo" >"$state/$role.undo"
on_undo() { printf '%s\\n' "$1" >>"$state/$role.undo"; }
put() {
  [ -d "$(dirname "$1")" ] || on_undo "rmdir '$(dirname "$1")' 2>/dev/null || true"
  (umask 022; mkdir -p "$(dirname "$1")"; printf '%s\\n' "$2" >"$1")
}
{
${apply}
} >&2 9>&-`;
    await runOnHost(host, script, { role, undo });
  },
  async remove({ host, role, change: made }) {
    const script = `${UNDO}
lock host
undo "$state/$role.undo"
[ -z "$data" ] || rm -rf --one-file-system "$data"`;
    await runOnHost(host, script, { role, data: made.kind === "nfs" ? exportFolder(host) : "" });
  },
};

export interface Tools {
  readonly host: HostAccess;
  readonly release: string;
  readonly mirror: string;
  readonly openshiftInstall?: string;
  readonly oc?: string;
}

/** They go with the stack's folder. */
export const tools: Step<Tools> = {
  async apply({ host, release, mirror, openshiftInstall = "", oc = "" }) {
    const script = `lock tools
rm -rf "$state/download"
mkdir -p "$state/bin" "$state/download"
cd "$state/download"
download() {
  printf 'url = "%s/%s"\\n' "$source" "$1" | curl --config - --globoff --fail --silent --show-error --location --retry 3 --connect-timeout 30 --output "$1" ||
    fail "could not download $1 of the release $release. Check the release and tools.mirror."
}
get() {
  if [ -n "$3" ]; then
    [ -f "$3" ] && [ -x "$3" ] || fail "$3 is not a program. Correct its path under tools."
    ln -s "$3" "$1"
  else
    archive=$2-linux-$release.tar.gz
    [ -e sha256sum.txt ] || download sha256sum.txt
    download "$archive"
    awk -v file="$archive" '$2 == file' sha256sum.txt | sha256sum --check --status 2>/dev/null ||
      fail "$archive does not have the checksum that sha256sum.txt gives. Run this again, or use another tools.mirror."
    tar -xzf "$archive" --no-same-owner "$1"
  fi
}
get openshift-install openshift-install "$openshiftInstall"
get oc openshift-client "$oc"
version=$(./openshift-install version | awk 'NR == 1 { print $2 }')
[ "$version" = "$release" ] || fail "openshift-install is of the release $version, and the lab's is $release. Give the matching one."
mv -f openshift-install oc "$state/bin"
rm -rf "$state/download"`;
    const source = new URL(`${mirror.replace(/\/+$/, "")}/${release}`).href;
    await runOnHost(host, script, { release, source, openshiftInstall, oc }, DOWNLOAD_SECONDS);
  },
};
