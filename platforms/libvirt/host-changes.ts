import { hostsLines, type LabAddresses } from "./plan";
import { ENVIRONMENT, exportFolder, type HostAccess, STATE_ROOT, stateFolder, word } from "./shell";

export const PUBLISHED_PORTS = [6443, 443, 80];

type Names = LabAddresses;

/** A change that the lab needs on the KVM host, outside libvirt. */
export type HostChange =
  | { readonly kind: "forwarding" }
  | { readonly kind: "firewall"; readonly openings: { readonly interface: string; readonly port: number }[] }
  | { readonly kind: "nfs"; readonly cidr: string }
  | { readonly kind: "haproxy"; readonly address: string; readonly masters: string[]; readonly nodes: string[] }
  | { readonly kind: "forward"; readonly address: string; readonly api: string; readonly ingress: string }
  | ({ readonly kind: "hosts" } & Names)
  | {
      readonly kind: "networkmanager" | "systemd-resolved";
      readonly domain: string;
      readonly gateway: string;
      readonly bridge: string;
    };

/** `undo` must be safe to repeat. It is stored on the host before `apply` runs, which may add to it with `on_undo`. */
export interface Scripts {
  readonly apply: string;
  readonly undo: string;
}

function all(...parts: Scripts[]): Scripts {
  return {
    apply: parts.map(({ apply }) => apply).join("\n"),
    undo: parts
      .map(({ undo }) => undo)
      .reverse()
      .join("\n"),
  };
}

function file(path: string, lines: readonly string[]): Scripts {
  return {
    apply: `put ${word(path)} ${word(lines.join("\n"))}`,
    undo: `rm -f ${word(path)}`,
  };
}

/** Runs `command` after these parts are applied, and again after they are undone. */
function thenRun(command: string, ...parts: Scripts[]): Scripts {
  return all({ apply: "", undo: command }, ...parts, { apply: command, undo: "" });
}

function service(name: string, unit: string[], settings: string[], wantedBy = "multi-user.target"): Scripts {
  const path = `/etc/systemd/system/${name}.service`;
  const lines = [
    "[Unit]",
    `Description=${name}`,
    ...unit,
    "[Service]",
    ...settings,
    "[Install]",
    `WantedBy=${wantedBy}`,
  ];
  return all(thenRun("systemctl daemon-reload", file(path, lines)), {
    apply: `systemctl enable --now ${word(name)}`,
    undo: `[ ! -e ${word(path)} ] || systemctl disable --now ${word(name)}`,
  });
}

/** Runs a separate HAProxy instance, so that the host's haproxy.cfg is left alone. */
function haproxy(id: string, { address, masters, nodes }: HostChange & { kind: "haproxy" }): Scripts {
  const path = `/etc/haproxy/${id}.cfg`;
  const config = [
    ...["global", "  user haproxy", "  group haproxy", "  maxconn 2000"],
    ...["defaults", "  mode tcp", "  balance source", "  option redispatch 1", "  retries 5"],
    ...["  timeout connect 3s", "  timeout client 1h", "  timeout server 1h"],
    ...PUBLISHED_PORTS.flatMap((port) => [
      `listen port-${port}`,
      `  bind ${address}:${port}`,
      ...(port === 6443 ? masters : nodes).map((node) => `  server ${node} ${node}:${port} check inter 2s rise 1`),
    ]),
  ];
  const selinux = `if has getsebool && getsebool haproxy_connect_any 2>/dev/null | grep -q 'off$'; then
  on_undo 'ls /etc/haproxy/pulumi-hypershift-*.cfg >/dev/null 2>&1 || setsebool -P haproxy_connect_any 0'
  setsebool -P haproxy_connect_any 1
fi`;
  return all(
    file(path, config),
    { apply: `haproxy -c -q -f ${word(path)}\n${selinux}`, undo: "" },
    service(
      `${id}-haproxy`,
      ["Wants=network-online.target", "After=network-online.target"],
      ["Type=notify", `ExecStart=/usr/sbin/haproxy -Ws -f ${path}`, "Restart=always", "RestartSec=5"],
    ),
  );
}

/** libvirt's firewall rejects new connections into a NAT network, so the accept must come earlier in the same table. */
function forward(id: string, folder: string, { address, api, ingress }: HostChange & { kind: "forward" }): Scripts {
  const path = `${folder}/forward.sh`;
  const translations = PUBLISHED_PORTS.map(
    (port) => `ip daddr ${address} tcp dport ${port} dnat to ${port === 6443 ? api : ingress};`,
  ).join(" ");
  const chains = ["prerouting", "output"].map(
    (hook) => `chain ${hook} { type nat hook ${hook} priority -100; ${translations} };`,
  );
  const accept = `-m conntrack --ctstate DNAT --ctorigdst ${address} -j ACCEPT`;
  const script = [
    "set -e",
    ENVIRONMENT,
    `nft delete table ip ${id} 2>/dev/null || true`,
    `while iptables -w -D FORWARD ${accept} 2>/dev/null; do :; done`,
    `for handle in $(nft -a list chain ip libvirt_network forward 2>/dev/null | sed -n 's/.*"${id}" # handle //p'); do`,
    '  nft delete rule ip libvirt_network forward handle "$handle"',
    "done",
    '[ "$1" = start ] || exit 0',
    "# This returns once libvirt has written its own rules.",
    "virsh net-list >/dev/null",
    `nft ${word(`table ip ${id} { ${chains.join(" ")} }`)}`,
    "if nft list chain ip libvirt_network forward >/dev/null 2>&1; then",
    `  nft ${word(`insert rule ip libvirt_network forward ct status dnat ct original ip daddr ${address} accept comment "${id}"`)}`,
    "else",
    `  iptables -w -I FORWARD 1 ${accept}`,
    "fi",
  ];
  const daemons = "libvirtd.service virtnetworkd.service firewalld.service nftables.service";
  return all(
    file(path, script),
    { apply: "", undo: `[ ! -e ${word(path)} ] || sh ${word(path)} stop` },
    service(
      `${id}-forward`,
      [`After=${daemons}`, `PartOf=${daemons}`],
      ["Type=oneshot", "RemainAfterExit=yes", `ExecStart=/bin/sh ${path} start`],
    ),
  );
}

/**
 * A port is closed again only if a stack opened it, and only by the last stack that needs it. firewalld opens a port
 * for a whole zone, and the bridges of all labs are in the zone `libvirt`.
 */
function firewall({ openings }: HostChange & { kind: "firewall" }): Scripts {
  const undoFiles = `${STATE_ROOT}/*/*.undo`;
  const open = `open_port() {
  if has firewall-cmd && firewall-cmd --state >/dev/null 2>&1; then
    zone=$(firewall-cmd --get-zone-of-interface="$1" 2>/dev/null) || zone=$(firewall-cmd --get-default-zone)
    for when in "" --permanent; do
      closing="close_port '$zone' $2 '$when'"
      if ! firewall-cmd -q $when --zone="$zone" --query-port="$2/tcp"; then
        on_undo "$closing"
        firewall-cmd -q $when --zone="$zone" --add-port="$2/tcp"
      elif grep -qxF "$closing" ${undoFiles}; then
        on_undo "$closing"
      fi
    done
  elif has ufw && ufw status | grep -q '^Status: active'; then
    ufw show added | grep -qF "allow in on $1 to any port $2 proto tcp" && return
    on_undo "ufw delete allow in on $1 to any port $2 proto tcp"
    ufw allow in on "$1" to any port "$2" proto tcp
  fi
}`;
  const close = `close_port() {
  [ "$(grep -lxF "close_port '$1' $2 '$3'" ${undoFiles} | wc -l)" -le 1 ] || return 0
  if firewall-cmd --state >/dev/null 2>&1; then
    firewall-cmd -q $3 --zone="$1" --remove-port="$2/tcp"
  elif [ -n "$3" ] && command -v firewall-offline-cmd >/dev/null; then
    firewall-offline-cmd -q --zone="$1" --remove-port="$2/tcp"
  fi
}`;
  return {
    apply: [open, ...openings.map((one) => `open_port ${word(one.interface)} ${one.port}`)].join("\n"),
    undo: close,
  };
}

/** /etc/hosts is written in place, since it may be a mount. Our lines go first, which leaves the others unchanged. */
function hostsFile(id: string, names: Names): Scripts {
  const rewrite = (lines: string): string =>
    `(exec 8</etc/hosts; flock 8; text=$(printf '%s' ${word(lines)}; sed ${word(`/ # ${id}$/d`)} /etc/hosts && echo .); printf '%s' "\${text%.}" >/etc/hosts)`;
  return {
    apply: rewrite(
      hostsLines(names)
        .map((line) => `${line} # ${id}\n`)
        .join(""),
    ),
    undo: rewrite(""),
  };
}

export function scriptsFor(host: HostAccess, change: HostChange): Scripts {
  const id = `pulumi-hypershift-${host.name}`;
  // The checks of every stack read this line of the undo script to learn who publishes on the address.
  const published = (address: string): Scripts => ({ apply: "", undo: `# published on ${address}` });
  switch (change.kind) {
    case "forwarding":
      return all(file(`/etc/sysctl.d/90-${id}.conf`, ["net.ipv4.ip_forward = 1"]), {
        apply: "echo 1 >/proc/sys/net/ipv4/ip_forward",
        undo: "",
      });
    case "firewall":
      return firewall(change);
    case "nfs":
      return thenRun(
        "exportfs -ra",
        // The provisioner runs as root, and opens each volume's own folder to all users.
        { apply: `mkdir -p -m 700 ${word(exportFolder(host))}`, undo: "" },
        file(`/etc/exports.d/${id}.exports`, [
          `${exportFolder(host)} ${change.cidr}(rw,sync,no_root_squash,no_subtree_check)`,
        ]),
        { apply: "systemctl enable --now nfs-server", undo: "" },
      );
    case "haproxy":
      return all(published(change.address), haproxy(id, change));
    case "forward":
      return all(published(change.address), forward(id, stateFolder(host), change));
    case "hosts":
      return hostsFile(id, change);
    case "networkmanager":
      return thenRun(
        "nmcli general reload",
        file(`/etc/NetworkManager/conf.d/${id}.conf`, ["[main]", "dns=dnsmasq"]),
        file(`/etc/NetworkManager/dnsmasq.d/${id}.conf`, [`server=/${change.domain}/${change.gateway}`]),
      );
    case "systemd-resolved": {
      const { bridge, domain, gateway } = change;
      const device = `sys-subsystem-net-devices-${bridge.replaceAll("-", "\\x2d")}.device`;
      const commands = [`dns ${bridge} ${gateway}`, `domain ${bridge} ~${domain}`, `default-route ${bridge} false`];
      const settings = [
        ...commands.map((command) => `ExecStart=resolvectl ${command}`),
        `ExecStop=-resolvectl revert ${bridge}`,
      ];
      return service(
        `${id}-resolver`,
        [`BindsTo=${device}`, `After=${device}`],
        ["Type=oneshot", "RemainAfterExit=yes", ...settings],
        device,
      );
    }
  }
}
