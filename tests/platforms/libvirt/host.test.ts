import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { change, tools } from "../../../platforms/libvirt/host-steps";
import { packages } from "../../../platforms/libvirt/packages";
import { network } from "../../../platforms/libvirt/resource-steps";
import { surveyHost } from "../../../platforms/libvirt/survey";
import { folderWith, writeFiles } from "../../support/files";
import { scratchHost } from "../../support/kvm-host";
import { useServer } from "../../support/server";

/** virsh where virtqemud runs and virtnetworkd does not, as after `systemctl start virtqemud` on a new RHEL. */
const WITHOUT_NETWORKS = `case "$*" in *net-*)
  echo "error: Failed to connect socket to '/var/run/libvirt/virtnetworkd-sock': No such file or directory" >&2; exit 1 ;;
esac`;

describe("a host with libvirt's modular daemons", () => {
  const install = async (programs) => {
    const host = scratchHost({ dnf: "", rpm: "", virsh: WITHOUT_NETWORKS, ...programs });
    await packages.apply({ host: host.access, programs: ["virsh"] });
    return host.calls(/^systemctl enable/);
  };

  it("is reported if one of them is down, and its network is not taken for gone", async () => {
    const { access } = scratchHost({ virsh: WITHOUT_NETWORKS, nft: "exit 1" });
    assert.match((await surveyHost(access)).libvirtFault, /virtnetworkd-sock/);
    await assert.rejects(network.remove({ host: access }), /virtnetworkd-sock/);
  });

  it("has the missing ones started", async () => {
    assert.deepEqual(await install({ systemctl: '[ "$1" != is-enabled ]' }), [
      "systemctl enable --now virtqemud.service virtnetworkd.socket virtstoraged.socket",
    ]);
    assert.deepEqual(await install({ systemctl: "", virsh: "" }), []);
  });

  it("keeps libvirtd if that is the one it uses", async () => {
    assert.deepEqual(await install({ systemctl: "" }), ["systemctl enable --now libvirtd.service"]);
  });
});

describe("the host's packages", () => {
  it("are asked of dnf only if they are missing, since it would upgrade the others", async () => {
    const host = scratchHost({ dnf: "", virsh: "", rpm: "case $3 in haproxy | iproute) exit 1 ;; esac" });
    await packages.apply({ host: host.access, programs: ["curl", "exportfs", "haproxy", "ip", "ss", "virsh"] });
    await packages.apply({ host: host.access, programs: ["exportfs"] });
    assert.deepEqual(host.calls(/^dnf/), ["dnf install -y haproxy iproute"]);
  });
});

describe("the survey of a host", () => {
  const capabilities = (id) =>
    `[ "$1" != capabilities ] || echo "<baselabel type='kvm'>system_u:system_r:svirt_t:s0</baselabel>
      <baselabel type='kvm'>+${id}:+${id}</baselabel>"`;

  // Only root may run a program as another user. For anyone else, this stand-in works the answer out from the folder's mode.
  const CHROOT = `id=\${1#*=}; [ "\${id%:*}" = "$(stat -c %u "$5")" ] || [ $(($(stat -c 0%a "$5") & 1)) = 1 ]`;
  const asAnotherUser = process.getuid() === 0 ? {} : { chroot: CHROOT };

  it("finds a folder that QEMU's user cannot enter", async () => {
    const closedWith = async (id, mode) => {
      const { root, access } = scratchHost({ virsh: capabilities(id), nft: "exit 1", ...asAnotherUser });
      chmodSync(root, mode);
      return (await surveyHost(access)).closedFolder === root;
    };
    assert.deepEqual(
      [await closedWith(107, 0o750), await closedWith(107, 0o751), await closedWith(process.getuid(), 0o700)],
      [true, false, false],
    );
  });

  it("finds that iptables drops what libvirt allows only in nftables", async () => {
    const drops = async (nft, policy) =>
      (await surveyHost(scratchHost({ virsh: "", nft, iptables: `echo "-P FORWARD ${policy}"` }).access))
        .dropsForwarding;
    assert.deepEqual(
      [await drops("", "DROP"), await drops("", "ACCEPT"), await drops("exit 1", "DROP")],
      [true, false, false],
    );
  });
});

describe("the ports in firewalld", () => {
  // As firewalld's src/firewall-cmd.in: each call exits with 252 while the daemon is stopped. A port is a file.
  const ports = (usual) => `when=${usual}
for word; do case $word in --permanent) when=permanent ;; --zone=*) zone=\${word#*=} ;; *-port=*) port=\${word#*=} ;; esac; done
file=$root/ports/$when-$zone-\${port%/tcp}
case "$*" in
  --get-zone-of-interface=tt*) echo libvirt ;;
  --get-zone-of-interface=*) echo "no zone" >&2; exit 2 ;;
  --get-default-zone) echo public ;;
  *--query-port*) test -e "$file" ;;
  *--add-port*) touch "$file" ;;
  *--remove-port*) rm -f "$file" ;;
esac`;
  const running = `[ ! -e $root/stopped ] || { echo "FirewallD is not running" >&2; exit 252; }\n`;
  let host;
  beforeEach(() => {
    host = scratchHost({ "firewall-cmd": running + ports("runtime"), "firewall-offline-cmd": ports("permanent") });
    writeFiles(host.root, { "ports/permanent-public-80": "", "ports/runtime-public-80": "" });
  });
  const open = () => readdirSync(join(host.root, "ports")).sort().join(" ");
  const of = (owner, ...openings) => ({
    host: { ...host.access, owner },
    role: "firewall",
    change: { kind: "firewall", openings: openings.map(([name, port]) => ({ interface: name, port })) },
  });

  it("are closed again, but for those that were open before", async () => {
    const lab = of("lab", ["eth0", 6443], ["eth0", 80]);
    await change.apply(lab);
    assert.equal(open(), "permanent-public-6443 permanent-public-80 runtime-public-6443 runtime-public-80");
    await change.remove(lab);
    assert.equal(open(), "permanent-public-80 runtime-public-80");
  });

  it("stay open until the last lab in their zone has gone", async () => {
    const [first, second] = [of("first", ["tt0", 2049]), of("second", ["tt1", 2049])];
    await change.apply(first);
    await change.apply(second);
    await change.remove(first);
    assert.match(open(), /permanent-libvirt-2049 .*runtime-libvirt-2049/);
    await change.remove(second);
    assert.doesNotMatch(open(), /2049/);
  });

  it("are closed for good while firewalld is stopped", async () => {
    const lab = of("lab", ["eth0", 443]);
    await change.apply(lab);
    writeFiles(host.root, { stopped: "" });
    await change.remove(lab);
    assert.doesNotMatch(open(), /permanent-public-443/);
  });
});

describe("the lab's tools", () => {
  const TOO_NEW = 'echo "./oc: /lib64/libc.so.6: version GLIBC_2.34 not found (required by ./oc)" >&2; exit 1';
  let mirror;
  const server = useServer(({ url }, response) => response.end(readFileSync(join(mirror, url.split("/").at(-1)))));

  /** Fetches from a mirror with these builds of `oc`, by archive. Gives the text of the one that was kept. */
  async function fetched(builds) {
    mirror = folderWith();
    const pack = (archive, program, text) => {
      chmodSync(join(writeFiles(mirror, { [program]: `#!/bin/sh\n${text}\n` }), program), 0o755);
      execFileSync("tar", ["-czf", `${archive}-4.20.4.tar.gz`, program], { cwd: mirror });
    };
    pack("openshift-install-linux", "openshift-install", "echo openshift-install 4.20.4");
    for (const [archive, text] of Object.entries(builds)) pack(`openshift-client-${archive}`, "oc", text);
    execFileSync("sh", ["-c", "sha256sum *.gz >sha256sum.txt"], { cwd: mirror });
    const { root, access } = scratchHost({});
    await tools.apply({ host: access, release: "4.20.4", mirror: server.url });
    assert.ok(existsSync(join(root, "state/lab/bin/openshift-install")));
    return readFileSync(join(root, "state/lab/bin/oc"), "utf8");
  }

  it("have the oc for RHEL 8 only where the usual one does not run", async () => {
    assert.match(await fetched({ linux: "echo usual", "linux-amd64-rhel8": "echo older" }), /usual/);
    assert.match(await fetched({ linux: TOO_NEW, "linux-amd64-rhel8": "echo older" }), /older/);
  });

  it("are refused if no oc runs", () =>
    assert.rejects(fetched({ linux: TOO_NEW }), /oc does not run on this host.* tools.oc.*GLIBC_2.34/));
});
