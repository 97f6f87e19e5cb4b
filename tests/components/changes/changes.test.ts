import assert from "node:assert/strict";
import { findChanges } from "../../../components/changes/compare";
import { forecast } from "../../../components/changes/forecast";
import { upgradeProblem } from "../../../components/changes/versions";
import { CLUSTER_KEYS } from "../../../components/hosted-cluster/spec-keys";
import { POOL_KEYS } from "../../../components/node-pool/spec-keys";
import { OPENSTACK_CLUSTER_KEYS } from "../../../platforms/openstack/spec-keys";

function changedKeys(live, wanted, managedFields) {
  const rules = [...CLUSTER_KEYS.rules, ...OPENSTACK_CLUSTER_KEYS.rules, ...POOL_KEYS.rules];
  return findChanges(rules, { metadata: { name: "web", managedFields }, spec: live }, wanted).map(
    ({ rule }) => rule.key,
  );
}

describe("comparing a wanted spec with the live one", () => {
  const owning = (manager, fields) => ({ manager, fieldsV1: { "f:spec": fields } });

  it("takes the API's defaults for no change", () => {
    assert.deepEqual(
      changedKeys(
        { issuerURL: "https://kubernetes.default.svc", capabilities: {}, sshKey: { name: "" } },
        { fips: false },
      ),
      [],
    );
  });

  it("sees a fixed field that is added, which the API would accept", () => {
    assert.deepEqual(changedKeys({}, { networking: { machineNetwork: [{ cidr: "10.0.0.0/16" }] } }), [
      "networking.machineNetwork",
    ]);
  });

  it("counts a field that is left out only if Pulumi wrote it", () => {
    const writers = [
      owning("hypershift-operator-manager", { "f:clusterID": {} }),
      owning("pulumi-kubernetes-1", { "f:imageContentSources": {} }),
    ];
    assert.deepEqual(changedKeys({ clusterID: "x", imageContentSources: [{ source: "a" }] }, {}, writers), [
      "imageContentSources",
    ]);
  });

  it("names the narrowest key, and falls back on the whole platform", () => {
    const platform = (openstack) => ({ platform: { openstack } });
    assert.deepEqual(changedKeys(platform({ ingressFloatingIP: "a" }), platform({ ingressFloatingIP: "b" })), [
      "ingressFloatingIP",
    ]);
    assert.deepEqual(changedKeys(platform({}), platform({ tags: ["a"] })), ["overrides.platform.openstack"]);
  });

  it("lets a feature set be turned on but not off, and another image of one version and architecture pass", () => {
    const on = { configuration: { featureGate: { featureSet: "TechPreviewNoUpgrade" } } };
    assert.deepEqual([changedKeys({}, on), changedKeys(on, {})], [[], ["featureSet"]]);
    const release = (tag) => ({ release: { image: `r.example/ocp:${tag}` } });
    assert.deepEqual(changedKeys(release("4.20.4-x86_64"), release("4.20.4-multi")), ["release"]);
    assert.deepEqual(
      changedKeys(release("4.20.4-multi"), { release: { image: "mirror.example/ocp:4.20.4-multi" } }),
      [],
    );
    assert.deepEqual(changedKeys(release("4.20.4-multi"), release("4.20.5-multi")), ["release"]);
  });
});

describe("the forecast", () => {
  const three = { size: { replicas: 3 }, nodes: 3 };
  const flavor = [{ key: "flavor", effect: "machines" }];
  const cases = [
    [{ live: undefined, size: { min: 1, max: 5 } }, "new pool, with 1 to 5 nodes"],
    [{}, "nothing happens to its nodes"],
    [{ causes: flavor }, "replaces 3 nodes (flavor)"],
    [{ causes: flavor, inPlace: true }, "reaches new nodes only (flavor)"],
    [{ causes: flavor, size: { replicas: 1 } }, "scales from 3 to 1 (replicas); replaces 1 node (flavor)"],
    [
      { causes: flavor, live: { size: { replicas: 0 }, nodes: 0 } },
      "scales from 0 to 3 (replicas); reaches new nodes only (flavor)",
    ],
    [{ size: { min: 4, max: 6 } }, "scales from 3 to 4, then autoscales between 4 and 6 (autoScaling)"],
    [{ live: { size: { min: 1, max: 6 }, nodes: 3 } }, "stops autoscaling at 3 nodes (replicas)"],
  ];
  for (const [change, expected] of cases) {
    it(`says "${expected}"`, () =>
      assert.equal(forecast({ live: three, size: three.size, inPlace: false, causes: [], ...change }), expected));
  }
});

describe("an upgrade", () => {
  it("may go to the next minor, counted from the last one that completed", () => {
    assert.equal(upgradeProblem("4.21.3", "4.21.0", "4.20.4"), undefined);
    assert.match(upgradeProblem("4.22.0", "4.21.0", "4.20.4"), /skips a minor/);
    assert.match(upgradeProblem("4.20.4", "4.21.0", "4.20.4"), /no downgrades/);
  });
});
