import assert from "node:assert/strict";
import { Snapshot } from "../../components/kubernetes/snapshot";
import { checkImports } from "../../components/mce/import-checks";
import { mceSchema } from "../../components/mce/settings";
import { ENGINE, MANAGED_CLUSTER } from "../../sandbox/agent/engine-kinds";
import { autoImport, clusterNamespaces, managedClusters } from "../../sandbox/agent/imports";
import { HOSTED_CLUSTER, NAMESPACE } from "../../sandbox/common/kubernetes";
import { SimulatedWorld, WEB } from "../support/simulated-world";

describe("the check of a cluster's name, against the stand-in for the engine's imports", () => {
  const available = { status: { conditions: [{ type: "Available", status: "True" }] } };

  async function settle(world) {
    for (let count = 0; count < 8; count++, world.rounds++) {
      for (const controller of [autoImport, managedClusters, clusterNamespaces])
        for (const object of await world.all(controller.kind)) await controller.reconcile(object, world);
    }
  }

  /** Checks the cluster `web`, then makes and deletes it whatever the check said. */
  async function comeAndGo(prepare) {
    const world = new SimulatedWorld();
    world.write(ENGINE, { name: "engine" }, { status: { phase: "Available" } });
    prepare(world);
    await settle(world);
    const errors = [];
    const live = new Snapshot({ list: (collection) => world.all(collection) });
    await checkImports(live, [{ key: "web", ...WEB }], mceSchema.parse({}), { error: (key) => errors.push(key) });
    world.write(HOSTED_CLUSTER, WEB, available);
    await settle(world);
    await world.remove(HOSTED_CLUSTER, WEB);
    await settle(world);
    const kept = (kind) => world.read(kind, { name: "web" }) !== undefined;
    return { refused: errors.length > 0, namespace: kept(NAMESPACE), managed: kept(MANAGED_CLUSTER) };
  }

  it("refuses the name of a namespace that would be lost", async () => {
    const outcome = await comeAndGo((world) => world.write(NAMESPACE, { name: "web" }, {}));
    assert.deepEqual(outcome, { refused: true, namespace: false, managed: false });
  });

  it("accepts it once the namespace is retained", async () => {
    const metadata = { annotations: { "open-cluster-management.io/retain-namespace": "" } };
    const outcome = await comeAndGo((world) => world.write(NAMESPACE, { name: "web" }, { metadata }));
    assert.deepEqual(outcome, { refused: false, namespace: true, managed: false });
  });

  it("refuses the name of a cluster that would be detached", async () => {
    const outcome = await comeAndGo((world) => world.write(HOSTED_CLUSTER, { ...WEB, namespace: "team" }, available));
    assert.deepEqual(outcome, { refused: true, namespace: false, managed: false });
  });
});
