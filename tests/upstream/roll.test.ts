import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { sizeOf } from "../../components/node-pool/manifest";
import { PoolWait } from "../../components/node-pool/roll";
import { reference } from "../support/reference";

describe("a pool as the real operator left it", () => {
  function judge(name, edit = () => {}) {
    const pool = parse(readFileSync(reference("hypershift/observed-day-2", `${name}.yaml`), "utf8"));
    edit(pool);
    return new PoolWait({ goal: { size: sizeOf(pool.spec) }, causes: [] }).assess(pool, undefined);
  }

  it("is not done while the first VM of a new zone has no node", () => {
    assert.match(judge("nodepool-zone-roll-first-vm-up-no-node-yet").message, /AllNodesHealthy=False/);
  });

  it("is at fault if its payload cannot be made, but not while the control plane catches up", () => {
    const { state, message } = judge("nodepool-payload-cannot-be-generated");
    assert.deepEqual([state, message.endsWith("invalid config version")], ["failing", true]);
    const passing = judge("nodepool-payload-cannot-be-generated", ({ status }) => {
      status.conditions.find(({ reason }) => reason === "InvalidConfig").message =
        "failed to generate payload: error getting ignition payload: machine-config-server configmap is out of date, waiting for update a != b";
    });
    assert.deepEqual([passing.state, passing.message.includes("out of date")], ["waiting", true]);
  });
});
