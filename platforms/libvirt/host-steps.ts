import type { Step } from "../../components/run/step-definition";
import { type HostChange, scriptsFor } from "./host-changes";
import { LIBVIRT, REFUSE_IF_RETAINED } from "./resource-steps";
import { DOWNLOAD_SECONDS, exportFolder, type HostAccess, runOnHost } from "./shell";

const UNDO = `
undo() { [ ! -e "$1" ] || { sh -e "$1" >&2 9>&-; rm "$1"; }; }
`;

/** The stack's state folder on the host. It is removed last, together with whatever a failed create left behind. */
export const folder: Step<{ host: HostAccess; stackId?: string }> = {
  async apply({ host, stackId: id = "" }) {
    await runOnHost(host, `mkdir -p "$state"; [ -z "$id" ] || printf '%s\\n' "$id" >"$state/stack-id"`, { id });
  },
  async remove({ host }) {
    const script = `${UNDO}${REFUSE_IF_RETAINED}
refuse_if_retained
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

/** Keeps a `.retained` file for a retained cluster. Pulumi skips `remove` for such a cluster, so the file stays. */
export const cluster: Step<{ host: HostAccess; cluster: string; retains: boolean }> = {
  async apply({ host, cluster: id, retains }) {
    await runOnHost(host, `${retains ? "touch" : "rm -f"} "$state/$id.retained"`, { id });
  },
  async remove({ host, cluster: id }) {
    await runOnHost(host, `rm -f "$state/$id.retained"`, { id });
  },
};

/** The guard that runs before a `destroy` deletes anything that the stack's clusters share on the host. */
export const unused: Step<{ host: HostAccess; stackId?: string }> = {
  async remove({ host, stackId: id = "" }) {
    const script = `${REFUSE_IF_RETAINED}refuse_if_retained
holder=$(cat "$state/stack-id" 2>/dev/null || true)
[ -z "$holder" ] || [ "$holder" = "$id" ] ||
  fail "the network, the pool and the lab belong to the state $holder by now. To drop this state and delete nothing, run pulumi stack rm --force."`;
    await runOnHost(host, script, { id });
  },
};

/** Applies one host change per role. The role's previous change is undone first, by the script it left on the host. */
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

/** Installs `openshift-install` and `oc`. There is no `remove`, since they are deleted with the stack's folder. */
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
    archive=$2-$release.tar.gz
    [ -e sha256sum.txt ] || download sha256sum.txt
    download "$archive"
    awk -v file="$archive" '$2 == file' sha256sum.txt | sha256sum --check --status 2>/dev/null ||
      fail "$archive does not have the checksum that sha256sum.txt gives. Run this again, or use another tools.mirror."
    tar -xzf "$archive" --no-same-owner "$1"
  fi
}
get openshift-install openshift-install-linux "$openshiftInstall"
get oc openshift-client-linux "$oc"
# From 4.16 the usual oc needs a newer glibc than RHEL 8 has, and the mirror has a second one.
if [ -z "$oc" ] && ! ./oc version --client >/dev/null 2>&1 && grep -qF "$forRhel8-$release.tar.gz" sha256sum.txt; then
  get oc "$forRhel8" ""
fi
said=$(./oc version --client 2>&1) || fail "oc does not run on this host. Give one that does as tools.oc. It said: $said"
version=$(./openshift-install version | awk 'NR == 1 { print $2 }')
[ "$version" = "$release" ] || fail "openshift-install is of the release $version, and the lab's is $release. Give the matching one."
mv -f openshift-install oc "$state/bin"
rm -rf "$state/download"`;
    const forRhel8 = "openshift-client-linux-amd64-rhel8";
    const source = new URL(`${mirror.replace(/\/+$/, "")}/${release}`).href;
    await runOnHost(host, script, { release, source, openshiftInstall, oc, forRhel8 }, DOWNLOAD_SECONDS);
  },
};
