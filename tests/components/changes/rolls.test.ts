import assert from "node:assert/strict";
import { output } from "@pulumi/pulumi";
import { findChanges } from "../../../components/changes/compare";
import { causeOf, forecast } from "../../../components/changes/forecast";
import { Review } from "../../../components/changes/review";
import { upgradeRollsPools } from "../../../components/hosted-cluster/api-proxy";
import { checkRolls } from "../../../components/hosted-cluster/rolls";
import { CLUSTER_KEYS } from "../../../components/hosted-cluster/spec-keys";
import { advisories, assessCluster } from "../../../components/hosted-cluster/status";
import { deepMerge } from "../../../components/input/json";
import { parseRelease } from "../../../components/input/release";
import { compareConfigs } from "../../../components/node-pool/configs";
import { hasPrivateTopology } from "../../../platforms/azure/spec";
import { OPENSTACK_POOL_KEYS } from "../../../platforms/openstack/spec-keys";
import { CONFIG_MAP, HOSTED_CLUSTER, NODE_POOL, SECRET } from "../../../sandbox/common/kubernetes";
import { CONFIG_MARK } from "../../../sandbox/simulator/node-pools";
import { CLUSTER_SPEC, GENERAL, releaseOf, runningCluster, setSecret, WEB } from "../../support/simulated-world";

const snapshotOf = (world) => {
  const read = async (ref) => world.read(ref, ref);
  return { find: read, get: read };
};

/** Whether the simulated operator gives the pool a new boot configuration, once it has been woken. */
async function operatorRolls(world, edit) {
  const mark = () => world.read(NODE_POOL, GENERAL).metadata.annotations[CONFIG_MARK];
  const before = mark();
  edit();
  await world.settle();
  world.write(NODE_POOL, GENERAL, { metadata: { annotations: { woken: "yes" } } });
  await world.settle();
  return mark() !== before;
}

describe("the forecast for a change to a cluster, against the simulated operator", () => {
  const proxy = (more) => ({ configuration: { proxy: { httpsProxy: "http://proxy.example.com:3128", ...more } } });
  const blocking = (host) => ({ configuration: { image: { registrySources: { blockedRegistries: [host] } } } });
  const upgrade = { release: releaseOf("4.20.5") };
  const cases = [
    ["no edit to an image configuration", blocking("a.example"), {}, []],
    ["an edit to it", blocking("a.example"), blocking("b.example"), ["web.overrides.configuration.image"]],
    ["no edit to a proxy", proxy(), {}, []],
    ["an upgrade", {}, upgrade, []],
    ["an upgrade behind an HTTPS proxy", proxy({ noProxy: ".example.com" }), upgrade, ["web.release"]],
    ["an upgrade behind an HTTP proxy", proxy({ httpsProxy: undefined, httpProxy: "http://p.example" }), upgrade, []],
    ["an upgrade where noProxy names the API", proxy({ noProxy: "a.example,192.0.2.50" }), upgrade, []],
    ["an upgrade where noProxy names the service network", proxy({ noProxy: "172.31.0.0/16" }), upgrade, []],
    [
      "an upgrade of a private Azure cluster",
      { ...proxy(), platform: { azure: { topology: "Private" } } },
      upgrade,
      [],
    ],
    ["a TLS profile on 4.20", {}, { configuration: { apiServer: { tlsSecurityProfile: { type: "Modern" } } } }, []],
    ["the same SSH key under a new name", {}, { sshKey: { name: "other" } }, []],
    ["a new SSH key under a new name", {}, { sshKey: { name: "other" } }, ["web.sshKey"], "second key"],
    ["a new SSH key", {}, {}, ["web.sshKey"], "second key"],
    ["the same SSH key after its Secret was deleted", {}, {}, [], "first key", true],
    ["a new SSH key after its Secret was deleted", {}, {}, ["web.sshKey"], "second key", true],
  ];
  for (const [name, start, edit, expected, key = "first key", isDeleted] of cases) {
    it(`is ${expected.length > 0 ? "a roll" : "no roll"} for ${name}`, async () => {
      const world = await runningCluster(start);
      if (isDeleted) await world.remove(SECRET, { namespace: "clusters", name: "web-ssh-key" });
      const [object, spec] = [world.read(HOSTED_CLUSTER, WEB), deepMerge(deepMerge(CLUSTER_SPEC, start), edit)];
      const management = {
        inspect: (_key, _subject, run) => run(snapshotOf(world)),
        check: (_key, _subject, run) => run(),
      };
      const attachments = [{ role: "sshKey", kind: "Secret", name: spec.sshKey.name, data: { "id_rsa.pub": key } }];
      const causes = await checkRolls(
        {
          management,
          platform: { isPrivate: hasPrivateTopology },
          key: "web",
          spec,
          release: parseRelease(spec.release.image),
        },
        { manifest: { metadata: WEB, spec }, attachments },
        Promise.resolve({ object, changes: findChanges(CLUSTER_KEYS.rules, object, spec) }),
      );
      assert.deepEqual(
        causes.map((cause) => cause.key),
        expected,
      );
      const rolled = await operatorRolls(world, () => {
        setSecret(world, spec.sshKey.name, "id_rsa.pub", key);
        world.write(HOSTED_CLUSTER, WEB, { spec });
      });
      assert.equal(rolled, expected.length > 0);
    });
  }

  it("is unsure where operators read noProxy differently", () => {
    const answer = (noProxy) =>
      upgradeRollsPools(
        {
          metadata: WEB,
          spec: proxy({ noProxy }),
          status: { controlPlaneEndpoint: { host: "api.web.example.com", port: 6443 } },
        },
        upgrade,
      );
    assert.deepEqual(
      [".example.com", "example.com:6443", "172.16.0.0/12", "*", "api.web.example.com", "ample.com", "::1"].map(answer),
      ["maybe", "maybe", "maybe", "maybe", "no", "yes", "yes"],
    );
  });

  it("still sees a label whose value is empty", () => {
    const rules = [{ key: "selector", path: "selector", effect: "machines" }];
    const changes = findChanges(rules, { metadata: WEB, spec: {} }, { selector: { matchLabels: { gpu: "" } } });
    assert.equal(changes.length, 1);
  });

  it("sees a change whose value is an output, once that is known", async () => {
    const live = { metadata: WEB, spec: proxy() };
    const late = (httpsProxy) =>
      new Review("web", CLUSTER_KEYS.rules, proxy({ httpsProxy: output(httpsProxy) })).onceKnown(live);
    assert.deepEqual(
      [(await late("http://proxy.example.com:3128")).length, (await late("http://b.example")).length],
      [0, 1],
    );
  });
});

describe("the forecast for a pool's configs, against the simulated operator", () => {
  const quiet = "kind: MachineConfig\nspec:\n  kernelArguments: [quiet]\n";
  const pods = "kind: KubeletConfig\nspec: { kubeletConfig: { maxPods: 300 } }\n";
  const mirrors = "kind: ImageDigestMirrorSet\nspec: {}\n";
  const cases = [
    ["a comment", { a: quiet }, { a: `# Less noise.\n${quiet}` }, false],
    ["another layout", { a: quiet }, { a: "spec: { kernelArguments: ['quiet'] }\nkind: MachineConfig" }, false],
    ["a renamed key", { a: quiet, b: pods }, { b: pods, c: quiet }, false],
    ["two objects joined in one file", { a: quiet, b: pods }, { c: `${pods}---\n${quiet}` }, false],
    ["a new value", { a: quiet }, { a: quiet.replace("quiet", "loud") }, true],
    ["a renamed key with a new value", { a: quiet }, { b: quiet.replace("quiet", "loud") }, true],
    ["a removed key", { a: quiet, b: pods }, { a: quiet }, true],
    ["a comment in a kind that the operator hashes as text", { a: mirrors }, { a: `# Near.\n${mirrors}` }, true],
  ];
  const references = (configs) => Object.keys(configs).map((name) => ({ name }));
  const store = (world, configs) =>
    Object.entries(configs).forEach(([name, config]) =>
      world.write(CONFIG_MAP, { namespace: "clusters", name }, { data: { config } }),
    );

  for (const [name, before, after, expected] of cases) {
    it(`is ${expected ? "a roll" : "no roll"} for ${name}`, async () => {
      const world = await runningCluster({}, { config: references(before) }, (empty) => store(empty, before));
      const spec = { config: references(after) };
      const attachments = Object.entries(after).map(([key, config]) => ({
        name: key,
        role: key,
        entry: "config",
        data: { config },
      }));
      const plan = { manifest: { metadata: GENERAL, spec }, attachments };
      const { causes, sameConfig } = await compareConfigs(snapshotOf(world), plan, world.read(NODE_POOL, GENERAL));
      const listChanged = Object.keys(before).join() !== Object.keys(after).join();
      assert.equal(causes.length > 0 || (listChanged && !sameConfig), expected);
      const edit = () => (store(world, after), world.write(NODE_POOL, GENERAL, { spec }));
      assert.equal(await operatorRolls(world, edit), expected);
    });
  }
});

describe("the forecast's words", () => {
  const size = { replicas: 2 };
  const release = { key: "release", effect: "rolls" };
  const zone = causeOf(OPENSTACK_POOL_KEYS.rules.find(({ key }) => key === "availabilityZone"));
  const cases = [
    [{ causes: [{ ...release, withUpgrade: true }, release] }, "replaces 2 nodes twice (release)"],
    [
      { causes: [{ ...release, withUpgrade: true, uncertain: true }, release] },
      "replaces 2 nodes, perhaps twice (release)",
    ],
    [{ causes: [{ key: "tuningConfig", effect: "rolls", uncertain: true }] }, "may replace 2 nodes (tuningConfig)"],
    [{ causes: [zone], inPlace: true }, "has no effect under InPlace (availabilityZone)"],
    [
      { live: { size, nodes: 2, rolling: true }, causes: [release] },
      "goes on with a roll that is under way; replaces up to 2 nodes (release)",
    ],
    [{ live: { size, nodes: 2, rolling: true } }, "goes on with a roll that is under way"],
  ];
  for (const [change, expected] of cases) {
    it(`include "${expected}"`, () =>
      assert.equal(forecast({ live: { size, nodes: 2 }, size, inPlace: false, causes: [], ...change }), expected));
  }
});

describe("a cluster of the simulated operator", () => {
  const judge = (cluster) =>
    assessCluster(cluster, { release: parseRelease(cluster.spec.release.image), stage: "completed" });

  it("says why its upgrade is blocked", async () => {
    const world = await runningCluster();
    world.faults = { "web.upgrade": "blocked" };
    world.write(HOSTED_CLUSTER, WEB, { spec: { release: releaseOf("4.21.0") } });
    await world.settle();
    assert.match(judge(world.read(HOSTED_CLUSTER, WEB)).message, /not upgradeable; .*\(AdminAckRequired\): An admin/);
  });

  it("is done in spite of a broken identity provider, which is reported", async () => {
    const world = await runningCluster({}, {}, (empty) => (empty.faults = { "web.identity-provider": "no route" }));
    const cluster = world.read(HOSTED_CLUSTER, WEB);
    assert.equal(judge(cluster).state, "done");
    assert.match(advisories(cluster).join(), /ValidIDPConfiguration=False .*no route/);
  });
});
