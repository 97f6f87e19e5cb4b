import assert from "node:assert/strict";
import fc from "fast-check";
import { clusterKeys, poolKeys } from "../../cli/adopt/keys";
import { overridesFor } from "../../cli/adopt/overrides";
import { deepMerge, withoutEmpty } from "../../components/input/json";

describe("adopt", () => {
  it("finds overrides that turn any spec into the live one", () => {
    const { spec } = fc.letrec((tie) => ({
      spec: fc.dictionary(fc.constantFrom("a", "b", "c"), tie("value"), { minKeys: 1, noNullPrototype: true }),
      value: fc.oneof({ maxDepth: 3 }, fc.nat(2), fc.boolean(), fc.array(fc.nat(1), { minLength: 1 }), tie("spec")),
    }));
    fc.assert(
      fc.property(spec, spec, (ours, live) => assert.deepEqual(deepMerge(ours, overridesFor(ours, live)), live)),
    );
  });

  it("overrides nothing that is empty or written back, unless somebody changed it", () => {
    const written = {
      clusterID: "e939bfc2",
      sshKey: { name: "" },
      configuration: {},
      issuerURL: "https://kubernetes.default.svc",
      autoscaling: { scaling: "ScaleUpAndScaleDown" },
    };
    assert.deepEqual(overridesFor({}, written), {});
    const changed = { issuerURL: "https://issuer.example", autoscaling: { scaling: "ScaleUpOnly" } };
    assert.deepEqual(overridesFor({}, { ...written, ...changed }), changed);
  });

  it("keeps people's labels and annotations, and not those of tools", () => {
    const fieldsV1 = { "f:metadata": { "f:annotations": { "f:example.com/by-operator": {} } } };
    const metadata = {
      labels: { team: "blue", "hypershift.openshift.io/auto-created-for-infra": "web-b2c4d" },
      annotations: {
        "example.com/owner": "blue",
        "example.com/by-operator": "yes",
        "kubectl.kubernetes.io/last-applied-configuration": "{}",
        "hypershift.openshift.io/cleanup-cloud-resources": "false",
      },
      managedFields: [{ manager: "hypershift-operator-manager", fieldsV1 }],
    };
    assert.deepEqual(withoutEmpty(clusterKeys({ metadata, spec: {} })), {
      adopt: true,
      labels: { team: "blue" },
      annotations: { "example.com/owner": "blue" },
      cleanupCloudResources: false,
    });
  });

  it("pins a pool only if its release is not its cluster's", () => {
    const pool = { spec: { release: { image: "old" }, replicas: 0 } };
    assert.deepEqual([poolKeys(pool, "old").release, poolKeys(pool, "new").release], [undefined, "old"]);
  });
});
