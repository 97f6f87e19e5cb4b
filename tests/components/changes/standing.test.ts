import assert from "node:assert/strict";
import { findChanges } from "../../../components/changes/compare";
import { asStored, describeField } from "../../../components/changes/fields";
import { describeDrift, judgeStanding } from "../../../components/changes/standing";
import { CLUSTER_KEYS } from "../../../components/hosted-cluster/spec-keys";
import { deepMerge } from "../../../components/input/json";
import { checkScaledOutside } from "../../../components/node-pool/checks";
import { UNKNOWN } from "../../../components/run/unknown";

const OPERATOR = "hypershift-operator-manager";

const WANTED = {
  metadata: { name: "web", labels: { "pulumi-hypershift/stack": "a.b", team: "shop" } },
  spec: {
    replicas: 2,
    nodeDrainTimeout: "90m",
    management: { autoRepair: false },
    platform: { flavor: "large", size: "8192Mi" },
    taints: [{ key: "gpu" }],
  },
};

const RECORDED = deepMerge(WANTED, { metadata: { uid: "one", resourceVersion: "9" } });

function fieldsOf(patch) {
  const isLeaf = typeof patch !== "object" || Array.isArray(patch);
  const kept = isLeaf ? [] : Object.entries(patch).filter(([, value]) => value !== null);
  return Object.fromEntries(kept.map(([key, value]) => [`f:${key}`, fieldsOf(value)]));
}

/** The object after a merge patch. The server gives each changed field to the writer, and a removed one to nobody. */
function patched(patch, manager = "kubectl-patch", object = RECORDED) {
  const fieldsV1 = fieldsOf(patch);
  const managedFields = JSON.stringify(patch).includes("null") ? [] : [{ manager, fieldsV1 }];
  return deepMerge(deepMerge(object, patch), { metadata: { resourceVersion: "10", managedFields } });
}

async function judge(copies, now = copies.before) {
  let reads = 0;
  const standing = await judgeStanding(
    { wanted: WANTED, recorded: RECORDED, recordedInputs: WANTED, ignored: [], ...copies },
    async () => (reads++, now),
  );
  const summary = [standing.state, ...(standing.fields ?? []).map(describeField)].join(" ");
  return { ...standing, summary, reads };
}

describe("how an object stands after the engine has dealt with it", () => {
  it("is not left out by a run that has no targets, whatever a transform made of it", async () => {
    const sent = deepMerge(RECORDED, { spec: { replicas: 5 } });
    const copies = { recorded: sent, recordedInputs: deepMerge(WANTED, { spec: { replicas: 5 } }), before: sent };
    assert.equal((await judge(copies)).summary, "leftOut spec.replicas");
    assert.equal((await judge({ ...copies, isWholeRun: true })).summary, "unchanged");
  });

  const edits = [
    ["a changed field", { spec: { platform: { flavor: "small" } } }, "spec.platform.flavor"],
    ["a removed field", { spec: { nodeDrainTimeout: null } }, "spec.nodeDrainTimeout"],
    ["a flag that was turned on", { spec: { management: { autoRepair: true } } }, "spec.management.autoRepair"],
    ["a count of zero", { spec: { replicas: 0 } }, "spec.replicas"],
    ["a changed item", { spec: { taints: [{ key: "cpu" }] } }, "spec.taints"],
    ["an emptied list", { spec: { taints: [] } }, "spec.taints"],
    ["a changed label", { metadata: { labels: { team: "" } } }, "metadata.labels.team"],
    [
      "a duration that the operator respelt after an edit",
      { spec: { nodeDrainTimeout: "5m0s" } },
      "spec.nodeDrainTimeout",
      OPERATOR,
    ],
  ];
  for (const [name, patch, field, manager] of edits)
    it(`is edited after ${name}`, async () =>
      assert.equal((await judge({ before: patched(patch, manager) })).summary, `edited ${field}`));

  const harmless = [
    ["nothing", {}],
    ["a field that the stack does not set", { spec: { arch: "arm64" }, metadata: { labels: { more: "x" } } }],
    ["Go's spelling", { spec: { nodeDrainTimeout: "1h30m0s", platform: { size: "8Gi" } } }, OPERATOR],
    ["a zero value that Go leaves out", { spec: { management: null } }, OPERATOR],
    ["a zero value inside an item", { spec: { taints: [{ key: "gpu", value: "" }] } }, OPERATOR],
    ["a value of the operator's own", { spec: { platform: { flavor: "resolved" } } }, OPERATOR],
  ];
  for (const [name, patch, manager] of harmless) {
    it(`is unchanged after ${name}, and costs no request`, async () => {
      const { summary, reads, longerLists } = await judge({ before: patched(patch, manager) });
      assert.deepEqual([summary, reads, longerLists], ["unchanged", 0, []]);
    });
  }

  it("notes items that a person added, which no refresh would remove", async () => {
    const patch = { spec: { taints: [{ key: "gpu" }, { key: "more" }] } };
    const { summary, longerLists } = await judge({ before: patched(patch) });
    assert.deepEqual([summary, longerLists], ["unchanged", [["spec", "taints"]]]);
    assert.deepEqual((await judge({ before: patched(patch, OPERATOR) })).longerLists, []);
  });

  it("is missing only if a second look does not find it either", async () => {
    assert.equal((await judge({})).summary, "missing");
    assert.equal((await judge({}, RECORDED)).summary, "written");
  });

  it("is written when the run undoes an edit, and names that edit", async () => {
    const recorded = deepMerge(RECORDED, { metadata: { resourceVersion: "11" } });
    const { summary, reads } = await judge({ recorded, before: patched({ spec: { replicas: 5 } }) });
    assert.deepEqual([summary, reads], ["written spec.replicas", 0]);
  });

  it("is written when a dry run adds only an annotation", async () => {
    const added = { metadata: { annotations: { new: "yes" } } };
    const copies = { wanted: deepMerge(WANTED, added), recorded: deepMerge(RECORDED, added), before: RECORDED };
    assert.equal((await judge(copies)).summary, "written");
  });

  for (const [name, change, field] of [
    ["a new value", { replicas: 3 }, "spec.replicas"],
    ["a new field", { arch: "arm64" }, "spec.arch"],
    ["a removed field", { nodeDrainTimeout: null }, "spec.nodeDrainTimeout"],
    ["a removed item", { taints: [] }, "spec.taints"],
  ]) {
    it(`is left out, and not edited, when the state lacks ${name}`, async () => {
      const wanted = deepMerge(WANTED, { spec: change });
      assert.equal((await judge({ wanted, before: RECORDED })).summary, `leftOut ${field}`);
    });
  }

  it("is unchanged where a webhook changed what was sent, or a value is not known yet", async () => {
    const recorded = deepMerge(RECORDED, { spec: { replicas: 3 } });
    assert.equal((await judge({ recorded, before: recorded })).summary, "unchanged");
    const wanted = deepMerge(WANTED, { spec: { platform: UNKNOWN } });
    assert.equal((await judge({ wanted, before: RECORDED })).summary, "unchanged");
  });

  it("leaves out what the resource ignores", async () => {
    const before = patched({ spec: { replicas: 5, platform: { flavor: "small" } } });
    assert.equal((await judge({ before, ignored: ['spec["platform"]'] })).summary, "edited spec.replicas");
    assert.equal((await judge({ before, ignored: ["spec.*"] })).summary, "unchanged");
  });

  it("names a Secret's entry and its editor, and neither value", async () => {
    const wanted = asStored({ metadata: { name: "s" }, stringData: { "tls.key": "old" } });
    const recorded = { metadata: RECORDED.metadata, data: { "tls.key": "b2xk" } };
    const before = patched({ data: { "tls.key": "bmV3" } }, "kubectl-edit", recorded);
    assert.equal(
      describeDrift("Secret s", await judge({ wanted, recordedInputs: wanted, recorded, before })),
      'its Secret s was changed outside Pulumi (by kubectl-edit), in data["tls.key"]',
    );
  });

  it("says how to undo autoscaling that a person turned on, since a refresh cannot", () => {
    const warnings = (manager) => {
      const found = [];
      const pool = patched({ spec: { autoScaling: { min: 1, max: 3 } } }, manager);
      checkScaledOutside(pool, { replicas: 2 }, "p", { warn: (_key, message) => found.push(message) });
      return found.join();
    };
    assert.match(warnings("kubectl-edit"), /oc patch .*"autoScaling":null,"replicas":2/);
    assert.equal(warnings("pulumi-kubernetes-1"), "");
  });

  it("forecasts no roll for a key that a person added beside the stack's own", () => {
    const spec = { configuration: { proxy: { httpProxy: "http://proxy.example" } } };
    const added = { spec: { configuration: { proxy: { noProxy: "a.example" } } } };
    const changes = (manager) =>
      findChanges(CLUSTER_KEYS.rules, patched(added, manager, { metadata: {}, spec }), spec).length;
    assert.deepEqual([changes("kubectl-patch"), changes("pulumi-kubernetes-1")], [0, 1]);
  });
});
