import assert from "node:assert/strict";
import { checkLeaving, checkSupply } from "../../../platforms/agent/pool-checks";

const node = (hostname, bound = true) => ({
  metadata: {
    labels: { "pulumi-hypershift/stack": "p.s", "pulumi-hypershift/pool": "web-a" },
    annotations: { "pulumi-hypershift/resource": `web-${hostname}` },
  },
  spec: { approved: true, hostname, clusterDeploymentName: bound ? { name: "web" } : undefined },
});
const livePool = (name, replicas) => ({ metadata: { name }, spec: { replicas } });
const pool = (replicas, agents, live) => ({ key: "a", name: "web-a", owner: "p.s", size: { replicas }, agents, live });

function reported(check) {
  const lines = [];
  const record = (level) => (key, message) => lines.push(`${level} ${key}: ${message}`);
  check({ error: record("error"), warn: record("warn") });
  return lines.join("\n");
}

describe("the check of the hosts that leave a pool", () => {
  const check = (replicas, agents, declared) =>
    reported((report) => checkLeaving(pool(replicas, agents, livePool("web-a", 2)), new Set(declared), report));

  it("warns of a node that goes, and refuses it unless the pool shrinks", () => {
    const agents = [node("w0"), node("w1")];
    assert.match(check(1, agents, ["web-w0"]), /^warn a\.hosts\.w1: .*drained.*WILL BE DELETED\.$/);
    assert.match(check(2, agents, ["web-w0", "web-w2"]), /error a\.hosts: w1 can leave only .*at most 1 node/);
  });

  it("lets a spare host go at any size, and says nothing of one that only changes its pool", () => {
    const agents = [node("w0"), node("w1"), node("w2", false)];
    assert.match(check(2, agents, ["web-w0", "web-w1"]), /^warn a\.hosts\.w2: [^\n]*$/);
    assert.equal(check(2, agents, ["web-w0", "web-w1", "web-w2"]), "");
  });
});

describe("the check of a pool that has no hosts", () => {
  const check = (checked, removed = [], selector = "none") =>
    reported((report) => checkSupply(checked, selector, removed, report));

  it("says when the run will wait for more Agents", () => {
    const agents = [node("w0"), node("w1", false)];
    assert.equal(check(pool(2, agents, livePool("web-a", 1))), "");
    assert.match(check(pool(3, agents, livePool("web-a", 1))), /^warn a: grows by 2 nodes, .* number 1\./);
    assert.match(check(pool(1, agents), [], { matchLabels: { size: "large" } }), /^warn a: .* number 0\./);
  });

  it("refuses a renamed pool, which would wait for the Agents of the old one", () => {
    const removed = [livePool("web-old", 1)];
    assert.match(check(pool(1, [node("w0")]), removed), /^error a: .*Those of web-old come free only once/);
    assert.equal(check(pool(1, [node("w0"), node("w1", false)]), removed), "");
  });
});
