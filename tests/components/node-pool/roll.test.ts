import assert from "node:assert/strict";
import { Snapshot } from "../../../components/kubernetes/snapshot";
import { assessMachines, findMachineGroup, machineGroupRef } from "../../../components/node-pool/machines";
import { sizeOf } from "../../../components/node-pool/manifest";
import { PoolWait } from "../../../components/node-pool/roll";
import { interruptedCauses, WAKE_ANNOTATION, Waker } from "../../../components/node-pool/wake";
import { HttpError } from "../../../components/run/http";
import { condition, CONFIG_MAP, HOSTED_CLUSTER, NODE_POOL } from "../../../sandbox/common/kubernetes";
import { fleetOf } from "../../../sandbox/simulator/cluster-api";
import { CONFIG_MARK } from "../../../sandbox/simulator/node-pools";
import { GENERAL, runningCluster, setSecret, WEB } from "../../support/simulated-world";

const IN_PLACE = { management: { upgradeType: "InPlace" } };
const ZONE = { spec: { platform: { openstack: { availabilityZone: "az2" } } } };
const PROXY = { spec: { configuration: { proxy: { httpProxy: "http://proxy.example.com:3128" } } } };
const rolls = (key, more) => [{ key, effect: "rolls", ...more }];

const poolOf = (world) => world.read(NODE_POOL, GENERAL);
const groupOf = (world) => {
  const ref = machineGroupRef({ manifest: poolOf(world) });
  return world.read(ref, ref);
};
const machineNames = (world) => fleetOf(groupOf(world)).machines.map(({ name }) => name);
const markOf = (world) => poolOf(world).metadata.annotations[CONFIG_MARK];

/** Makes the edit and follows the pool, at one second a round, until the wait ends or its time is over. */
async function up(world, causes, edit = () => {}, { mayReadMachines = true, seconds = 100 } = {}) {
  const group = () => (mayReadMachines ? groupOf(world) : undefined);
  const before = { object: poolOf(world), group: group() };
  edit();
  const warnings = [];
  const wait = new PoolWait({
    goal: { size: sizeOf(poolOf(world).spec), version: "4.20.4" },
    inPlace: before.object.spec.management?.upgradeType === "InPlace",
    before,
    causes,
    grace: "20s",
    waker: new Waker({ mergePatch: async (ref, change) => world.write(NODE_POOL, ref, change) }, GENERAL),
    warn: (message) => warnings.push(message),
  });
  for (let second = 0; ; second++) {
    const progress = wait.assess(poolOf(world), group(), second * 1000);
    if (progress.state === "done" || second === seconds) return { ...progress, warnings };
    await world.round();
  }
}

describe("waiting for a pool of the simulated operator", () => {
  const DONE = { state: "done", warnings: [] };

  async function assertReplacesAll(world, ...args) {
    const old = machineNames(world);
    assert.deepEqual(await up(world, ...args), DONE);
    assert.deepEqual([machineNames(world).length, machineNames(world).filter((name) => old.includes(name))], [2, []]);
  }

  for (const size of [{}, { replicas: undefined, autoScaling: { min: 2, max: 5 } }]) {
    const kind = size.autoScaling ? "an autoscaled pool" : "a pool of fixed size";
    it(`ends a change of zone only when ${kind} has no old machine`, async () => {
      const world = await runningCluster({}, size);
      await assertReplacesAll(world, [{ key: "zone", effect: "machines" }], () =>
        world.write(NODE_POOL, GENERAL, ZONE),
      );
    });
  }

  for (const [name, kind, ref, change] of [
    ["zone", NODE_POOL, GENERAL, ZONE],
    ["proxy", HOSTED_CLUSTER, WEB, PROXY],
  ]) {
    it(`waits in a second run for a ${name} roll, which no Updating condition shows`, async () => {
      const world = await runningCluster();
      world.faults = { "web-general.hold-roll": "yes" };
      world.write(kind, ref, change);
      await world.settle();
      const statuses = ["UpdatingConfig", "UpdatingPlatformMachineTemplate", "AllMachinesReady", "Ready"].map(
        (type) => condition(poolOf(world), type).status,
      );
      assert.deepEqual(statuses, ["False", "False", "True", "True"]);
      assert.match((await up(world, [])).message, /^1 of 2 new machines made, 2 old left; AllNodesHealthy=False/);
      assert.match((await up(world, [], undefined, { mayReadMachines: false })).message, /NodeProvisioning/);
      world.faults = {};
      assert.deepEqual(await up(world, []), DONE);
      assert.equal(new Set(fleetOf(groupOf(world)).machines.map(({ template }) => template)).size, 1);
    });
  }

  it("waits in a second run for an update in place that no condition shows", async () => {
    const world = await runningCluster({}, IN_PLACE);
    const mark = markOf(world);
    world.faults = { "web-general.hold-roll": "yes" };
    world.write(HOSTED_CLUSTER, WEB, PROXY);
    await world.settle();
    assert.match((await up(world, [])).message, /Nodepool update in progress/);
    world.faults = {};
    assert.deepEqual(await up(world, []), DONE);
    assert.notEqual(markOf(world), mark);
  });

  it("waits for the pool's own mark where it may not read the machines", async () => {
    const world = await runningCluster();
    const edit = () => world.write(HOSTED_CLUSTER, WEB, PROXY);
    await assertReplacesAll(world, rolls("proxy", { unannounced: true }), edit, { mayReadMachines: false });
  });

  it("wakes the operator for a new SSH key, which it would not notice", async () => {
    const [unattended, world] = [await runningCluster(), await runningCluster()];
    const mark = markOf(unattended);
    setSecret(unattended, "web-ssh-key", "id_rsa.pub", "second key");
    await unattended.settle();
    assert.equal(markOf(unattended), mark);
    await assertReplacesAll(world, rolls("sshKey"), () => setSecret(world, "web-ssh-key", "id_rsa.pub", "second key"));
  });

  it("takes up the new SSH key of a run that was interrupted before the roll began", async () => {
    const world = await runningCluster();
    const edit = () => setSecret(world, "web-ssh-key", "id_rsa.pub", "second key");
    assert.equal((await up(world, rolls("sshKey"), edit, { seconds: 0 })).message, "waiting for the roll to begin");
    await world.settle();
    await assertReplacesAll(world, interruptedCauses(poolOf(world)));
    assert.equal(poolOf(world).metadata.annotations[WAKE_ANNOTATION], undefined);
  });

  it("warns of a forecast roll that never begins, and does not hang on it", async () => {
    const world = await runningCluster();
    const { state, warnings } = await up(world, rolls("proxy", { unannounced: true }));
    await world.settle();
    assert.deepEqual(interruptedCauses(poolOf(world)), []);
    assert.equal(state, "done");
    assert.match(warnings.join(), /forecast \(proxy\) did not begin within 20s .* nodepool\/web-general/);
  });

  it("gives the ignition server's reason for a config that cannot be rendered", async () => {
    const world = await runningCluster();
    const config = "kind: MachineConfig\nspec: { config: { ignition: { version: 9.9.0 } } }";
    const { state, message } = await up(world, rolls("config"), () => {
      world.write(CONFIG_MAP, { namespace: "clusters", name: "broken" }, { data: { config } });
      world.write(NODE_POOL, GENERAL, { spec: { config: [{ name: "broken" }] } });
    });
    assert.equal(state, "failing");
    assert.match(message, /InvalidConfig.*invalid config version/);
  });

  it("warns of a rotated pull secret while the nodes run, and stops once a new node needs it", async () => {
    const world = await runningCluster();
    setSecret(world, "web-pull-secret", ".dockerconfigjson", '{"auths":{}}');
    world.faults = { "web.restart-ignition": "1" };
    await world.settle();
    assert.match((await up(world, [])).warnings.join(), /unable to boot: .*pull secret does not match hash/);
    const { state, message } = await up(world, [], () => world.write(NODE_POOL, GENERAL, { spec: { replicas: 3 } }));
    assert.equal(state, "failing");
    assert.match(message, /new name/);
  });
});

describe("a pool's machines", () => {
  const deployment = (status) => ({
    metadata: { name: "web-general", generation: 2 },
    spec: { replicas: 2 },
    status: { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2, ...status },
  });

  it("are done only if both of Cluster API's counts are current", () => {
    const statuses = [
      {},
      { v1beta2: { upToDateReplicas: 2 } },
      { v1beta2: { upToDateReplicas: 0 } },
      { observedGeneration: 1 },
    ];
    assert.deepEqual(
      statuses.map((status) => assessMachines(deployment(status), false, false).state),
      ["done", "done", "waiting", "waiting"],
    );
  });

  for (const allowed of [true, false]) {
    it(`take one request for a whole fleet, for an identity that may ${allowed ? "" : "not "}list them`, async () => {
      const [notes, metadata] = [new Set(), { name: "workers", namespace: "clusters-c7" }];
      let requests = 0;
      const live = new Snapshot({
        async list() {
          requests++;
          if (allowed) return [{ metadata }];
          throw new HttpError(403, "forbidden");
        },
      });
      const found = await Promise.all(
        Array.from({ length: 20 }, (_, index) => {
          const manifest = { metadata: { name: "workers", namespace: "clusters" }, spec: { clusterName: `c${index}` } };
          return findMachineGroup(live, machineGroupRef({ manifest }), { note: (_key, text) => notes.add(text) });
        }),
      );
      assert.deepEqual([requests, found.filter(Boolean).length, notes.size], allowed ? [1, 1, 0] : [1, 0, 1]);
    });
  }
});
