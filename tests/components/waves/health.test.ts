import assert from "node:assert/strict";
import { changesRelease } from "../../../components/hosted-cluster/hold";
import { assessHealth, describeTrouble } from "../../../components/hosted-cluster/trouble";
import { poolTrouble } from "../../../components/node-pool/status";
import { image, liveCluster, livePool, rollout } from "../../support/live-fleet";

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

  for (const type of ["DataPlaneConnectionAvailable", "IgnitionEndpointAvailable", "ReconciliationSucceeded"])
    it(`counts ${type}=False at once`, () => {
      const cluster = liveCluster("web", { when: { [type]: [false] }, status: { kubeconfig: { name: "k" } } });
      cluster.status.version.history[0].image = cluster.spec.release.image;
      assert.match(describeTrouble(assessHealth(cluster, true, {})) ?? "", new RegExp(`^${type}=False`));
    });

  it("overlooks a write conflict, and what a cluster lacks for want of nodes or ingress", () => {
    const when = {
      ReconciliationSucceeded: [
        false,
        "ReconciliationError",
        "the object has been modified; please apply your changes",
      ],
      ClusterVersionSucceeding: [false],
      ClusterVersionAvailable: [false],
    };
    const history = [{ ...rollout("4.20.4", "Partial"), image: image("4.20.4") }];
    const cluster = liveCluster("web", { when, history, status: { kubeconfig: { name: "k" } } });
    assert.equal(assessHealth(cluster, false, {}).state, "done");
    assert.equal(assessHealth(cluster, true, { leftToDo: "set up ingress" }).state, "done");
  });

  it("gives a pause as the trouble, so that a backup can excuse it, and not the block that it causes", () => {
    const paused = { Progressing: ["False"], ReconciliationActive: ["False"] };
    const cluster = withConditions({ release: release("4.20.4") }, status, paused);
    cluster.status.conditions[0].reason = "Blocked";
    assert.match(describeTrouble(assessHealth(cluster, true, {})), /^ReconciliationActive=False/);
  });

  it("counts the failed machines of an autoscaled pool at its min, and not a node that joins it", () => {
    const troubleOf = (when) => poolTrouble(livePool("web", { when, spec: { autoScaling: { min: 2, max: 5 } } }));
    assert.match(troubleOf({ AllMachinesReady: [false, "InstanceCreateFailed"] }) ?? "", /InstanceCreateFailed/);
    assert.equal(troubleOf({ AllNodesHealthy: [false, "NodeConditionsFailed"] }), undefined);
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
