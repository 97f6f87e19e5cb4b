import assert from "node:assert/strict";
import { deepMerge } from "../../../components/input/json";
import { assessLeaving, leavingProblems } from "../../../components/node-pool/leaving";
import { LeavingMarks, mayHaveMarks } from "../../../components/node-pool/leaving-marks";
import { poolSchema } from "../../../components/node-pool/settings";
import { platformNamed } from "../../../platforms";
import { NODE_POOL } from "../../../sandbox/common/kubernetes";
import { MACHINE } from "../../../sandbox/simulator/machine-objects";
import { GENERAL, runningCluster } from "../../support/simulated-world";

const MARK = "cluster.x-k8s.io/delete-machine";
const DELETING = { metadata: { deletionTimestamp: "2026-01-01T00:00:00Z" } };
const UNHEALTHY = { status: { conditions: [{ type: "NodeHealthy", status: "Unknown" }] } };
const markedBy = (value) => ({ metadata: { annotations: { [MARK]: value } } });

/** Machines `m-a` and so on, with the nodes `node-a` and so on. `changes` are merged over them, by letter. */
function machines(letters, changes = {}) {
  return [...letters].map((letter) =>
    deepMerge(
      {
        metadata: { name: `m-${letter}`, namespace: "clusters-web", labels: { "cluster.x-k8s.io/set-name": "one" } },
        status: { nodeRef: { name: `node-${letter}` } },
      },
      changes[letter],
    ),
  );
}

describe("removeNodes", () => {
  const AT_TWO = { live: { spec: { replicas: 2 } } };
  const problems = (changes) =>
    leavingProblems({
      names: ["node-b"],
      replicas: 2,
      live: { spec: { replicas: 3 } },
      machines: machines("abc"),
      replacedBy: [],
      isReplacing: false,
      paused: false,
      controlPlaneVersion: "4.20.4",
      ...changes,
    }).join("\n");

  const ACCEPTED = {
    "a node's name": {},
    "a Machine's name, also beside its node's": { names: ["m-b", "node-b"] },
    "a Machine with no node": { names: ["m-b"], machines: machines("abc", { b: { status: null } }) },
    "every node": { names: ["m-a", "m-b", "m-c"], replicas: 0 },
    "an unhealthy neighbour, where a mark outranks it": { machines: machines("abc", { a: UNHEALTHY }) },
    "a mark that a killed run left": { machines: machines("abc", { a: markedBy("pulumi-hypershift") }) },
    "a shrink that is written and not yet begun": AT_TWO,
    "a node that is draining": { ...AT_TWO, machines: machines("abc", { b: DELETING }) },
    "a name that has gone": { ...AT_TWO, machines: machines("ac") },
    "a name that has gone, in a later roll": { ...AT_TWO, machines: machines("acd"), isReplacing: true },
    "a name that has gone, as the pool grows": { ...AT_TWO, machines: machines("ac"), replicas: 4 },
  };
  for (const [title, changes] of Object.entries(ACCEPTED))
    it(`accepts ${title}`, () => assert.equal(problems(changes), ""));

  const otherSet = { metadata: { labels: { "cluster.x-k8s.io/set-name": "two" } } };
  const REFUSED = {
    "an unknown name": [{ names: ["nod-c"] }, /^nod-c is not a node of this pool\. Did you mean node-c\?/],
    "more names than leave": [{ names: ["node-a", "node-b"] }, /names 2 nodes .* loses 1\. Set `replicas: 1`/],
    "fewer names than leave": [{ replicas: 1 }, /loses 2\. Set `replicas: 2`, or name every node/],
    "a pool that keeps its size": [{ replicas: 3 }, /loses none\. Set `replicas: 2`/],
    "a pool that still autoscales": [
      { live: { spec: { autoScaling: { min: 1, max: 5 } }, status: { replicas: 3 } } },
      /Set `replicas: 3` in a run of its own/,
    ],
    "an upgrade": [
      { replacedBy: [{ key: "clusters.web.release" }], live: { spec: { replicas: 3 }, status: { version: "4.20.4" } } },
      /with `release: 4\.20\.4` on the pool/,
    ],
    "a paused pool": [{ paused: true }, /pausedUntil/],
    "a roll in the same run": [{ replacedBy: [{ key: "flavor" }] }, /other nodes \(flavor\)/],
    "a roll under way": [{ isReplacing: true }, /middle of a roll/],
    "two MachineSets": [{ machines: machines("abc", { c: otherSet }) }, /middle of a roll/],
    "a pool that still grows": [{ live: { spec: { replicas: 4 } } }, /from 3 to 4 nodes/],
    "a neighbour that is being deleted": [{ machines: machines("abc", { a: DELETING }) }, /^node-a is being deleted/],
    "another's mark, even an empty one": [
      { machines: machines("abc", { c: markedBy("") }) },
      /^node-c was marked .* machines\.cluster\.x-k8s\.io\/m-c cluster\.x-k8s\.io\/delete-machine-`/,
    ],
    "an unhealthy neighbour, where it ties with a mark": [
      { machines: machines("abc", { a: UNHEALTHY }), controlPlaneVersion: "4.18.9" },
      /^node-a is unhealthy/,
    ],
  };
  for (const [title, [changes, expected]] of Object.entries(REFUSED))
    it(`refuses ${title}`, () => assert.match(problems(changes), expected));

  it("waits until the named Machines are gone, and fails if another went instead", () => {
    const states = [machines("abc"), machines("abc", { b: DELETING }), machines("ac"), machines("ab")].map(
      (found) => assessLeaving(found, ["node-b"], 2).state,
    );
    assert.deepEqual(states, ["waiting", "waiting", "done", "failing"]);
  });

  it("is refused with autoScaling and where pools have hosts, with what to do instead", () => {
    const refusal = (platform, more) =>
      poolSchema(platformNamed(platform).schema().pool.limits).safeParse({ removeNodes: ["a"], ...more }).error
        ?.message;
    for (const platform of ["openstack", "azure", "kubevirt"]) assert.equal(refusal(platform), undefined);
    assert.match(refusal("agent"), /Remove the node's host/);
    assert.match(refusal("libvirt"), /highest numbers/);
    assert.match(refusal("openstack", { autoScaling: { min: 1, max: 2 } }), /autoscaler chooses/);
  });
});

describe("the marks of removeNodes, on the simulated Cluster API", () => {
  async function setUp(upgradeType) {
    const world = await runningCluster({}, { replicas: 3, management: { upgradeType } });
    const api = {
      writesLeft: Infinity,
      get: async (ref) => world.read(ref, ref),
      list: (collection) => world.all(collection),
      async mergePatch(ref, patch) {
        if (api.writesLeft-- <= 0) throw new Error("killed");
        return world.write(ref, ref, patch);
      },
    };
    const marks = new LeavingMarks(api, { ...NODE_POOL, ...GENERAL }, { ...MACHINE, namespace: "clusters-web" });
    const all = (await marks.read()).machines.toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
    const marked = async () => (await marks.read()).machines.filter(({ metadata }) => MARK in metadata.annotations);
    return { world, api, marks, all, marked };
  }
  const names = (found) => found.map(({ metadata }) => metadata.name).sort();

  for (const upgradeType of ["Replace", "InPlace"]) {
    it(`make the named node leave under ${upgradeType}, and not the one that an earlier run marked`, async () => {
      const { world, marks, all } = await setUp(upgradeType);
      await marks.set(all, [all[0]]);
      await marks.set((await marks.read()).machines, [all[1]]);
      world.write(NODE_POOL, GENERAL, { spec: { replicas: 2 } });
      // A run that fails now must leave the mark, since the shrink is written.
      await marks.tidy();
      await world.settle();
      await marks.tidy();
      const { live, machines: left } = await marks.read();
      assert.deepEqual(names(left), names([all[0], all[2]]));
      assert.equal(mayHaveMarks(live), false);
    });
  }

  it("are found and removed after a kill at any write, while another's mark stays", async () => {
    for (const writes of [0, 1, 2, 3]) {
      const { world, api, marks, all, marked } = await setUp("Replace");
      world.write(MACHINE, all[2].metadata, markedBy("yes"));
      api.writesLeft = writes;
      await marks.set(all, all.slice(0, 2)).catch(() => undefined);
      assert.equal((await marked()).length, Math.max(writes, 1));
      api.writesLeft = Infinity;
      await marks.tidy();
      assert.deepEqual(names(await marked()), names([all[2]]));
    }
  });
});
