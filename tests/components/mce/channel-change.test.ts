import assert from "node:assert/strict";
import { marked } from "../../../components/management/ownership";
import { channelChange, followChannel } from "../../../components/mce/channel-change";
import { subscriptionManifest } from "../../../components/mce/manifests";
import { mceSchema } from "../../../components/mce/settings";

const engineAt = (currentVersion) => ({ metadata: { name: "one" }, status: { phase: "Available", currentVersion } });
const operatorOf = (image) => ({ spec: { template: { spec: { containers: [{ name: "operator", image }] } } } });

function changeOf(from, to, version = "2.9.3", owner = "p.s") {
  const objects = {
    MultiClusterEngine: engineAt(version),
    Subscription: marked(subscriptionManifest(mceSchema.parse({ channel: from })), { owner }, "subscription"),
    Deployment: operatorOf("old"),
  };
  const live = { list: async ({ kind }) => [objects[kind]], get: async ({ kind }) => objects[kind] };
  return channelChange(live, { owner: "p.s", settings: mceSchema.parse({ channel: to }) });
}

/** Shows each wait the states of its kind in turn, and gives what it made of them. */
async function follow(states, conditions = []) {
  const seen = [];
  const change = await changeOf("stable-2.9", "stable-2.10");
  await followChannel(change, async ({ of, assess }) => {
    const related = [{ ...change.subscription, status: { conditions } }];
    seen.push(...states[of.kind].map((object) => assess([object], related).state));
    return { ok: seen.at(-1) === "done" };
  });
  return seen;
}

describe("a change of the engine's channel", () => {
  it("is followed only if this run moves the stack's own Subscription to a newer version", async () => {
    assert.equal((await changeOf("stable-2.9", "stable-2.10")).earlierImage, "old");
    assert.equal((await changeOf(undefined, "stable-2.10")).channel, "stable-2.10");
    assert.equal(await changeOf(undefined, "stable-2.9"), undefined);
    assert.equal(await changeOf("stable-2.10", "stable-2.10"), undefined);
    assert.equal(await changeOf("stable-2.10", "stable-2.9", "2.10.1"), undefined);
    assert.equal(await changeOf("stable-2.9", "nightly"), undefined);
    assert.equal(await changeOf("stable-2.9", "stable-2.10", "2.9.3", "p.other"), undefined);
  });

  it("is not over while the old engine is available, nor while the old operator runs", async () => {
    const states = {
      MultiClusterEngine: ["2.9.3", "2.10.0"].map(engineAt),
      Deployment: ["old", "new"].map(operatorOf),
    };
    assert.deepEqual(await follow(states), ["waiting", "done", "waiting", "done"]);
  });

  it("is given up early if OLM needs an approval or cannot resolve the channel", async () => {
    const states = { MultiClusterEngine: [engineAt("2.9.3")] };
    for (const condition of [{ type: "InstallPlanPending", reason: "RequiresApproval" }, { type: "ResolutionFailed" }])
      assert.deepEqual(await follow(states, [{ ...condition, status: "True" }]), ["failing"]);
  });
});
