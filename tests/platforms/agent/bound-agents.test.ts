import assert from "node:assert/strict";
import { describeBoundAgents } from "../../../platforms/agent/bound-agents";

const agent = (hostname, state, status = {}, { cluster = "web", pool = "a" } = {}) => ({
  metadata: { name: "uuid", labels: { pool } },
  spec: { hostname, clusterDeploymentName: { name: cluster } },
  status: { debugInfo: { state }, ...status },
});
const said = (...agents) => describeBoundAgents(agents, "web", { matchLabels: { pool: "a" } });

describe("the Agents that a pool has taken", () => {
  it("are named with their failed validations", () => {
    const network = [
      { id: "api-domain-name-resolved-correctly", status: "failure", message: "Couldn't resolve api.web" },
      { id: "ntp-synced", status: "success", message: "fine" },
    ];
    assert.equal(
      said(agent("w0", "insufficient", { validationsInfo: { network } })),
      "host w0 is insufficient (api-domain-name-resolved-correctly: Couldn't resolve api.web)",
    );
  });

  it("are named with their stage, their error, or what the user must do", () => {
    const at = (currentStage) => ({ progress: { currentStage } });
    const failure = { debugInfo: { state: "error", stateInfo: "GET https://s/x?api_key=abc failed" } };
    assert.match(said(agent("w0", "installing-in-progress", at("Writing image to disk"))), /installing \(Writing/);
    assert.match(said(agent("w0", "added-to-existing-cluster", at("Rebooting"))), /not joined yet \(Rebooting\)/);
    assert.match(said(agent("w0", "installing-pending-user-action")), /Eject that or put its disk first/);
    assert.equal(said(agent("w0", "", failure)), "host w0 is error (GET https://s/x?api_key=[secret] failed)");
  });

  it("leave out nodes, spares, and those of other pools and clusters", () => {
    const others = [{ cluster: "" }, { cluster: "shop" }, { pool: "b" }].map((of) => agent("w1", "known", {}, of));
    assert.equal(said(agent("w0", "added-to-existing-cluster"), ...others), undefined);
  });

  it("fill no screen", () =>
    assert.match(said(...[0, 1, 2, 3, 4, 5, 6].map((n) => agent(`w${n}`, "known"))), /w4 is known; and 2 more$/));
});
