import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { assessCluster } from "../../components/hosted-cluster/status";
import { parseRelease } from "../../components/input/release";
import { sizeOf } from "../../components/node-pool/manifest";
import { assessPool } from "../../components/node-pool/status";
import { reference } from "../support/reference";

function observed(name, kind) {
  const file = parse(readFileSync(reference("hypershift/observed", `${name}.yaml`), "utf8"));
  return (file.items ?? [file]).filter((item) => item.kind === kind);
}

const cluster = (name) => observed(name, "HostedCluster")[0];
const judge = (object, stage, more) =>
  assessCluster(object, { release: parseRelease(object.spec.release.image), stage, ...more });
const judgePool = (pool, more) =>
  assessPool(pool, { size: sizeOf(pool.spec), version: parseRelease(pool.spec.release.image).version, ...more });

describe("the status that the real operator writes", () => {
  const faults = [
    ["01-release-image-unreachable", /PayloadArchNotFound.*connection refused/s],
    ["02-release-too-old", /ValidReleaseImage=False \(InvalidImage\)/],
    ["03-agent-namespace-missing", /ValidConfiguration=False/],
    ["04-cidrs-overlap", /ValidConfiguration=False.*overlap/s],
  ];
  for (const [name, words] of faults) {
    it(`is a fault in ${name}`, () => {
      const { state, message } = judge(cluster(name), "available");
      assert.equal(state, "failing");
      assert.match(message, words);
    });
  }

  it("passes through provisioning, available and completed", () => {
    const states = ["05-provisioning", "07-available-nodes-pending", "08-completed"].map((name) =>
      ["available", "completed"].map((stage) => judge(cluster(name), stage).state),
    );
    assert.deepEqual(states, [
      ["waiting", "waiting"],
      ["done", "waiting"],
      ["done", "done"],
    ]);
  });

  it("is not done while it describes an earlier spec or release", () => {
    const [edited, upgraded] = [cluster("08-completed"), cluster("08-completed")];
    edited.metadata.generation++;
    upgraded.spec.release.image = "registry.example/ocp/ocp-release:4.21.0-x86_64";
    assert.deepEqual(
      [judge(edited, "available"), judge(upgraded, "available"), judge(upgraded, "completed")].map(
        ({ state }) => state,
      ),
      Array(3).fill("waiting"),
    );
  });

  describe("which names a release by its digest", () => {
    const digest = `@sha256:${"0".repeat(64)}`;
    function state(image, progressing = "False") {
      const object = cluster("08-completed");
      object.status.version.history[0].image = object.status.version.desired.image = `mirror.example/ocp${digest}`;
      object.status.conditions.find(({ type }) => type === "Progressing").status = progressing;
      object.spec.release.image = `registry.example/ocp${image}`;
      return judge(object, "completed").state;
    }

    it("is done for that digest under any name", () => {
      assert.deepEqual(
        [state(digest), state(`:4.20.4-multi${digest}`), state(digest.replace("0", "1"))],
        ["done", "done", "waiting"],
      );
    });

    it("is done for a tag only once the operator has resolved it", () => {
      assert.deepEqual(
        [state(":4.20.4-multi"), state(":stable"), state(":stable", "True"), state(":4.20.5-multi")],
        ["done", "done", "waiting", "waiting"],
      );
    });
  });

  it("shows a pool as pending, done, empty and rolling", () => {
    const names = ["07-available-nodes-pending", "08-completed", "10-agent-zero-replicas", "11-flavor-change-rolling"];
    assert.deepEqual(
      names.map((name) => judgePool(observed(name, "NodePool")[0]).state),
      ["waiting", "done", "done", "waiting"],
    );
  });

  it("does not show a pool as done at another version, count or generation", () => {
    const edits = [
      (pool) => (pool.status.version = "4.19.0"),
      (pool) => pool.status.replicas--,
      (pool) => pool.metadata.generation++,
    ];
    for (const edit of edits) {
      const [pool] = observed("08-completed", "NodePool");
      edit(pool);
      assert.equal(judgePool(pool).state, "waiting");
    }
  });

  it("gives the operator's words for a pool that cannot work", () => {
    const messages = observed("09-nodepool-problems", "NodePool")
      .map((pool) => judgePool(pool))
      .filter(({ state }) => state === "failing");
    assert.ok(messages.some(({ message }) => message.startsWith("ValidReleaseImage=False")));
  });
});
