import assert from "node:assert/strict";
import { fingerprint } from "../../../components/node-pool/configs";
import { assessMachines } from "../../../components/node-pool/machines";
import { PoolWait } from "../../../components/node-pool/roll";

describe("the fingerprint of a pool's manifests", () => {
  it("covers a document after a separator that has a comment", () => {
    const config = (name) => `kind: MachineConfig\nmetadata: { name: ${name} }\n`;
    const file = (second) => [`${config("first")}--- # the second\n${config(second)}`];
    assert.notEqual(fingerprint(file("old")), fingerprint(file("new")));
    assert.equal(fingerprint(file("old")), fingerprint([config("first"), config("old")]));
  });
});

describe("the machines of an autoscaled pool", () => {
  it("are not done while only the older of Cluster API's two counts says so", () => {
    const status = { observedGeneration: 1, replicas: 2, updatedReplicas: 2, availableReplicas: 2 };
    const stateWith = (upToDateReplicas) =>
      assessMachines(
        { metadata: { generation: 1 }, spec: { replicas: 3 }, status: { ...status, v1beta2: { upToDateReplicas } } },
        false,
        true,
      ).state;
    assert.deepEqual([stateWith(0), stateWith(2)], ["waiting", "done"]);
  });
});

describe("a pool with three nodes, which can boot no new one", () => {
  function stateWhenScaledTo(replicas) {
    const conditions = [
      { type: "ValidReleaseImage", status: "True", observedGeneration: 1 },
      {
        type: "ValidGeneratedPayload",
        status: "",
        reason: "InvalidConfig",
        message: "pull secret does not match hash",
        observedGeneration: 1,
      },
    ];
    const pool = {
      metadata: { generation: 1 },
      spec: { replicas },
      status: { replicas: 3, version: "4.20.4", conditions },
    };
    const plan = { goal: { size: { replicas } }, inPlace: false, before: { object: pool }, causes: [], grace: "20s" };
    return new PoolWait(plan).assess(pool, undefined).state;
  }

  it("fails to grow, but may take its time to shrink", () => {
    assert.deepEqual([4, 2, 0].map(stateWhenScaledTo), ["failing", "waiting", "waiting"]);
  });
});
