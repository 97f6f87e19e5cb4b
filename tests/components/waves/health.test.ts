import assert from "node:assert/strict";
import { changesRelease } from "../../../components/hosted-cluster/hold";
import { assessHealth, describeTrouble } from "../../../components/hosted-cluster/trouble";
import { poolTrouble } from "../../../components/node-pool/status";

const withConditions = (spec, status, conditions) => ({
  metadata: { generation: 1 },
  spec,
  status: {
    ...status,
    conditions: Object.entries(conditions).map(([type, [value, message]]) => {
      return { type, status: value, message, observedGeneration: 1 };
    }),
  },
});
const release = (version) => ({ image: `registry.example/release:${version}` });

describe("the health that a soak asks for", () => {
  const status = { kubeconfig: { name: "k" }, version: { history: [{ state: "Completed", ...release("4.20.4") }] } };
  const troubleWith = (conditions, hasNodes = true) => {
    const cluster = withConditions({ release: release("4.20.4") }, status, { Available: ["True"], ...conditions });
    return describeTrouble(assessHealth(cluster, hasNodes, {}));
  };
  const lacking = (...names) => ({
    Degraded: ["True", `[${names.map((name) => `${name} deployment has 1 unavailable replicas`).join(", ")}]`],
  });

  it("allows OLM's catalogs to redeploy, and no other pod to be missing", () => {
    assert.equal(troubleWith(lacking("community-operators-catalog", "redhat-operators-catalog")), undefined);
    assert.match(troubleWith(lacking("community-operators-catalog", "kube-apiserver")), /^Degraded=True/);
  });

  it("counts a failing cluster operator, unless the cluster has no nodes", () => {
    const failing = { ClusterVersionSucceeding: ["False", "dns is degraded"] };
    assert.match(troubleWith(failing), /dns is degraded/);
    assert.equal(troubleWith(failing, false), undefined);
  });

  it("allows an autoscaled pool to be adding a node, and no pool to lack one", () => {
    const troubleOf = (spec, replicas) => poolTrouble(withConditions(spec, { replicas }, { Ready: ["False"] }));
    assert.equal(troubleOf({ autoScaling: { min: 2, max: 5 } }, 2), undefined);
    assert.equal(troubleOf({ autoScaling: { min: 2, max: 5 } }, 1), "1 of 2 to 5 nodes ready");
    assert.equal(troubleOf({ replicas: 3 }, 2), "2 of 3 nodes ready");
  });
});

describe("a change of release", () => {
  it("includes giving the control plane a release of its own, and taking that away", () => {
    const plain = { release: release("4.20.4") };
    const ahead = { ...plain, controlPlaneRelease: release("4.20.5") };
    const changes = (live, wanted) => changesRelease({ spec: live }, wanted);
    assert.deepEqual([changes(plain, ahead), changes(ahead, plain), changes(ahead, ahead)], [true, true, false]);
  });
});
