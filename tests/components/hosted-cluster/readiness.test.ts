import assert from "node:assert/strict";
import { advisories, assessCluster } from "../../../components/hosted-cluster/status";
import { parseRelease } from "../../../components/input/release";
import { HOSTED_CLUSTER } from "../../../components/kubernetes/objects";
import { assessPool } from "../../../components/node-pool/status";

const imageOf = (version) => parseRelease(version).image;

const conditionsOf = (given) =>
  Object.entries(given).map(([type, value]) => {
    const [status, reason, message] = [value].flat();
    return { type, status, reason, message, observedGeneration: 2 };
  });

/** `history` lists `version state`, the newest first. */
function cluster(conditions, history = [], release = "4.20.4") {
  const entries = history
    .map((line) => line.split(" "))
    .map(([version, state]) => ({ version, state, image: imageOf(version) }));
  return {
    ...HOSTED_CLUSTER,
    metadata: { name: "web", generation: 2 },
    spec: { release: { image: imageOf(release) } },
    status: { conditions: conditionsOf(conditions), kubeconfig: { name: "web-admin" }, version: { history: entries } },
  };
}

const states = (object) =>
  ["available", "completed"].map(
    (stage) => assessCluster(object, { release: parseRelease(object.spec.release.image), stage }).state,
  );

describe("a cluster's readiness", () => {
  const UP = { Available: "True" };

  it("goes from starting over available to completed", () => {
    assert.deepEqual(states(cluster({ Available: ["False", "Waiting", "etcd has no quorum"] })), [
      "waiting",
      "waiting",
    ]);
    assert.deepEqual(states(cluster(UP, ["4.20.4 Partial"])), ["done", "waiting"]);
    assert.deepEqual(states(cluster(UP, ["4.20.4 Completed"])), ["done", "done"]);
  });

  it("is not given by a status that describes an earlier spec or release", () => {
    const edited = cluster(UP, ["4.20.4 Completed"]);
    edited.metadata.generation++;
    assert.deepEqual(states(edited), ["waiting", "waiting"]);
    assert.deepEqual(states(cluster(UP, ["4.20.4 Completed"], "4.21.0")), ["waiting", "waiting"]);
  });

  it("fails with the operator's words for a spec that it refuses", () => {
    const refused = cluster({ ValidConfiguration: ["False", "InvalidConfiguration", "the networks overlap"] });
    assert.deepEqual(assessCluster(refused, { release: parseRelease("4.20.4"), stage: "available" }), {
      state: "failing",
      message: "ValidConfiguration=False (InvalidConfiguration): the networks overlap",
    });
  });

  it("does not fail over a platform's advisory condition, which it reports", () => {
    const advised = cluster({ ...UP, ValidKeyService: ["False", "Unreachable"] }, ["4.20.4 Completed"]);
    assert.deepEqual(states(advised), ["done", "done"]);
    assert.deepEqual(advisories(advised), []);
    assert.deepEqual(advisories(advised, ["ValidKeyService"]), ["ValidKeyService=False (Unreachable)"]);
  });
});

describe("a pool's readiness", () => {
  function state(conditions, status, replicas = 2) {
    const pool = {
      metadata: { name: "web-a", generation: 2 },
      spec: { replicas },
      status: { ...status, conditions: conditionsOf({ ValidReleaseImage: "True", ...conditions }) },
    };
    return assessPool(pool, { size: { replicas }, version: "4.20.4" }).state;
  }
  const WHOLE = { replicas: 2, version: "4.20.4" };

  it("needs its size, its version and no roll", () => {
    assert.equal(state({ Ready: "True" }, WHOLE), "done");
    assert.equal(state({ Ready: "True" }, { ...WHOLE, replicas: 1 }), "waiting");
    assert.equal(state({ Ready: "True" }, { ...WHOLE, version: "4.19.9" }), "waiting");
    assert.equal(state({ Ready: "True", UpdatingConfig: "True" }, WHOLE), "waiting");
  });

  it("does not need `Ready` of an empty pool, and fails over a config that the operator refuses", () => {
    assert.equal(state({ Ready: "False" }, {}, 0), "done");
    assert.equal(state({ Ready: "True", ValidMachineConfig: "False" }, WHOLE), "failing");
  });
});
