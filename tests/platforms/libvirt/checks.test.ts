import assert from "node:assert/strict";
import { checkCapacity, checkPlace, checkPool, checkSubnet, checkSystem } from "../../../platforms/libvirt/checks";
import { checkExport, checkFrontage, checkInstalled, fixedSettings } from "../../../platforms/libvirt/lab/checks";
import { planLab } from "../../../platforms/libvirt/lab/plan";
import { labSchema } from "../../../platforms/libvirt/lab/settings";
import { freshUuid } from "../../../platforms/libvirt/plan";
import { hostSchema } from "../../../platforms/libvirt/settings";

const OWNER = "hypershift.lab";
const NETWORK = { cidr: "192.168.126.0/24", bridge: "tt0" };
const HEALTHY = {
  ...{ isRoot: true, architecture: "x86_64", hasKvm: true, programs: ["virsh", "dnf"], cpus: 16, freeDiskGiB: 900 },
  memoryMiB: { total: 65536, available: 60000 },
  interfaces: { eth0: ["192.0.2.1"] },
  routes: [{ dst: "default", dev: "eth0" }],
  ...{ listeners: [], publishers: {}, domains: [], networks: [], pools: [], volumes: [], stateFiles: [] },
  owners: [],
};
const ours = (name) => ({ name, uuid: freshUuid(OWNER), bridge: "tt0", subnets: [NETWORK.cidr] });
const labWith = (settings) =>
  labSchema.parse({ baseDomain: "example.com", release: "4.20.4", masters: { replicas: 3 }, ...settings });

/** Runs every check against a host that differs from a healthy one by `live`, and gives what they report. */
function findings(live, { host = {}, lab: settings, digests = {}, needed = ["virsh"] } = {}) {
  const lines = [];
  const add = (level) => (key, message) => lines.push(`${level} ${key}: ${message}`);
  const report = { error: add("error"), warn: add("warn"), note: add("note") };
  const inspection = {
    live: { ...HEALTHY, ...live },
    report,
    owner: OWNER,
    settings: hostSchema.parse(host),
    hostKey: "host",
  };
  const lab = labWith(settings);
  const plan = planLab("ocp", NETWORK.cidr, lab);
  checkSystem(inspection, new Set(needed));
  checkPlace(inspection);
  checkPool(inspection);
  checkCapacity(
    inspection,
    plan.nodes.map((node) => ({ ...node, name: `ocp-${node.hostname}` })),
  );
  checkSubnet(inspection, "network", NETWORK);
  checkExport(inspection, "nfs", lab.nfs);
  checkInstalled(inspection, "lab", lab, plan, digests);
  checkFrontage(inspection, "publish", lab.publish);
  return lines.join("\n");
}

describe("the checks of a KVM host", () => {
  const disks = [0, 1, 2].map((index) => `ocp-master-${index}.qcow2`);
  const install = { fixed: fixedSettings(labWith()), digests: { sshKey: "old" }, complete: true };
  const installed = { install, volumes: disks, stateFiles: ["install", "nfs.undo"], exportHasData: true };
  const lowMemory = { memoryMiB: { total: 65536, available: 9000 } };

  const accepted = {
    "a healthy host": [{}],
    "its own installed lab, which has taken the memory and the ports": [
      {
        ...installed,
        ...lowMemory,
        domains: [0, 1, 2].map((index) => ours(`ocp-master-${index}`)),
        networks: [ours("ocp")],
        routes: [...HEALTHY.routes, { dst: NETWORK.cidr, dev: "tt0" }],
        listeners: ["192.0.2.1:443"],
        publishers: { "192.0.2.1": OWNER },
      },
    ],
    "a lab that has lost one master of three": [{ ...installed, volumes: disks.slice(1) }],
    "a VPN's routes, and a port on another address": [
      { routes: [...HEALTHY.routes, { dst: "128.0.0.0/1", dev: "tun0" }], listeners: ["127.0.0.1:80"] },
    ],
    "no libvirt, where it is to be installed": [
      { programs: ["dnf"], libvirtFault: "not found" },
      { host: { installPackages: true } },
    ],
    "another's files where an export would be, with none wanted": [
      { exportHasData: true },
      { lab: { nfs: { enabled: false } } },
    ],
  };
  for (const [title, [live, options]] of Object.entries(accepted))
    it(`accept ${title}`, () => assert.equal(findings(live, options), ""));

  const reported = [
    [{ isRoot: false }, /^error host.sudo: .* need root/],
    [{ hasKvm: false }, /^error host.virtualization: the host has no \/dev\/kvm/],
    [{ architecture: "aarch64" }, /^error host: the host is aarch64/],
    [{ programs: [] }, /^error host.installPackages: the host lacks virsh/],
    [
      { ...installed, libvirtFault: "no socket" },
      /^error host: libvirt does not answer/,
      { host: { installPackages: true } },
    ],
    [
      {},
      /^error host: the host lacks resolvectl, which/,
      { host: { installPackages: true }, needed: ["tar", "resolvectl"] },
    ],
    [{ dropsForwarding: true }, /^warn host: iptables drops forwarded packets/],
    [{ closedFolder: "/home/me" }, /^error host.imageDirectory: QEMU's user cannot enter \/home\/me/],
    [{ ...installed, closedFolder: "/home/me" }, /^warn host.imageDirectory: QEMU's user cannot enter/],
    [lowMemory, /^error host: the new VMs need 49152 MiB of memory, and 9000 MiB are free/],
    [lowMemory, /^warn host: the new VMs need/, { host: { overcommit: true } }],
    [{ freeDiskGiB: 80 }, /^error host: the new VMs fill about 90 GiB/],
    [{ freeDiskGiB: 200 }, /^warn host: the new disks may grow to 360 GiB/],
    [{ volumes: ["theirs.img"] }, /^error host.imageDirectory: .*\/ocp has files in it/],
    [
      { pools: [{ name: "ocp", uuid: freshUuid("other") }] },
      /^error host.name: the pool ocp exists, and this stack did not/,
    ],
    [
      { pools: [{ ...ours("old"), folder: "/var/lib/libvirt/images/old" }] },
      /^error host.name: cannot change from old/,
    ],
    [{ exportHasData: true, stateFiles: ["volumes"] }, /^error nfs: .*ocp.nfs has files that this stack did not make/],
    [
      { routes: [...HEALTHY.routes, { dst: "192.168.0.0/16", dev: "tun0" }] },
      /^error network.cidr: .* a route on tun0/,
    ],
    [{ listeners: ["*:443", "0.0.0.0:80"] }, /^error publish: these ports of 192.0.2.1 are in use: 443, 80/],
    [{ publishers: { "192.0.2.1": "other.lab" } }, /^error publish: the stack other.lab has the ports/],
    [{ routes: [] }, /^error publish.interface: the host has no default route. Set one of eth0/],
    [
      installed,
      /^error lab.masters.diskGiB: cannot change from 120 to 200/,
      { lab: { masters: { replicas: 3, diskGiB: 200 } } },
    ],
    [installed, /^error lab.baseDomain: cannot change/, { lab: { baseDomain: "example.org" } }],
    [installed, /^warn sshKey: differs from the one that the lab was installed with/, { digests: { sshKey: "new" } }],
    [{ ...installed, volumes: disks.slice(2) }, /^error lab: the disk of master-0, master-1 is gone, and etcd/],
    [{ install: { ...install, complete: false, expired: true } }, /^error lab: its image is over a day old/],
  ];
  for (const [live, pattern, options] of reported)
    it(`report ${pattern.source}`, () => assert.match(findings(live, options), pattern));
});
