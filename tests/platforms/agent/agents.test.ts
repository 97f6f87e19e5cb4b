import assert from "node:assert/strict";
import fc from "fast-check";
import { assessArrival, assessFitness } from "../../../platforms/agent/agents";
import { hostAddresses } from "../../../platforms/agent/endpoints";
import { redacted } from "../../../platforms/agent/infra-env-manifest";
import { fitted, machineName } from "../../../platforms/agent/names";
import { normalizeMac } from "../../../platforms/agent/settings";
import { dnsLabel } from "../../../components/input/fields";
import { deepMerge } from "../../../components/input/json";

const MAC = "52:54:00:ab:cd:01";
const HOST = { owner: "p.s", resourceName: "web-w0", hostname: "w0", pool: "web-a", arch: "arm64", method: "manual" };
const APPROVED = {
  metadata: {
    labels: { "pulumi-hypershift/stack": "p.s", "pulumi-hypershift/pool": "web-a" },
    annotations: { "pulumi-hypershift/resource": "web-w0", "pulumi-hypershift/boot": "manual" },
  },
  spec: { approved: true, hostname: "w0" },
};
const BOUND = { spec: { clusterDeploymentName: { name: "web" } } };
const interfaces = [{ macAddress: "02:00:00:00:00:01" }, { macAddress: "52-54-00-AB-CD-01" }];
const agent = (...changes) =>
  changes.reduce(deepMerge, {
    metadata: { name: "one" },
    spec: {},
    status: { inventory: { cpu: { architecture: "aarch64" }, interfaces } },
  });
const condition = (type, status) => ({ status: { conditions: [{ type, status }] } });

describe("finding a host's Agent", () => {
  const assess = (agents, host = {}) => assessArrival(agents, MAC, { ...HOST, ...host }, "look at it");

  it("reads a MAC in any case and with any separator", () => {
    for (const written of ["52:54:00:AB:CD:01", "52-54-00-ab-cd-01", "5254.00ab.cd01", "525400ABcd01"])
      assert.equal(normalizeMac(written), MAC);
    assert.equal(normalizeMac("52:54:00:ab:cd"), undefined);
  });

  it("matches any interface, and waits for an inventory", () => {
    assert.equal(assess([agent()]).state, "done");
    assert.equal(assess([agent({ status: null })]).state, "waiting");
  });

  it("names the MACs that did appear, for the sake of a typing mistake", () => {
    const { detail } = assessArrival([agent()], "52:54:00:ab:cd:02", HOST, "look at it");
    assert.match(detail, /unapproved Agents have .*52-54-00-AB-CD-01; look at it/);
  });

  it("passes over a silent twin, and never chooses between two live ones", () => {
    const twin = { metadata: { name: "two" } };
    assert.equal(assess([agent(twin, condition("Connected", "False")), agent()]).state, "done");
    assert.match(assess([agent(twin), agent()]).message, /two, one all have the MAC/);
  });

  for (const [change, message] of [
    [{ arch: "amd64" }, /is aarch64, and its pool is amd64/],
    [{ owner: "p.other" }, /belongs to the stack p\.s/],
    [{ hostname: "w1" }, /is the running node w0/],
    [{ pool: "web-b" }, /running node of the pool web-a/],
    [{ method: "bmc" }, /running node with `boot: manual`/],
  ]) {
    it(`fails a running node that is declared with ${JSON.stringify(change)}`, () => {
      const { state, message: said } = assess([agent(APPROVED, BOUND)], change);
      assert.equal(state, "failed");
      assert.match(said, message);
    });
  }
});

describe("a pool's hosts", () => {
  const failing = (category) => ({
    status: { validationsInfo: { [category]: [{ id: "check", status: "failure", message: "why" }] } },
  });

  it("fail soon on hardware, and get time for their clock", () => {
    const hardware = assessFitness([agent(APPROVED, failing("hardware"))], [HOST], 1);
    assert.deepEqual(hardware, { state: "failing", message: "host w0 fails validation (check: why)" });
    assert.equal(assessFitness([agent(APPROVED, failing("network"))], [HOST], 1).state, "waiting");
  });

  it("are enough without a spare that is unfit", () => {
    const hosts = [HOST, { ...HOST, resourceName: "web-w1", hostname: "w1" }];
    const agents = [agent(APPROVED, condition("Validated", "True"))];
    assert.equal(assessFitness(agents, hosts, 1).state, "done");
    assert.equal(assessFitness(agents, hosts, 2).message, "host w1 is not approved");
  });

  it("fail soon if their pool's own selector passes them over", () => {
    const agents = [agent(APPROVED, condition("Validated", "True"), { metadata: { labels: { size: "small" } } })];
    const stateWith = (size) => assessFitness(agents, [HOST], 1, { matchLabels: { size } }).state;
    assert.deepEqual(["small", "large"].map(stateWith), ["done", "failing"]);
  });

  it("give ingress one address per family, from the machine network", () => {
    const links = [
      { macAddress: "02:00:00:00:00:01", ipV4Addresses: ["10.1.0.5/24"] },
      { macAddress: MAC, ipV4Addresses: ["10.2.0.5/24"], ipV6Addresses: ["fe80::1/64", "2001:db8::5/64"] },
    ];
    const arrival = { mac: MAC, agent: agent({ status: { inventory: { interfaces: links } } }) };
    const clusterNetwork = ["10.132.0.0/14"];
    assert.deepEqual(hostAddresses(arrival, { clusterNetwork }), ["10.2.0.5"]);
    assert.deepEqual(hostAddresses(arrival, { clusterNetwork, machineNetwork: ["10.1.0.0/24"] }), ["10.1.0.5"]);
    assert.deepEqual(hostAddresses(arrival, { clusterNetwork: [...clusterNetwork, "fd01::/48"] }), [
      "10.2.0.5",
      "2001:db8::5",
    ]);
  });
});

describe("the agent platform's names and messages", () => {
  it("stay valid and apart however long they get", () => {
    const name = fc.stringMatching(/^[a-z][a-z0-9-]{40,60}[a-z]$/);
    fc.assert(
      fc.property(name, (start) => {
        const [one, other] = [fitted(`${start}a`, "ppc64le"), fitted(`${start}b`, "ppc64le")];
        assert.ok(dnsLabel.safeParse(one).success && one !== other);
        assert.ok(machineName("p.s", "web", start).length <= 47);
      }),
    );
    assert.notEqual(machineName("p.dev", "web-w0", "w0"), machineName("p.prod", "web-w0", "w0"));
  });

  it("hold neither the image's token nor the pull secret", () => {
    assert.doesNotMatch(
      redacted("GET https://i/byapikey/t0k.en/4.20/x.iso and https://i/initrd?api_key=t0k.en&a=b"),
      /t0k/,
    );
    assert.doesNotMatch(redacted('invalid data: {"auths":{"r":{"auth":"t0k"}}}'), /t0k/);
  });
});
