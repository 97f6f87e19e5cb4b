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

    let activity = 0;
    world.onActivity(() => activity++);
    const object = { metadata: { name: "v1beta1.hypershift.openshift.io", resourceVersion: "2" } };
    events.write(`${JSON.stringify({ type: "ADDED", object })}\n`);
    await eventually("the pool", 10, async () => (await world.all(NODE_POOL)).length === 1);
    assert.equal(activity, 1, "a change wakes a quiet simulator");
  });

  it("counts as activity while a stage needs more time, so that its end is noticed at once", () => {
    const world = new World({});
    let activity = 0;
    world.onActivity(() => activity++);
    const object = { metadata: { uid: "one" } };
    assert.deepEqual([world.elapsed(object, "instant", 0), activity], [true, 0]);
    assert.deepEqual([world.elapsed(object, "start"), activity], [false, 1]);
  });
});
