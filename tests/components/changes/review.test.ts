import assert from "node:assert/strict";
import { output } from "@pulumi/pulumi";
import { Review } from "../../../components/changes/review";
import { CLUSTER_KEYS } from "../../../components/hosted-cluster/spec-keys";
import { deepMerge } from "../../../components/input/json";
import { STACK_ID_ANNOTATION } from "../../../components/management/marks";
import { execute } from "../../../components/run/execute";
import { UNKNOWN } from "../../../components/run/unknown";
import { nodeCommand } from "../../../sandbox/layout";
import { PULL_SECRET } from "../../support/stacks";

describe("the review of a change", () => {
  const review = (spec) => new Review("web", CLUSTER_KEYS.rules, spec, "make another");
  const live = { metadata: { name: "web" }, spec: { infraID: "web-1", pullSecret: { name: "old" } } };

  async function inChecks(spec) {
    const errors = [];
    const changes = await review(spec).beforeAnything(live, { error: (key, text) => errors.push(`${key}: ${text}`) });
    return [errors, changes.map(({ rule }) => rule.key)];
  }

  it("refuses a fixed field in the checks, and gives the changes that roll nodes", async () => {
    assert.deepEqual(await inChecks({ infraID: "web-2", pullSecret: { name: "new" } }), [
      [
        'web.infraID: cannot change from "web-1" to "web-2": it is fixed at creation. Restore the old value, or make another.',
      ],
      ["objectNames.pullSecret"],
    ]);
  });

  it("refuses a fixed field that an output gives, before the object is written", async () => {
    const spec = (id) => ({ ...live.spec, infraID: output(id) });
    assert.deepEqual(await inChecks(spec("web-2")), [[], []]);
    await assert.rejects(review(spec("web-2")).beforeWriting(Promise.resolve(live)), /web\.infraID: cannot change/);
    assert.deepEqual(await review(spec("web-1")).beforeWriting(Promise.resolve(live)), []);
    assert.deepEqual(await review(spec("web-2")).beforeWriting(Promise.resolve(undefined)), []);
  });

  it("refuses a fixed field that the engine's transform has set, and points to overrides", async () => {
    await assert.rejects(
      review(live.spec).refuseTransforms({ ...live.spec, fips: true }),
      /web\.overrides\.fips: a transform/,
    );
    await review(live.spec).refuseTransforms({ ...live.spec, infraID: UNKNOWN, channel: "fast" });
  });

  it("sees the spec after a program's transformations", async function () {
    this.timeout(120_000);
    const args = { baseDomain: "example.com", release: "4.20.4", pullSecret: PULL_SECRET };
    const program = `async (hs) => {
      const management = new hs.ManagementCluster("management");
      const platform = { spec: () => ({ platform: { type: "None" } }), rules: [] };
      const withFips = ({ props, opts }) =>
        props.kind === "HostedCluster" ? { props: { ...props, spec: { ...props.spec, fips: true } }, opts } : undefined;
      const args = { ...${JSON.stringify(args)}, controllerAvailabilityPolicy: "SingleReplica", management, platform };
      new hs.HostedCluster("web", args, { transformations: [withFips] });
    }`;
    const management = [
      { kind: "Namespace", metadata: { name: "kube-system", uid: "this-cluster" } },
      {
        kind: "StorageClass",
        metadata: { name: "standard", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
      },
    ];
    async function preview(objects) {
      const stdin = JSON.stringify({ program, objects: [...management, ...objects] });
      const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
        stdin,
        timeoutSeconds: 100,
      });
      const { errors, resources } = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
      assert.deepEqual([errors, resources.web?.spec.fips], [[], true]);
      return Object.values(resources);
    }
    // Each run under the mocks has a new state, which only objects without a stack id let in.
    const unmarked = (object) => deepMerge(object, { metadata: { annotations: { [STACK_ID_ANNOTATION]: null } } });
    await preview((await preview([])).filter(({ metadata }) => metadata?.namespace).map(unmarked));
  });
});
