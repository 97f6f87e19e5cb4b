import assert from "node:assert/strict";
import { join } from "node:path";
import { deepMerge } from "../../components/input/json";
import { readStackFile } from "../../stacks/config/stack-file";
import { render } from "../support/cli";
import { folderWith, stackFileText } from "../support/files";
import { exampleFile, graphOf } from "../support/graph";
import { problemsIn, PULL_SECRET } from "../support/stacks";

const SMALLEST = {
  platform: "libvirt",
  pullSecretFile: "pull-secret.json",
  libvirt: { lab: { baseDomain: "example.com", release: "4.20.4" } },
};

function libvirtFile(...changes) {
  const text = stackFileText(changes.reduce((config, change) => deepMerge(config, change), SMALLEST));
  return join(folderWith({ "Pulumi.lab.yaml": text, "pull-secret.json": PULL_SECRET }), "Pulumi.lab.yaml");
}

const host = (libvirt) => ({ libvirt });
const lab = (keys) => host({ lab: keys });
const cluster = (keys) => ({ clusters: { web: { baseDomain: "example.com", release: "4.20.4", ...keys } } });
const pool = (a) => cluster({ nodePools: { a } });

describe("a libvirt stack", () => {
  const refusals = [
    [/masters\.replicas: is 2, and etcd needs/, lab({ masters: { replicas: 2 } })],
    [/workers\.replicas: must be 0 with one master/, lab({ workers: { replicas: 1 } })],
    [/masters\.cpus: 4 is less than the 8 CPUs that a single node needs/, lab({ masters: { cpus: 4 } })],
    [/masters\.memoryMiB: 16 is less than the 16384 MiB/, lab({ masters: { memoryMiB: 16 } })],
    [/workers\.diskGiB: 16 is less than the 100 GiB/, lab({ workers: { diskGiB: 16 } })],
    [
      /workers\.replicas: 192\.168\.126\.0\/24 has room for 204/,
      lab({ masters: { replicas: 3 }, workers: { replicas: 205 } }),
    ],
    [/release: 4\.4\.0 has no agent-based installer/, lab({ release: "4.4.0" })],
    [/release: is an image/, lab({ release: "r.example/ocp:4.20.4-x86_64" })],
    [/clusterNetwork: overlaps the VMs' subnet/, host({ network: { cidr: "10.128.0.0/24" } })],
    [/network\.cidr: must be from a \/16 to a \/24/, host({ network: { cidr: "192.168.126.0/25" } })],
    [/network\.cidr: is an IPv6 network/, host({ network: { cidr: "fd00::/64" } })],
    [/publish\.interface: "System eno1" is not an interface's name/, lab({ publish: { interface: "System eno1" } })],
    [/publish\.interface: has no effect/, lab({ publish: { mode: "none", interface: "eth0" } })],
    [/users\.admin: user3 is another user's name/, lab({ users: { admin: "user3" } })],
    [/users\.password: is over 72 bytes/, lab({ users: { password: "ö".repeat(37) } })],
    [/pullSecret: is required/, { pullSecretFile: null }],
    [/lab\.install: is false, and `clusters` run on the lab/, lab({ install: false }), cluster()],
    [/nfs\.enabled: is false, and `clusters` need a StorageClass/, lab({ nfs: { enabled: false } }), cluster()],
    [
      /publish\.mode: is none, and this machine must/,
      host({ ssh: { host: "kvm.example" } }),
      lab({ publish: { mode: "none" } }),
      cluster(),
    ],
    [/management\.context: names another management cluster/, { management: { context: "other" } }, cluster()],
    [/configure\.resolver: is hosts/, { management: { operator: { mce: { targetNamespace: "engine" } } } }, cluster()],
    [/baseDomainPrefix: gives the domain ocp\.example\.com/, cluster({ baseDomainPrefix: "ocp" })],
    [
      /serviceNetwork: overlaps 172\.30\.0\.0\/16 of the lab's/,
      cluster({ networking: { serviceNetwork: ["172.30.0.0/16"] } }),
    ],
    [/a: its nodes cannot be named worker-<number>/, pool({ name: "worker" })],
    [/a\.arch: /, pool({ arch: "arm64" })],
    [/a\.autoScaling\.max: is over 200 VMs/, pool({ autoScaling: { min: 1, max: 201 } })],
    [/discovery\.enabled: is false, and the VMs boot/, cluster({ discovery: { enabled: false } })],
  ];
  for (const [pattern, ...changes] of refusals)
    it(`is refused with ${pattern.source}`, () =>
      assert.match(problemsIn(libvirtFile(...changes)).join("\n"), pattern));

  for (const text of ["a b", "a'b", 'a"b', "$(a)", "a<&>", "a\nb", "-o a", "../a"]) {
    it(`refuses ${JSON.stringify(text)} in every name and path`, () => {
      const file = libvirtFile(
        host({ name: text, imageDirectory: `/a/${text}`, network: { bridge: text }, ssh: { host: text, user: text } }),
        lab({
          baseDomain: text,
          publish: { interface: text },
          users: { admin: text },
          nfs: { storageClassName: text },
        }),
      );
      const keys = problemsIn(file).map((line) => /^libvirt\.([\w.]+):/.exec(line)[1]);
      assert.deepEqual(keys.sort(), [
        ...["imageDirectory", "lab.baseDomain", "lab.nfs.storageClassName", "lab.publish.interface", "lab.users.admin"],
        ...["name", "network.bridge", "ssh.host", "ssh.user"],
      ]);
    });
  }

  it("reads values as people type them", () => {
    const tools = { oc: "/home/me/.local/bin/oc" };
    const typed = lab({
      tools,
      baseDomain: "Example.com.",
      release: "v4.20.4",
      masters: { replicas: "3" },
      publish: { mode: "HAProxy" },
    });
    const clean = lab({ tools, masters: { replicas: 3 } });
    assert.deepEqual(readStackFile(libvirtFile(typed)).config, readStackFile(libvirtFile(clean)).config);
  });

  it("needs no pull secret to prepare a host", () => {
    assert.deepEqual(readStackFile(libvirtFile({ pullSecretFile: null }, lab({ install: false }))).warnings, []);
  });

  it("gives a published lab public records, and one that is not published none", async function () {
    this.timeout(60_000);
    const tsig = { name: "key", secret: "c2VjcmV0" };
    const dns = { dns: { provider: "rfc2136", zone: "example.com", server: "127.0.0.1", tsig } };
    const recordsWith = async (mode) =>
      (await graphOf(libvirtFile(dns, lab({ publish: { mode } })))).flatMap(
        ({ id }) => /Command::(lab-dns.*)/.exec(id)?.[1] ?? [],
      );
    const [published, hidden] = await Promise.all(["forward", "none"].map(recordsWith));
    assert.deepEqual([published.sort(), hidden], [["lab-dns-api", "lab-dns-apps"], []]);
  });

  it("renders a cluster on the lab with one replica, a node port, and a pool of its VMs", async function () {
    this.timeout(60_000);
    const objects = await render(exampleFile("libvirt-hosted"));
    const specOf = (kind) => objects.find((object) => object.kind === kind).spec;
    assert.equal(specOf("HostedCluster").controllerAvailabilityPolicy, "SingleReplica");
    assert.equal(specOf("HostedCluster").services[0].servicePublishingStrategy.nodePort.address, "192.168.126.11");
    assert.equal(specOf("NodePool").replicas, 2);
  });
});
