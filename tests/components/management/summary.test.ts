import assert from "node:assert/strict";
import { outlineOf } from "../../../components/hosted-cluster/outline";
import { parseRelease } from "../../../components/input/release";
import { summaryText } from "../../../components/management/summary-text";

const running = (version, ...newer) => ({
  spec: { release: parseRelease(newer[0]?.version ?? version) },
  status: { version: { history: [...newer, { state: "Completed", version }] } },
});
const pool = (nodes, more) => ({
  change: { live: { size: { replicas: nodes }, nodes }, size: { replicas: nodes }, causes: [], ...more },
});
const rolls = { causes: [{ key: "flavor", effect: "rolls" }] };

const outline = (name, facts) =>
  outlineOf({
    key: `clusters.${name}`,
    ref: { namespace: "clusters", name },
    release: parseRelease("4.20.4"),
    before: { object: running("4.20.4") },
    writesCluster: true,
    pools: [pool(2)],
    ...facts,
  });
const summary = (clusters, more) => summaryText({ clusters, removals: [], errors: [], plan: [], ...more }).split("\n");

describe("the summary of a preview", () => {
  const upgrade = { release: parseRelease("4.21.0") };
  const autoscaled = { live: { size: { min: 1, max: 5 }, nodes: 0 }, size: { min: 1, max: 5 } };

  for (const [facts, line] of [
    [{ ...upgrade, pools: [pool(4, rolls), pool(2, rolls)] }, "4.20.4 -> 4.21.0, replaces 6 nodes"],
    [
      { ...upgrade, before: { object: running("4.20.4", { state: "Partial", version: "4.21.0" }) } },
      "4.20.4 -> 4.21.0",
    ],
    [{ ...upgrade, writesCluster: false }, ""],
    [{ pools: [pool(3, { ...rolls, inPlace: true })] }, "updates 3 nodes in place"],
    [{ pools: [pool(3, { causes: [{ effect: "rolls", uncertain: true }] })] }, "may roll 3 nodes"],
    [{ pools: [pool(3, { ...rolls, size: { replicas: 1 } })] }, "replaces 1 node, removes 2 nodes"],
    [{ pools: [pool(0, { live: undefined, size: { min: 2, max: 4 } })] }, "adds 1 pool, adds 2 nodes"],
    [{ pools: [pool(0, autoscaled)] }, ""],
    [{ writes: ["a", "b", "c", "d", "e"] }, "changes a, b, c and 2 more, and leaves its nodes as they are"],
    [{ pools: [{ ...pool(2, rolls), trouble: "stuck" }] }, "replaces 2 nodes, and is NOT HEALTHY now"],
    [{ before: undefined, pools: [pool(2, { live: undefined })] }, "new at 4.20.4, with 2 nodes"],
  ])
    it(`says "${line}"`, () => assert.equal(outline("web", facts).effects.join(", "), line));

  it("puts deletions and refusals before the changes, and counts each cluster once", () => {
    const clusters = [outline("api", { pools: [pool(1, rolls)] }), outline("shop", upgrade), outline("shop2", {})];
    const removals = [
      { id: "clusters/old" },
      { id: "clusters/old", pool: { name: "old-general", nodes: 3 } },
      { id: "clusters/moved", isLetGo: true },
    ];
    const errors = [{ key: "clusters.shop.release" }, { key: "management" }];
    assert.deepEqual(summary(clusters, { removals, errors }), [
      "Summary: 5 clusters: 1 deleted, 1 let go, 1 refused, 1 changed, 1 untouched. Replaces 1 node. Nothing is applied until the errors are mended.",
      "  ! old: WILL BE DELETED with its nodes, its volumes and all its data",
      "  ! moved: leaves the stack, and keeps running",
      "  ! shop: REFUSED: see the errors for clusters.shop.release",
      "  ! the stack: REFUSED: see the errors for management",
      "  * api: replaces 1 node",
      "  = 1 pool is untouched",
      "End of summary.",
    ]);
  });

  it("has three lines for a thousand untouched clusters, and a line for each of a thousand deletions", () => {
    const names = Array.from({ length: 1000 }, (_, index) => `c${index}`);
    assert.equal(summary(names.map((name) => outline(name, {}))).length, 3);
    assert.equal(summary([], { removals: names.map((name) => ({ id: `clusters/${name}` })) }).length, 1002);
  });
});
