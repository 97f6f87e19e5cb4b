import assert from "node:assert/strict";
import { execute } from "../../components/run/execute";
import { nodeCommand } from "../../sandbox/layout";
import { PULL_SECRET } from "../support/stacks";

const MANAGEMENT = [
  { kind: "Namespace", metadata: { name: "kube-system", uid: "this-cluster" } },
  {
    kind: "StorageClass",
    metadata: { name: "standard", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
  },
];

const SETTINGS = {
  baseDomain: "example.com",
  release: "4.20.4",
  pullSecret: PULL_SECRET,
  controllerAvailabilityPolicy: "SingleReplica",
};

/** Previews `body`, which has `management`, `agentNamespace` and `cluster(args, platformArgs)`. */
async function preview(body) {
  const program = `(hs, pulumi) => {
    const management = new hs.ManagementCluster("management");
    const agentNamespace = new hs.AgentNamespace("agents", { management, namespace: "agents", shared: true });
    const cluster = (args, own) => new hs.HostedCluster("web", { ...${JSON.stringify(SETTINGS)}, management, ...args,
      platform: hs.agentCluster({ agentNamespace, apiServerAddress: "192.0.2.1", ...own }) });
    ${body};
  }`;
  const stdin = JSON.stringify({ program, objects: MANAGEMENT });
  const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
    stdin,
    timeoutSeconds: 100,
  });
  const result = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
  return { ...result, errors: [...new Set(result.errors)].join("\n") };
}

describe("the library's arguments", function () {
  this.timeout(120_000);

  it("tell a platform its pool's cluster, name and architecture, and may give the API's address as an output", async () => {
    const { errors, resources, options } = await preview(`
      const web = cluster({}, { apiServerAddress: pulumi.output("192.0.2.7") });
      new hs.NodePool("web-a", { cluster: web, arch: "arm64", replicas: 0, platform: hs.agentPool({ agentNamespace }) })`);
    assert.equal(errors, "");
    assert.match(JSON.stringify(resources["web-a"].spec.platform.agent.agentLabelSelector), /arm64|aarch64/);
    assert.ok(options["web-a"].dependsOn.includes("web-a-release"));
    assert.equal(resources.web.spec.services[0].servicePublishingStrategy.nodePort.address, "192.0.2.7");
  });

  it("are checked once an output is known, before the cluster is written", async () => {
    const { errors, resources } = await preview('cluster({}, { apiServerAddress: pulumi.output("10.132.0.9") })');
    assert.match(errors, /web\.apiServerAddress: 10\.132\.0\.9 lies inside the cluster's own/);
    assert.equal(resources.web, undefined);
  });

  it("say so where an output cannot work", async () => {
    const { errors } = await preview(`cluster({ release: pulumi.output("4.20.4"), networking: pulumi.output({}),
      tolerations: Promise.resolve([]), labels: pulumi.output({}) })`);
    for (const key of ["release", "networking", "tolerations", "labels"])
      assert.match(errors, new RegExp(`web\\.${key}: is an output or a promise, but it decides what is declared`));
  });
});
