import assert from "node:assert/strict";
import { join } from "node:path";
import { stringify } from "yaml";
import { deepMerge } from "../../../components/input/json";
import { Snapshot } from "../../../components/kubernetes/snapshot";
import { RELEASED_ANNOTATION, STACK_ID_ANNOTATION } from "../../../components/management/marks";
import { unusableOperator } from "../../../components/operator/checks";
import { missingCrd } from "../../../components/operator/missing-crds";
import { execute } from "../../../components/run/execute";
import { STACK_LABEL } from "../../../components/run/mark";
import { nodeCommand } from "../../../sandbox/layout";
import { folderWith } from "../../support/files";
import { PULL_SECRET } from "../../support/stacks";

const DEPLOYMENT = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "operator", namespace: "hypershift" },
  spec: { template: { spec: { containers: [{ name: "operator", image: "example.com/operator:v1" }] } } },
};
const ACCOUNT = { apiVersion: "v1", kind: "ServiceAccount", metadata: DEPLOYMENT.metadata };

describe("whose the operator is", function () {
  this.timeout(120_000);
  let file, deployment;

  async function preview({
    name = "operator",
    args = { source: "manifests", file },
    opts = {},
    more = "",
    objects = [],
  } = {}) {
    const program = `(hs) => {
      const management = new hs.ManagementCluster("management");
      const operator = new hs.HyperShiftOperator("${name}", { management, ...${JSON.stringify(args)} }, ${JSON.stringify(opts)});
      ${more}
    }`;
    const system = { kind: "Namespace", metadata: { name: "kube-system", uid: "this-cluster" } };
    const stdin = JSON.stringify({ program, objects: [system, ...objects] });
    const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
      stdin,
      timeoutSeconds: 100,
    });
    const result = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
    return { ...result, error: result.errors[0] ?? "" };
  }
  const marked = (owner, id) =>
    deepMerge(deployment, {
      metadata: { labels: { [STACK_LABEL]: owner }, annotations: { [STACK_ID_ANNOTATION]: id } },
    });
  const keepers = ({ options }) =>
    ["guard", "deployment-operator", "serviceaccount-operator"].map((role) => options[`operator-${role}`].deletedWith);

  before(async () => {
    const text = [ACCOUNT, DEPLOYMENT].map((object) => stringify(object)).join("---\n");
    file = join(folderWith({ "operator.yaml": text }), "operator.yaml");
    const first = await preview();
    assert.deepEqual(keepers(first), Array(3).fill(undefined));
    deployment = first.resources["operator-deployment-operator"];
  });

  it("outlasts a destroy while a cluster that the stack let go of runs", async () => {
    const metadata = {
      name: "web",
      labels: deployment.metadata.labels,
      annotations: { [RELEASED_ANNOTATION]: "true" },
    };
    const run = await preview({ objects: [deployment, { kind: "HostedCluster", metadata }] });
    assert.deepEqual(keepers(run), Array(3).fill("management-stack-id"));
  });

  it("tells a namesake, or a new state, both ways out, and lets it use the operator as it is", async () => {
    const objects = [marked("project.stack", "stack-000000000002")];
    assert.match(
      (await preview({ objects })).error,
      /1 problem:\s+- owner: .*`hypershift:recoverFrom: stack-000000000002`/,
    );
    assert.doesNotMatch((await preview({ objects, args: { source: "existing" } })).error, /would uninstall/);
  });

  it("tells a renamed stack its owner, and nothing else", async () => {
    const { error } = await preview({ objects: [marked("project.old", "stack-000000000001")] });
    assert.match(error, /1 problem:\s+- owner: .*`hypershift:owner: project\.old`/);
  });

  it("takes a new name only with an alias", async () => {
    const renamed = { name: "hypershift", objects: [deployment] };
    assert.match((await preview(renamed)).error, /would be taken over and then deleted/);
    assert.equal((await preview({ ...renamed, opts: { aliases: [{ name: "operator" }] } })).error, "");
  });

  it("refuses a new cluster in its namespace", async () => {
    const args = { namespace: "hypershift", baseDomain: "example.com", release: "4.20.4", pullSecret: PULL_SECRET };
    const more = `const platform = { spec: () => ({ platform: { type: "None" } }), rules: [] };
      new hs.HostedCluster("web", { ...${JSON.stringify(args)}, management, operator, platform });`;
    assert.match((await preview({ more })).error, /web\.namespace: hypershift is the operator's namespace/);
  });
});

describe("a CRD of the operator that is gone", () => {
  const group = "hypershift.openshift.io";
  const documents = ["hostedclusters", "nodepools"].map(
    (plural) => `metadata:\n  name: ${plural}.${group}\nspec: {}\n`,
  );
  const serving = (kinds, get = () => undefined) =>
    new Snapshot({
      get: async (ref) => get(ref),
      request: async (path) =>
        path === "/apis"
          ? { groups: [{ name: group, versions: [{ groupVersion: `${group}/v1beta1` }] }] }
          : { resources: kinds.map((kind) => ({ kind, name: `${kind.toLowerCase()}s` })) },
    });

  it("is found without reading those that are served", async () => {
    assert.equal(await missingCrd(serving(["HostedCluster", "NodePool"], assert.fail), documents), undefined);
    assert.equal(await missingCrd(serving(["HostedCluster"]), documents), `nodepools.${group}`);
  });

  it("is told from one that serves no version", async () => {
    assert.equal(
      await missingCrd(
        serving(["HostedCluster"], () => ({})),
        documents,
      ),
      undefined,
    );
  });

  it("makes an existing operator unusable", async () => {
    const running = () => ({ ...DEPLOYMENT, status: { availableReplicas: 1 } });
    const problem = (kinds) => unusableOperator(serving(kinds, running), "hypershift", {}, "operator");
    assert.equal(await problem(["HostedCluster", "NodePool"]), undefined);
    assert.match(await problem(["HostedCluster"]), /has no CRD for NodePool\. Install the operator again/);
  });
});
