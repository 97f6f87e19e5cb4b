import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { NODE_POOL } from "../../sandbox/common/kubernetes";
import { eventually } from "../../sandbox/processes";
import { World } from "../../sandbox/simulator/world";

describe("what the simulated controllers see", () => {
  it("costs no request for a kind until the server has its group", async () => {
    const [asked, events] = [[], Object.assign(new PassThrough(), { socket: { unref() {} } })];
    const world = new World({
      async request(path) {
        asked.push(path.split("/").at(-1));
        const items = path.endsWith("nodepools") ? [{ metadata: { name: "general" } }] : [];
        return { items, metadata: { resourceVersion: "1" } };
      },
      watch: async ({ kind }) => (kind === "APIService" ? events : new Promise(() => {})),
    });
    assert.deepEqual(await world.all(NODE_POOL), []);
    assert.deepEqual(asked, ["apiservices"]);

    const object = { metadata: { name: "v1beta1.hypershift.openshift.io", resourceVersion: "2" } };
    events.write(`${JSON.stringify({ type: "ADDED", object })}\n`);
    await eventually("the pool", 10, async () => (await world.all(NODE_POOL)).length === 1);
  });
});
