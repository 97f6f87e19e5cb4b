import assert from "node:assert/strict";
import { hostConcerns } from "../../platforms/agent/stack/host-concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { render } from "../support/cli";
import { stackFile } from "../support/stacks";

const mac = (end) => `52:54:00:00:00:0${end}`;
const BMC = { address: "redfish-virtualmedia://bmc.example/1", username: "u", password: "p" };
const POWER = {
  powervs: { workspace: "crn:v1:bluemix:public:power-iaas:dal10:a/1:2::", subnet: "s", image: "i" },
  bastion: { host: "bastion.example", address: "10.0.0.2" },
};

const cluster = (hosts, more = {}, pool = {}) => ({
  baseDomain: "example.com",
  release: "4.20.4",
  nodePools: { a: { hosts, ...pool } },
  ...more,
});

function file({ web, ...others }, more = {}) {
  const clusters = { web: { ...web, nodePools: { general: null, ...web.nodePools } }, ...others };
  return stackFile({ platform: "agent", openstack: null, management: null, clusters, ...more });
}

const concernsOf = (...args) =>
  hostConcerns(readStackFile(file(...args)).config).map(
    ({ key, message, refusedIfNew }) => `${refusedIfNew ? "refused" : "warning"} ${key}: ${message}`,
  );

const link = (name, ip, more = {}) => ({
  name,
  type: "ethernet",
  ...(ip && { [ip.includes(":") ? "ipv6" : "ipv4"]: { enabled: true, address: [{ ip, "prefix-length": 24 }] } }),
  ...more,
});
const host = (end, links, interfaces, more = {}) => ({
  mac: mac(end),
  nmState: { config: { interfaces: links, ...more }, interfaces },
});
const two = [link("a"), link("b")];

describe("the concerns of an agent stack's hosts", () => {
  const cases = {
    "one MAC for two interfaces": [
      { w0: host(1, two, { a: mac(1), b: "52-54-00-00-00-01" }) },
      /^refused clusters\.web\.nodePools\.a\.hosts\.w0\.nmState\.interfaces\.b: repeats 52:54:00:00:00:01/,
    ],
    "a second MAC that two hosts have": [
      { w0: host(1, two, { a: mac(1), b: mac(9) }), w1: host(2, two, { a: mac(2), b: mac(9) }) },
      /^refused .*w1\.nmState\.interfaces\.b: .*of the host w0/,
    ],
    "the `mac` of a later host": [
      { w0: host(1, [link("a")], { a: mac(2) }), w1: { mac: mac(2) } },
      /^refused .*w0\.nmState\.interfaces\.a: .*of the host w1/,
    ],
    "another's MAC in nmstate's own text": [
      { w0: { mac: mac(1) }, w1: host(2, [link("a", "", { "mac-address": mac(1) })]) },
      /^refused .*w1\.nmState\.config\.interfaces\.0\.mac-address/,
    ],
    "one MAC for two interfaces in that text": [
      {
        w0: host(
          1,
          ["a", "b"].map((name) => link(name, "", { "mac-address": mac(1) })),
          { a: mac(1), b: mac(2) },
        ),
      },
      /^refused .*interfaces\.1\.mac-address: repeats/,
    ],
    "one address for two hosts, however it is written": [
      { w0: host(1, [link("a", "fd00::a")]), w1: host(2, [link("a", "FD00:0::000A")]) },
      /^refused .*w1\.nmState\.config\.interfaces\.0\.ipv6\.address\.0\.ip: fd00::a is also that of the host w0/,
    ],
    "one name for two interfaces": [
      { w0: host(1, [link("a"), link("a")], { a: mac(1) }) },
      /^refused .*interfaces\.1\.name: repeats a/,
    ],
    "an address among the default services": [
      { w0: host(1, [link("a", "172.31.4.4")]) },
      /^refused .*w0\.nmState.*172\.31\.4\.4 lies inside .*serviceNetwork, 172\.31\.0\.0\/16/,
    ],
    "a VLAN's address among the default pods": [
      { w0: host(1, [link("a"), link("a.7", "10.135.0.1", { type: "vlan" })]) },
      /^refused .*interfaces\.1\.ipv4.*clusterNetwork/,
    ],
    "a name server among the services": [
      { w0: host(1, [link("a")], undefined, { "dns-resolver": { config: { server: ["172.31.0.2"] } } }) },
      /^refused .*dns-resolver\.config\.server\.0: 172\.31\.0\.2/,
    ],
  };
  for (const [name, [hosts, expected]] of Object.entries(cases)) {
    it(`include ${name}`, () => {
      const [first, ...more] = concernsOf({ web: cluster(hosts) });
      assert.match(first, expected);
      assert.deepEqual(more, []);
    });
  }

  it("leave out a bond with its port's MAC, and addresses that are link-local or not in use", () => {
    const links = (end) => [
      link("a", "fe80::1", { "mac-address": mac(end) }),
      link("b", "", { "mac-address": mac(end) }),
      link("bond0", `192.0.2.${end}`, {
        type: "bond",
        "mac-address": mac(end),
        "link-aggregation": { port: ["a", "b"] },
      }),
      link("old", "172.31.0.9", { type: "vlan", state: "absent" }),
    ];
    assert.deepEqual(
      concernsOf({
        web: cluster({
          w0: host(1, links(1), { a: mac(1), b: mac(3) }),
          w1: host(2, links(2), { a: mac(2), b: mac(4) }),
        }),
      }),
      [],
    );
  });

  it("refuse a MAC that two clusters have, and only warn of an address", () => {
    const hosts = (end) => ({ w0: host(end, [link("a", "192.0.2.5"), link("b")], { a: mac(end), b: mac(9) }) });
    const found = concernsOf({ web: cluster(hosts(1)), shop: cluster(hosts(2)) });
    assert.match(
      found.join("\n"),
      /^refused .*interfaces\.b: .*\nwarning .*192\.0\.2\.5 is also that of clusters\..*$/,
    );
  });

  it("include a Power host's address and its bastion's", () => {
    const more = { networking: { serviceNetwork: ["10.0.0.0/16"] } };
    const web = cluster({ p0: { powervs: { ipAddress: "10.0.0.9" } } }, more, { arch: "ppc64le" });
    assert.deepEqual(
      concernsOf({ web }, { agent: POWER }).map((line) => line.split(":")[0].replace("refused clusters.web.", "")),
      ["nodePools.a.hosts.p0.powervs.ipAddress", "networking.serviceNetwork"],
    );
  });

  it("include a Power host that would boot the image of a `bmc` host", () => {
    const web = cluster({ p0: { boot: "powervs" }, p1: { mac: mac(1), bmc: BMC } }, {}, { arch: "ppc64le" });
    assert.match(concernsOf({ web }, { agent: POWER }).join(), /^refused .*hosts\.p0: .*without Metal3/);
  });

  it("name the stack file's own keys for what the assisted service refuses, where a cluster has InfraEnvs", () => {
    const proxy = { httpsProxy: "https://proxy.example" };
    const sshKey = "sk-ssh-ed25519@openssh.com AAAAGnNr";
    const keysOf = (more) =>
      concernsOf({ web: cluster({}, { proxy, ...more }) }, { sshKey }).map((line) => line.split(":")[0]);
    assert.deepEqual(keysOf({}), ["refused sshKey", "refused clusters.web.proxy.httpsProxy"]);
    assert.deepEqual(keysOf({ discovery: { enabled: false } }), []);
  });
});

describe("an agent stack with `bmc` and `manual` hosts of one architecture", function () {
  this.timeout(60_000);

  it("gives the `manual` ones an image of their own, and leaves the others where they were", async () => {
    const web = cluster({ byhand: host(1, [link("a", "192.0.2.5")]), managed: { mac: mac(2), bmc: BMC } });
    const objects = await render(file({ web }));
    const named = (wanted) => objects.filter(({ kind }) => kind === wanted);
    const names = (kind) => named(kind).map(({ metadata }) => metadata.name);
    assert.deepEqual(names("InfraEnv").sort(), ["web-amd64", "web-amd64-manual"]);
    assert.deepEqual(names("NMStateConfig").sort(), ["web-amd64-byhand", "web-amd64-manual-byhand"]);
    assert.equal(named("BareMetalHost")[0].metadata.labels["infraenvs.agent-install.openshift.io"], "web-amd64");
  });
});
