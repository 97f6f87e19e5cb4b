import assert from "node:assert/strict";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { convertInstallConfig, isInstallConfig } from "../../platforms/libvirt/convert";
import { problemsIn } from "../../cli/stack-text";
import { deepMerge } from "../../components/input/json";
import { readStackFile } from "../../stacks/config/stack-file";
import { cli } from "../support/cli";
import { folderWith } from "../support/files";
import { PULL_SECRET, SSH_KEY } from "../support/stacks";

const pool = (name, replicas) => ({ name, replicas, architecture: "amd64", hyperthreading: "Enabled", platform: {} });
const FILLED = {
  apiVersion: "v1",
  baseDomain: "lab.example",
  metadata: { name: "demo", creationTimestamp: null },
  controlPlane: pool("master", 3),
  compute: [pool("worker", 2)],
  networking: {
    networkType: "OpenShiftSDN",
    machineNetwork: [{ cidr: "192.168.130.0/24" }],
    clusterNetwork: [{ cidr: "10.128.0.0/14", hostPrefix: 23 }],
    serviceNetwork: ["172.30.0.0/16"],
  },
  platform: { libvirt: { URI: "qemu+tcp://192.0.2.7/system", network: { if: "tt1" } } },
  publish: "External",
  pullSecret: PULL_SECRET,
  sshKey: `${SSH_KEY}\n`,
};

function convert(changes = {}) {
  const { config, notes } = convertInstallConfig(stringify(deepMerge(FILLED, changes)), "the file");
  assert.deepEqual(problemsIn({ ...config, pullSecret: PULL_SECRET }), []);
  return { config, libvirt: config.libvirt, notes: notes.join("\n") };
}

const at = (URI) => convert({ platform: { libvirt: { URI } } }).libvirt;

describe("convert, of an install-config.yaml", () => {
  it("keeps what still applies, and says what it changed", () => {
    const { config, notes } = convert({ fips: true });
    assert.deepEqual(config, {
      platform: "libvirt",
      sshKey: SSH_KEY,
      libvirt: {
        name: "demo",
        ssh: { host: "192.0.2.7" },
        network: { cidr: "192.168.130.0/24", bridge: "tt1" },
        lab: {
          ...{ baseDomain: "lab.example", release: "4.20.4", masters: { replicas: 3 }, workers: { replicas: 2 } },
          networking: { clusterNetwork: "10.128.0.0/14", hostPrefix: 23, serviceNetwork: "172.30.0.0/16" },
        },
      },
    });
    for (const change of [
      /became OVNKubernetes/,
      /TCP port is never opened/,
      /fips is left out/,
      /pullSecret is left out/,
    ])
      assert.match(notes, change);
  });

  const today = (platform, changes) =>
    convert(
      deepMerge({ platform: { libvirt: null, ...platform }, networking: { networkType: "OVNKubernetes" } }, changes),
    );

  it("takes a single node on the platform none", () => {
    const { libvirt, notes } = today(
      { none: {} },
      {
        controlPlane: { replicas: 1 },
        compute: [pool("worker", 0)],
        bootstrapInPlace: { installationDisk: "/dev/sda" },
      },
    );
    assert.deepEqual(libvirt, {
      ...{ name: "demo", sudo: true, network: { cidr: "192.168.130.0/24" } },
      lab: {
        ...{ baseDomain: "lab.example", release: "4.20.4", masters: { replicas: 1 }, workers: { replicas: 0 } },
        networking: { clusterNetwork: "10.128.0.0/14", hostPrefix: 23, serviceNetwork: "172.30.0.0/16" },
      },
    });
    assert.match(notes, /bootstrapInPlace is left out: the agent-based installer writes/);
    assert.match(notes, /names no KVM host/);
    assert.doesNotMatch(notes, /platform.libvirt|8 CPUs/);
  });

  it("takes the platform baremetal, and prints nothing of its hosts", () => {
    const baremetal = {
      ...{ apiVIPs: ["192.168.130.2"], ingressVIP: "192.168.130.3", provisioningNetwork: "Disabled" },
      libvirtURI: "qemu+ssh://root@kvm.example/system",
      hosts: [{ name: "m0", bmc: { address: "ipmi://192.0.2.9", username: "admin", password: "hidden-word" } }],
    };
    const { config, libvirt, notes } = today({ baremetal }, {});
    assert.deepEqual(libvirt.ssh, { host: "kvm.example", user: "root" });
    assert.deepEqual([libvirt.lab.masters, libvirt.lab.workers], [{ replicas: 3 }, { replicas: 2 }]);
    for (const key of ["apiVIPs", "ingressVIP", "provisioningNetwork", "hosts"])
      assert.match(notes, new RegExp(`platform.baremetal.${key} is left out`));
    assert.doesNotMatch(JSON.stringify(config) + notes, /hidden-word/);
  });

  it("keeps the IPv4 half of dual-stack networks, whichever comes first", () => {
    const networking = {
      machineNetwork: [{ cidr: "fd2e:6f44::/64" }, { cidr: "192.168.111.0/24" }],
      clusterNetwork: [
        { cidr: "fd01::/48", hostPrefix: 64 },
        { cidr: "10.132.0.0/14", hostPrefix: 24 },
      ],
      serviceNetwork: ["172.31.0.0/16", "fd02::/112"],
    };
    const { libvirt, notes } = today({ none: {} }, { networking });
    assert.equal(libvirt.network.cidr, "192.168.111.0/24");
    assert.deepEqual(libvirt.lab.networking, {
      ...{ clusterNetwork: "10.132.0.0/14", hostPrefix: 24, serviceNetwork: "172.31.0.0/16" },
    });
    assert.equal(notes.match(/loses its IPv6 network/g).length, 3);
  });

  it("fits a machine network and a name that a lab cannot have", () => {
    for (const [cidr, fitted] of [
      ["192.168.111.64/27", "192.168.111.0/24"],
      ["10.0.0.0/12", "10.0.0.0/16"],
    ]) {
      const { libvirt, notes } = today({ none: {} }, { networking: { machineNetwork: [{ cidr }] } });
      assert.equal(libvirt.network.cidr, fitted);
      assert.ok(notes.includes(`${cidr} became ${fitted}`));
    }
    const named = (name) => today({ none: {} }, { metadata: { name } }).libvirt.name;
    assert.deepEqual(["4x.edge", "single-node-openshift-lab", "single-node-openshif-t"].map(named), [
      ...["lab-4x-edge", "single-node-openshift", "single-node-openshif"],
    ]);
  });

  it("turns a topology that the installer refuses into one that it takes", () => {
    const one = convert({ controlPlane: { replicas: 1 } });
    assert.deepEqual(one.libvirt.lab.workers, { replicas: 0 });
    assert.match(one.notes, /refuses workers beside one master[^]*8 CPUs/);
    for (const replicas of [2, 5])
      assert.deepEqual(convert({ controlPlane: { replicas } }).libvirt.lab.masters, { replicas: 3 });
  });

  it("finds the host in each kind of URI, and drops a password", () => {
    assert.deepEqual([at("qemu:///system").ssh, at("qemu+tcp://192.168.122.1/system").ssh], [undefined, undefined]);
    assert.equal(at("qemu:///system").sudo, true);
    const { ssh, sudo } = at("qemu+ssh://me:hidden@[2001:db8::1]:2222/system?keyfile=/k");
    assert.deepEqual({ ssh, sudo }, { ssh: { host: "2001:db8::1", user: "me", port: 2222 }, sudo: true });
  });

  it("takes the template before anything is filled in", () => {
    const blank = "< CHANGEME this >";
    const { config, libvirt } = convert({
      ...{ baseDomain: blank, pullSecret: blank, sshKey: blank },
      ...{ controlPlane: pool("master", blank), compute: [pool("worker", blank)] },
      platform: { libvirt: { URI: `qemu+tcp://${blank}/system` } },
    });
    assert.doesNotMatch(JSON.stringify(config), /CHANGEME/);
    assert.deepEqual([libvirt.lab.masters, libvirt.lab.workers], [{ replicas: 1 }, { replicas: 0 }]);
  });

  const clean = stringify(FILLED);
  const forms = {
    "a document mark and comments": `# my lab\n---\n${clean.replace("v1", "v1 # fixed")}`,
    "every line indented": clean.replace(/^/gm, "    "),
    JSON: JSON.stringify(FILLED, undefined, "\t"),
    "quoted counts": clean.replace(/replicas: (\d)/g, 'replicas: "$1"'),
    "a pull secret without quotes": stringify({ ...FILLED, pullSecret: JSON.parse(PULL_SECRET) }),
  };
  for (const [form, text] of Object.entries(forms)) {
    it(`gives the same for ${form}`, () => {
      assert.ok(isInstallConfig(text));
      assert.deepEqual(convertInstallConfig(text, "the file").config, convert().config);
    });
  }

  it("refuses what it cannot convert, and quotes no secret", () => {
    const refuses = (text, pattern) => assert.throws(() => convertInstallConfig(text, "the file"), pattern);
    refuses(stringify({ ...FILLED, platform: { aws: {} } }), /the file has no `platform.libvirt`/);
    refuses(clean.replace("amd64", "s390x"), /architecture is "s390x"/);
    refuses(
      `baseDomain: a\npullSecret: '${PULL_SECRET}\n`,
      /^Error: the file is not valid YAML: [a-z ]+ at line \d. Correct that line.$/,
    );
  });

  it("prints a stack file that passes check once it has a pull secret, from a file saved on Windows", async () => {
    const cwd = folderWith({ "install-config.yaml": `\ufeff${clean.replaceAll("\n", "\r\n")}` });
    const { exitCode, stdout, stderr } = await cli(["convert", "install-config.yaml"], { cwd });
    assert.equal(exitCode, 0, stderr);
    assert.doesNotMatch(stdout + stderr, /dXNlcjpwYXNz/);
    assert.deepEqual(parse(stdout).config["hypershift:libvirt"], convert().libvirt);
    const files = {
      "Pulumi.lab.yaml": `${stdout}  hypershift:pullSecretFile: secret.json\n`,
      "secret.json": PULL_SECRET,
    };
    assert.deepEqual(readStackFile(join(folderWith(files), "Pulumi.lab.yaml")).warnings, []);
  });
});
