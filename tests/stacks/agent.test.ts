import assert from "node:assert/strict";
import { render } from "../support/cli";
import { problemsIn, stackFile } from "../support/stacks";

const MAC = "52:54:00:00:00:01";
const BMC = { address: "redfish-virtualmedia://bmc.example/1", username: "u", password: "p" };
const BASTION = {
  host: "bastion.example",
  address: "10.0.0.2",
  setUp: { subnet: "10.0.0.0/24", gateway: "10.0.0.1", nameservers: ["10.0.0.1"] },
};

function agentFile(web, more = {}) {
  const nodePools = { general: null, ...web.nodePools };
  return stackFile({
    platform: "agent",
    openstack: null,
    management: null,
    clusters: { web: { ...web, nodePools } },
    ...more,
  });
}

const pool = (keys) => ({ nodePools: { a: keys } });
const host = (keys) => pool({ hosts: { w0: keys } });

describe("an agent stack", () => {
  const refusals = [
    [pool({ replicas: 2, hosts: { w0: { mac: MAC } } }), /a\.replicas: 2 is more than the pool's 1 host/],
    [pool({ autoScaling: { min: 1, max: 2 }, hosts: { w0: { mac: MAC } } }), /autoScaling\.max: 2 is more/],
    [pool({ hosts: { w0: { mac: MAC }, w1: { mac: "5254.0000.0001" } } }), /w1: gives the MAC 52:54:00:00:00:01, as/],
    [pool({ hosts: { localhost: { mac: MAC } } }), /localhost cannot be a node's name/],
    [pool({ agentLabelSelector: { matchLabel: {} } }), /agentLabelSelector: .*Did you mean matchLabels/],
    [pool({ upgradeType: "Replace", hosts: { w0: { mac: MAC } } }), /a\.upgradeType: .*no spare host/],
    [
      host({ mac: MAC, installationDiskID: "/dev/sda", bmc: { ...BMC, rootDeviceHints: { deviceName: "/dev/sdb" } } }),
      /installationDiskID: is set together with bmc\.rootDeviceHints/,
    ],
    [
      {},
      /bastion\.address: 10\.0\.1\.2 is not in setUp\.subnet/,
      { agent: { bastion: { ...BASTION, address: "10.0.1.2" } } },
    ],
    [
      host({ powervs: { ipAddress: "10.0.1.9" } }),
      /powervs\.ipAddress: 10\.0\.1\.9 is not in the bastion's subnet/,
      { agent: { bastion: BASTION } },
    ],
    [host({}), /w0\.mac: is required with `boot: manual`/],
    [host({ mac: "52:54" }), /w0\.mac: "52:54" is not a MAC address/],
    [host({ boot: "powervs" }), /a\.arch: is amd64.*\n.*agent\.powervs: is required.*\n.*agent\.bastion: is required/],
    [host({ mac: MAC, bmc: { address: "ipmi://a", username: "u", password: "p" } }), /bmc\.address: .*virtual-media/],
    [host({ mac: MAC, nmState: { config: { interfaces: [] } } }), /nmState\.config\.interfaces: has no entry/],
    [{ ...host({ mac: MAC }), discovery: { enabled: false } }, /discovery\.enabled: is false, and the hosts/],
    [
      { release: "r.example/ocp:4.20.4-x86_64", nodePools: { a: {}, b: { arch: "ppc64le" } } },
      /^[^\n]*release: .*x86_64 alone, and the pool b[^\n]*$/,
    ],
    [{ services: { Ignition: { type: "LoadBalancer" } } }, /Ignition\.type: LoadBalancer does not work/],
    [{ services: { OAuthServer: { type: "NodePort" } } }, /OAuthServer\.type: NodePort needs an address/],
    [{ services: { APIServer: { type: "Route" } } }, /APIServer\.hostname: is required/],
    [
      { services: { Ignition: { hostname: "a.example" }, OAuthServer: { hostname: "a.example" } } },
      /gives the hostname a\.example, as/,
    ],
    [{ dnsTargets: { apps: ["192.0.2.1", "a.example"] } }, /dnsTargets\.apps: must be IP addresses, or else one/],
    [pool({ replicas: 1 }), /dnsTargets\.apps: is required/, { dns: { provider: "manual" } }],
    [
      pool({ arch: "aarch64" }),
      /osImages: has no image for 4\.20 on arm64/,
      { agent: { osImages: [{ mirrorVersion: "4.19.0" }] } },
    ],
    [
      {},
      /openshiftVersion: YAML reads this as the number 4\.2/,
      { agent: { osImages: [{ openshiftVersion: 4.2, streamUrl: "https://a.example" }] } },
    ],
    [{}, /imageStorage: is less than the 10Gi/, { agent: { imageStorage: "5Gi" } }],
    [
      {},
      /operator\.image: has no effect with `source: mce`/,
      { management: { operator: { source: null, image: "r.example/o:v1" } } },
    ],
    [
      {},
      /local-cluster: gives the managed cluster/,
      { clusters: { "local-cluster": { baseDomain: "a.example", release: "4.20.4" } } },
    ],
  ];
  for (const [web, message, more] of refusals) {
    it(`is refused with ${message}`, () => assert.match(problemsIn(agentFile(web, more)).join("\n"), message));
  }

  it("gives clusters that share an agent namespace one Role there", async function () {
    this.timeout(30_000);
    const cluster = { baseDomain: "example.com", release: "4.20.4", agentNamespace: "hardware" };
    const objects = await render(agentFile({}, { clusters: { web: { ...cluster, nodePools: null }, shop: cluster } }));
    assert.equal(objects.filter(({ kind }) => kind === "Role").length, 1);
  });

  it("gives each object its spelling of the architecture, and each pool its own selector", async function () {
    this.timeout(30_000);
    const nmState = { config: { interfaces: [{ name: "eth0", type: "ethernet" }] } };
    const nodePools = {
      arm: { arch: "aarch64", hosts: { w0: { mac: "52-54-00-00-00-AA", nmState }, w1: { mac: MAC } } },
      intel: { arch: "x86_64", replicas: 3 },
      old: { release: "4.19.9", agentLabelSelector: "none" },
    };
    const objects = await render(agentFile({ nodePools }));
    const specs = (wanted) => objects.filter(({ kind }) => kind === wanted).map(({ spec }) => spec);
    const [architecture, own] = ["inventory.agent-install.openshift.io/cpu-architecture", "pulumi-hypershift/pool"];
    assert.deepEqual(
      specs("NodePool").map(({ arch, replicas, platform }) => [arch, replicas, platform.agent.agentLabelSelector]),
      [
        ["arm64", 2, { matchLabels: { [architecture]: "aarch64", [own]: "web-arm" } }],
        [
          "amd64",
          3,
          {
            matchLabels: { [architecture]: "x86_64" },
            matchExpressions: [{ key: "pulumi-hypershift/host", operator: "DoesNotExist" }],
          },
        ],
        ["amd64", 0, undefined],
      ],
    );
    const images = specs("InfraEnv");
    assert.deepEqual(
      images.map(({ cpuArchitecture, osImageVersion }) => `${cpuArchitecture} ${osImageVersion}`),
      ["x86_64 4.19", "arm64 4.20"],
    );
    const network = objects.find(({ kind }) => kind === "NMStateConfig");
    assert.deepEqual(network.spec.interfaces, [{ name: "eth0", macAddress: "52:54:00:00:00:aa" }]);
    const picks = ({ nmStateConfigLabelSelector: { matchLabels } }) =>
      Object.entries(matchLabels).every(([key, value]) => network.metadata.labels[key] === value);
    assert.deepEqual(images.map(picks), [false, true]);
  });
});
