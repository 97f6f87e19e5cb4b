import assert from "node:assert/strict";
import { deepMerge } from "../../../components/input/json";
import { execute } from "../../../components/run/execute";
import { nodeCommand } from "../../../sandbox/layout";
import { PULL_SECRET } from "../../support/stacks";

const object = (kind, name, more = {}) => deepMerge({ kind, metadata: { name } }, more);

const MANAGEMENT = [
  object("Namespace", "kube-system", { metadata: { uid: "this-cluster" } }),
  object("StorageClass", "standard", {
    metadata: { annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
  }),
];

/** Previews a program with one cluster. `management` and `between` are code, and `cluster` is more of its arguments. */
async function preview({ management = "{}", between = "", cluster = {}, objects = [], remembered } = {}) {
  const args = {
    baseDomain: "example.com",
    release: "4.20.4",
    pullSecret: PULL_SECRET,
    controllerAvailabilityPolicy: "SingleReplica",
    ...cluster,
  };
  const program = `async (hs, pulumi) => {
    const management = new hs.ManagementCluster("management", ${management});
    ${between};
    const platform = { spec: () => ({ platform: { type: "None" } }), rules: [] };
    new hs.HostedCluster("web", { ...${JSON.stringify(args)}, management, platform });
  }`;
  const stdin = JSON.stringify({ program, objects: [...MANAGEMENT, ...objects], remembered });
  const { exitCode, stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
    stdin,
    timeoutSeconds: 100,
  });
  const result = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
  assert.equal(exitCode, Math.min(result.errors.length, 1), stderr);
  return result;
}

function assertStops({ errors, resources }, message) {
  assert.match(errors.join("\n"), message);
  assert.deepEqual(Object.keys(resources), []);
}

describe("the checks of a user's own program", function () {
  this.timeout(120_000);
  let made;

  before(async () => {
    const { errors, resources } = await preview();
    assert.deepEqual(errors, []);
    made = resources;
  });

  it("refuse a change of a fixed field, and let nothing be made", async () => {
    assertStops(
      await preview({ objects: [made.web], cluster: { fips: true } }),
      /web\.fips: cannot change from false to true/,
    );
  });

  it("refuse an object of another stack", async () => {
    const foreign = deepMerge(made["web-pull-secret"], {
      metadata: {
        labels: { "pulumi-hypershift/stack": "other.prod" },
        annotations: { "pulumi-hypershift/stack-id": "stack-000000000002" },
      },
    });
    assertStops(
      await preview({ objects: [foreign] }),
      /Secret clusters\/web-pull-secret belongs to the stack other\.prod/,
    );
  });

  it("keep the etcd key that a live cluster has", async () => {
    const key = deepMerge(made["web-etcd-encryption-key"], { data: { key: "aW4gdXNl" } });
    const { errors, resources } = await preview({ objects: [made.web, key] });
    assert.deepEqual([errors, resources["web-etcd-encryption-key"].data], [[], key.data]);
  });

  it("stop what is declared after an await too, once they have failed", async () => {
    const run = await preview({ remembered: "another-cluster", between: "await management.checked().catch(() => {})" });
    assertStops(run, /is a different cluster from the one that this stack was deployed to/);
  });

  it("keep the provider in the state from pointing at another cluster, where a destroy would then delete", async () => {
    const { options } = await preview({ remembered: "another-cluster" });
    assert.ok(options["management-identity"]);
    assert.equal(options["management-provider"], undefined);
  });

  it("never take a kubeconfig that resolves to nothing for the caller's own", async () => {
    for (const value of ["pulumi.output(undefined)", "undefined", '""'])
      assertStops(
        await preview({ management: `{ kubeconfig: ${value} }` }),
        /management\.kubeconfig: is given, but its value is empty/,
      );
  });
});
