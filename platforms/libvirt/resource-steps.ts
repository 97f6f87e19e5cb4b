import { isIP } from "node:net";
import type { Step } from "../../components/run/step-definition";
import { addressAt, PLACES } from "./plan";
import { type HostAccess, LIBVIRT_ANSWERS, runOnHost } from "./shell";
import { type DomainDefinition, domainXml, leaseRangeXml, type NetworkDefinition, networkXml } from "./xml";
import { poolXml, reservationXml } from "./xml";

/** A shell function that fails while a retained cluster is on the host. The step `libvirt-cluster` writes the files. */
export const REFUSE_IF_RETAINED = `
refuse_if_retained() {
  for file in "$state"/*.retained; do
    [ ! -e "$file" ] || fail "the network, the pool and the lab stay, since the retained cluster $(basename "$file" .retained) needs them. To delete it too, adopt it in this stack with onRemove: delete, and run pulumi up. If it is gone, delete $file."
  done
}
`;

/**
 * Shell helpers for libvirt. Many take virsh's prefix for a kind of object first: "", "net-" or "pool-". The script
 * stops if libvirt cannot list its objects, since they would otherwise look deleted.
 */
export const LIBVIRT = `${REFUSE_IF_RETAINED}
lock
${LIBVIRT_ANSWERS} || exit
uuid_of() { case $1 in "") virsh domuuid "$2" ;; *) virsh "$1uuid" "$2" ;; esac 2>/dev/null | grep . || true; }
is_ours() { case $(uuid_of "$1" "$2") in "$mark"*) ;; *) return 1 ;; esac; }
is_active() { virsh "$1list" --uuid | grep -q "$(uuid_of "$1" "$2")"; }
is_foreign() { [ -n "$(uuid_of "$1" "$2")" ] && ! is_ours "$1" "$2"; }
claim() { ! is_foreign "$1" "$2" || fail "$2 exists, and this stack did not make it. Choose another name."; }
define() { printf '%s' "$xml" | virsh -q "$1define" /dev/stdin >/dev/null; }
start() { virsh -q "$1autostart" "$2" >/dev/null; is_active "$1" "$2" || virsh -q "$1start" "$2" >/dev/null; }
stop() { ! is_active "$1" "$2" || virsh -q "$1destroy" "$2" >/dev/null; }
undefine() { ! is_ours "$1" "$name" || { stop "$1" "$name"; virsh -q "$1undefine" "$name" >/dev/null; }; }
update_network() {
  if is_active net- "$name"; then live=--live; else live=; fi
  virsh -q net-update "$name" "$@" --config $live >/dev/null
}
remove_domain() {
  ! is_foreign "" "$1" || return 0
  if is_ours "" "$1"; then
    stop "" "$1"
    virsh -q undefine "$1" --managed-save --snapshots-metadata >/dev/null
  fi
  rm -f "/var/log/libvirt/qemu/$1.log" "/var/log/libvirt/qemu/$1-serial.log"
}
# A create that failed half way is in no state, so nothing else would remove what it made.
remove_leftover_domains() {
  for left in $(virsh list --all --uuid | grep "^$mark"); do remove_domain "$(virsh domname "$left")"; done
}
remove_network() {
  refuse_if_retained
  ! is_foreign net- "$name" || return 0
  for other in $(virsh list --all --uuid | grep -v "^$mark"); do
    ! virsh dumpxml "$other" | grep -q "<source network='$name'" ||
      fail "the VM $(virsh domname "$other") is not this stack's, and uses the network $name. Detach it, then run this again."
  done
  remove_leftover_domains
  undefine net-
  rm -f "$records"
}
remove_pool() {
  refuse_if_retained
  ! is_foreign pool- "$name" || return 0
  remove_leftover_domains
  undefine pool-
  while read -r volume; do rm -f "$pool/$volume" "$pool/$volume.part"; done <"$state/volumes"
  [ ! -d "$pool" ] || rmdir --ignore-fail-on-non-empty "$pool"
}
note_volume() { grep -qxF "$1" "$state/volumes" || echo "$1" >>"$state/volumes"; }
refresh_pool() { ! is_ours pool- "$name" || ! is_active pool- "$name" || virsh -q pool-refresh "$name" >/dev/null; }
remove_volume() { rm -f "$pool/$1" "$pool/$1.part"; refresh_pool; }
touch "$state/volumes"
`;

export const pool: Step<{ host: HostAccess; uuid: string }> = {
  async apply({ host, uuid }) {
    const script = `${LIBVIRT}
claim pool- "$name"
[ -n "$(uuid_of pool- "$name")" ] || define pool-
(umask 066; mkdir -p "$pool")
! has restorecon || restorecon "$pool"
start pool- "$name"`;
    await runOnHost(host, script, { xml: poolXml(host, uuid) });
  },
  async remove({ host }) {
    await runOnHost(host, `${LIBVIRT}remove_pool`);
  },
};

const WRITE_RECORDS = `
mkdir -p "$state/records"
write_records() {
  (umask 022; mkdir -p "$(dirname "$records")"; find "$state/records" -type f | sort | xargs -r cat >"$records")
}
# libvirt restarts dnsmasq, and nothing else, when a range changes.
restart_dnsmasq() {
  ! virsh net-dumpxml "$name" | grep -q '<range ' || update_network delete ip-dhcp-range "$range"
  update_network add ip-dhcp-range "$range"
}
`;

export const network: Step<NetworkDefinition & { host: HostAccess; upstreamDns?: string[] }> = {
  async apply({ host, upstreamDns, ...definition }) {
    const { cidr, bridge } = definition;
    const script = `${LIBVIRT}${WRITE_RECORDS}
claim net- "$name"
printf '%s' "$upstream" >"$state/records/upstream"
write_records
present=$(virsh net-dumpxml --inactive "$name" 2>/dev/null || true)
case $present in
  *"<bridge name='$bridge'"*"<ip address='$gateway' prefix='$prefix'"*) restart_dnsmasq ;;
  "") define net- ;;
  *) stop net- "$name"; define net- ;;
esac
start net- "$name"`;
    await runOnHost(host, script, {
      xml: networkXml(host, definition),
      range: leaseRangeXml(cidr),
      bridge,
      gateway: addressAt(cidr, PLACES.gateway),
      prefix: cidr.split("/")[1] ?? "",
      upstream: upstreamDns ? `no-resolv\n${upstreamDns.map((server) => `server=${server}\n`).join("")}` : "",
    });
  },
  async remove({ host }) {
    await runOnHost(host, `${LIBVIRT}remove_network`);
  },
};

export interface Names {
  readonly host: HostAccess;
  readonly cidr: string;
  readonly id: string;
  /** The targets of each DNS name: IP addresses, or one other name. A name may start with `*.`. */
  readonly records: Record<string, string[]>;
  /**
   * A domain under which no other name resolves. The installer refuses a wildcard, such as nip.io's, directly under a
   * cluster's domain.
   */
  readonly closedDomain?: string;
}

async function addressesOf(host: HostAccess, target: string): Promise<string[]> {
  if (isIP(target)) return [target];
  // dnsmasq follows a CNAME only to a name that it serves itself, so the target is resolved here.
  const script = `getent ahostsv4 "$target" || fail "$target does not resolve. Publish it, then run this again."`;
  return [...new Set((await runOnHost(host, script, { target })).match(/^\S+/gm))];
}

export const names: Step<Names> = {
  async apply({ host, cidr, id, records, closedDomain }) {
    let lines = closedDomain ? `local=/${closedDomain}/\n` : "";
    for (const [name, targets] of Object.entries(records)) {
      for (const address of (await Promise.all(targets.map((target) => addressesOf(host, target)))).flat())
        lines += name.startsWith("*.") ? `address=/${name.slice(2)}/${address}\n` : `host-record=${name},${address}\n`;
    }
    const script = `${LIBVIRT}${WRITE_RECORDS}
printf '%s' "$lines" >"$state/records/$id.names"
write_records
restart_dnsmasq`;
    await runOnHost(host, script, { id, lines, range: leaseRangeXml(cidr) });
  },
  async remove({ host, cidr, id }) {
    const script = `${LIBVIRT}${WRITE_RECORDS}
rm -f "$state/records/$id.names"
if is_ours net- "$name"; then write_records; restart_dnsmasq; fi`;
    await runOnHost(host, script, { id, range: leaseRangeXml(cidr) });
  },
};

/** Creates a VM's disk, and never touches one that exists. `domainUuid` reruns the step when the VM is recreated. */
export const volume: Step<{ host: HostAccess; name: string; sizeGiB: number; domainUuid: string }> = {
  async apply({ host, name, sizeGiB }) {
    const script = `${LIBVIRT}
note_volume "$volume"
start pool- "$name"
refresh_pool
[ -e "$pool/$volume" ] || virsh -q vol-create-as "$name" "$volume" "$size" --format qcow2 --allocation 0 >/dev/null`;
    await runOnHost(host, script, { volume: name, size: `${sizeGiB}G` });
  },
  async remove({ host, name }) {
    await runOnHost(host, `${LIBVIRT}remove_volume "$volume"`, { volume: name });
  },
};

const RELEASE_ADDRESS = `
release_address() {
  ! virsh net-dumpxml "$name" | grep -q "<host mac='$mac'" || update_network delete ip-dhcp-host "$anyReservation"
}
`;

function domainValues({ name, mac }: DomainDefinition): Record<string, string> {
  return { domain: name, mac, anyReservation: reservationXml({ mac }) };
}

/** A running VM is not restarted, so a new definition takes effect at its next boot. */
export const domain: Step<{ host: HostAccess; domain: DomainDefinition; networkUuid: string }> = {
  async apply({ host, domain: definition }) {
    const script = `${LIBVIRT}${RELEASE_ADDRESS}
claim "" "$domain"
! is_ours "" "$domain" || [ "$(uuid_of "" "$domain")" = "$uuid" ] || remove_domain "$domain"
release_address
update_network add ip-dhcp-host "$reservation"
define ""
start net- "$name"
start "" "$domain"`;
    await runOnHost(host, script, {
      ...domainValues(definition),
      uuid: definition.uuid,
      xml: domainXml(host, definition),
      reservation: reservationXml(definition),
    });
  },
  async remove({ host, domain: definition }) {
    const script = `${LIBVIRT}${RELEASE_ADDRESS}
remove_domain "$domain"
! is_ours net- "$name" || release_address`;
    await runOnHost(host, script, domainValues(definition));
  },
};
