import assert from "node:assert/strict";
import { join } from "node:path";
import fc from "fast-check";
import { clusterKeys, poolKeys } from "../../cli/adopt/keys";
import { overridesFor } from "../../cli/adopt/overrides";
import { KeyTable } from "../../components/changes/key-table";
import { deepMerge, withoutEmpty } from "../../components/input/json";
import { cli } from "../support/cli";
import { folderWith } from "../support/files";
import { markedBy } from "../support/marked";

const NO_KEYS = new KeyTable({});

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
    assert.deepEqual(withoutEmpty(clusterKeys({ metadata, spec: {} }, NO_KEYS).cluster), {
      adopt: true,
      sshKey: false,
      labels: { team: "blue" },
      annotations: { "example.com/owner": "blue" },
      cleanupCloudResources: false,
    });
  });

  it("names the stacks that released and made a cluster, and keeps the labels that its entry gave", () => {
    const { metadata } = markedBy("web", "fleet.second", "stack-1", { released: "true", "made-by": "fleet.first" });
    metadata.labels.team = "blue";
    metadata.annotations["pulumi.com/patchForce"] = "true";
    metadata.managedFields = [
      { manager: "pulumi-kubernetes-1", fieldsV1: { "f:metadata": { "f:labels": { "f:team": {} } } } },
    ];
    assert.deepEqual(withoutEmpty(clusterKeys({ metadata, spec: {} }, NO_KEYS).cluster), {
      adopt: { from: "fleet.second" },
      madeBy: "fleet.first",
      namespace: "clusters",
      sshKey: false,
      labels: { team: "blue" },
    });
  });

  it("pins a pool only if its release is not its cluster's", () => {
    const pool = { spec: { release: { image: "old" }, replicas: 0 } };
    assert.deepEqual(
      [poolKeys(pool, NO_KEYS, "old").release, poolKeys(pool, NO_KEYS, "new").release],
      [undefined, "old"],
    );
  });
});

describe("the adopt command", function () {
  this.timeout(30_000);

  it("names what is wrong with its argument or the kubeconfig, and prints no stack", async () => {
    const absent = join(folderWith(), "kubeconfig");
    const runs = await Promise.all(
      ["web", "clusters/web"].map((target) => cli(["adopt", target, "--kubeconfig", absent])),
    );
    for (const { exitCode, stdout } of runs) assert.deepEqual([exitCode, stdout], [1, ""]);
    assert.match(runs[0].stderr, /^"web" is not NAMESPACE\/NAME/);
    assert.match(runs[1].stderr, /^Could not read the management cluster: the kubeconfig cannot be read .*\n$/);
  });
});
