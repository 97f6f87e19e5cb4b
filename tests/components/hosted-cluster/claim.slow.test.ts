import assert from "node:assert/strict";
import { deepMerge } from "../../../components/input/json";
import { execute } from "../../../components/run/execute";
import { nodeCommand } from "../../../sandbox/layout";
import { PULL_SECRET } from "../../support/stacks";

const MANAGEMENT = [
  { kind: "Namespace", metadata: { name: "kube-system", uid: "this-cluster" } },
  {
    kind: "StorageClass",
    metadata: { name: "standard", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
  },
];

const CLUSTER = {
  baseDomain: "example.com",
  release: "4.20.4",
  pullSecret: PULL_SECRET,
  controllerAvailabilityPolicy: "SingleReplica",
};

/** Previews `code`, which has `management`, `cluster(name, args, opts)` and `pool(name, cluster)`. */
async function preview(code, objects = {}, { management = {}, stackId } = {}) {
  const program = `async (hs, pulumi) => {
    const management = new hs.ManagementCluster("management", ${JSON.stringify(management)});
    const platform = { spec: () => ({ platform: { type: "None" } }), rules: [] };
    const cluster = (name, args, opts) =>
      new hs.HostedCluster(name, { ...${JSON.stringify(CLUSTER)}, management, platform, ...args }, opts);
    const pool = (name, cluster, args) => new hs.NodePool(name, { ...args, cluster, replicas: 1, platform: { ...platform, limits: { architectures: ["amd64"], defaultUpgradeType: "Replace" } } });
    ${code};
  }`;
  const stdin = JSON.stringify({ program, objects: [...MANAGEMENT, ...Object.values(objects)], stackId });
  const { stdout, stderr } = await execute(nodeCommand("../tests/support/library-main.ts"), {
    stdin,
    timeoutSeconds: 100,
  });
  const result = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
  return { ...result, errors: result.errors.join("\n"), warnings: result.warnings.join("\n") };
}

describe("a cluster's claim in a user's own program", function () {
  this.timeout(120_000);
  const WEB = 'pool("web-a", cluster("web"))';
  let first, live;

  before(async () => {
    first = await preview(WEB);
    assert.equal(first.errors, "");
    live = first.resources;
  });

  it("has its guards on both sides of the HostedCluster, under names that are in users' state", () => {
    const { options } = first;
    const order = [
      ["management-clusters-web-owned", "web"],
      ["web", "management-clusters-web-gone"],
      ["web-a", "management-clusters.web-a-gone"],
      ["management-clusters-web-gone", "web-etcd-encryption-key"],
      ["management-clusters-web-gone", "management-clusters-web-claim"],
      ["management-clusters-web-claim", "management-clusters-gone"],
      ["management-clusters-gone", "management-stack-id"],
    ];
    for (const [later, earlier] of order) assert.ok(options[later].dependsOn.includes(earlier), `${later}, ${earlier}`);
    assert.equal(options["web-pull-secret"].deletedWith, undefined);
  });

  it("keeps a retained cluster's objects only when the claim goes too, and says when that holds", async () => {
    const { options, warnings } = await preview('pool("web-a", cluster("web", { onRemove: "retain" }))', live);
    for (const name of ["web", "web-pull-secret", "web-etcd-encryption-key"])
      assert.equal(options[name].deletedWith, "management-clusters-web-claim");
    assert.deepEqual([options["web-a"].deletedWith, options["web-a"].retainOnDelete], ["web", undefined]);
    assert.equal(options["management-clusters-web-gone"].deletedWith, undefined);
    assert.equal(options["management-clusters-web-kept"].deletedWith, "management-clusters-web-claim");
    assert.ok(options["management-clusters-web-kept"].dependsOn.includes("web-etcd-encryption-key"));
    assert.match(warnings, /web\.onRemove: `retain` holds only after one `up`/);
  });

  it("gives a renamed stack the same infra id, and a live cluster its own", async () => {
    const other = await preview(WEB, {}, { management: { owner: "project.other" } });
    assert.notEqual(other.resources.web.spec.infraID, live.web.spec.infraID);
    const running = { ...live, web: deepMerge(live.web, { spec: { infraID: "web-older" } }) };
    const { errors, resources } = await preview(WEB, running);
    assert.deepEqual([errors, resources.web.spec.infraID], ["", "web-older"]);
  });

  it("never hands a program an infra id that the cluster does not run with", async () => {
    const running = { ...live, web: deepMerge(live.web, { spec: { infraID: "web-older" } }) };
    const { errors, resources } = await preview('cluster("web").outputs.infraID', running);
    assert.match(errors, /web\.infraID: the program reads `outputs\.infraID`.* Set `infraID: web-older`/);
    assert.deepEqual(resources, {});
  });

  it("writes no machine config of a cluster that has lost its key", async () => {
    const config = {
      a: { manifest: "apiVersion: machineconfiguration.openshift.io/v1\nkind: MachineConfig\nmetadata: { name: a }\n" },
    };
    const code = `pool("web-a", cluster("web"), ${JSON.stringify({ config })})`;
    const { errors, resources } = await preview(code, { web: live.web });
    assert.match(errors, /web-etcd-encryption-key/);
    assert.deepEqual(
      Object.values(resources).filter(({ kind }) => kind === "ConfigMap"),
      [],
    );
  });

  it("writes under the field manager of a lost state", async () => {
    const managedFields = [{ manager: "pulumi-kubernetes-1a2b" }, { manager: "hypershift-operator-manager" }];
    const objects = { ...live, "web-a": deepMerge(live["web-a"], { metadata: { managedFields } }) };
    const management = { recoverFrom: "stack-000000000001" };
    const { errors, resources } = await preview(WEB, objects, { management, stackId: "stack-000000000002" });
    const { annotations } = resources["web-a"].metadata;
    assert.deepEqual(
      [errors, annotations["pulumi.com/patchFieldManager"], annotations["pulumi-hypershift/stack-id"]],
      ["", "pulumi-kubernetes-1a2b", "stack-000000000002"],
    );
  });

  it("leaves the Secrets of a cluster that it takes over to the claim, which waits for the cluster to go", async () => {
    const recovery = { management: { recoverFrom: "stack-000000000001" }, stackId: "stack-000000000002" };
    const runs = [await preview(WEB, live, recovery), await preview('cluster("web", { adopt: true })', live)];
    for (const { options } of runs)
      assert.equal(options["web-etcd-encryption-key"].deletedWith, "management-clusters-web-claim");
  });

  it("refuses a new cluster with the infra id of one that it does not declare", async () => {
    const args = { name: "web", namespace: "other", infraID: live.web.spec.infraID };
    const { errors } = await preview(`cluster("twin", ${JSON.stringify(args)})`, { web: live.web });
    assert.match(errors, /twin\.infraID: web-\w{5} is also the infra id of the HostedCluster clusters\/web/);
  });

  it("lets components be renamed with aliases, and not without", async () => {
    const renamed = (opts) => `cluster("shop", { name: "web" }, ${opts})`;
    assert.match((await preview(renamed("{}"), live)).errors, /belongs to this stack's resource "web"/);
    const { errors, options } = await preview(renamed('{ aliases: [{ name: "web" }] }'), live);
    assert.equal(errors, "");
    assert.ok(options["management-clusters-web-claim"]);
  });

  it("refuses an alias that would replace the cluster, since its `name` was not kept", async () => {
    const { errors } = await preview('cluster("shop", {}, { aliases: [{ name: "web" }] })', live);
    assert.match(errors, /shop\.name: cannot change: the cluster is clusters\/web.* `name: web`/);
  });

  it("refuses to recover a cluster without one of its pools, which nothing would ever delete", async () => {
    const recovery = { management: { recoverFrom: "stack-000000000001" }, stackId: "stack-000000000002" };
    const { errors } = await preview('cluster("web")', live, recovery);
    assert.match(errors, /web\.nodePools: the NodePool clusters\/web-a still runs, but is neither declared nor in/);
  });

  it("refuses to delete all pools of a protected cluster", async () => {
    const { errors } = await preview('pool("web-b", cluster("web", { protect: true }))', live);
    assert.match(errors, /web\.nodePools: this would delete all pools of a protected cluster: web-a/);
  });

  it("refuses a new cluster that would go with another, or share its infra id or a Secret", async () => {
    const { errors, resources } = await preview(
      `cluster("shop", { namespace: "clusters-web" }); cluster("lab", { namespace: "hosts" });
       cluster("api"); cluster("app", { objectNames: { pullSecret: "api-pull-secret" } });
       cluster("twin", { name: "api", management: new hs.ManagementCluster("second") })`,
      { ...live, hosts: { kind: "Namespace", metadata: { name: "hosts", labels: live.web.metadata.labels } } },
    );
    assert.match(
      errors,
      /shop\.namespace: clusters-web is the control plane namespace of the HostedCluster clusters\/web/,
    );
    assert.match(errors, /lab\.namespace: the stack project\.stack made the namespace hosts/);
    assert.match(errors, /app: its Secret api-pull-secret is also that of api/);
    assert.match(errors, /twin\.infraID: api-\w{5} is also the infra id of api/);
    assert.deepEqual(resources, {});
  });

  it("refuses to retain a cluster whose parts were not given its claim", async () => {
    const code = 'cluster("web", { onRemove: "retain", platform: { ...platform, parts: [{ key: "ingress" }] } })';
    assert.match(
      (await preview(code)).errors,
      /web is retained .* but ingress, which serves it, does not have its claim/,
    );
  });

  it("says that what clusters share is not yet kept for one that is retained after an await", async () => {
    const { warnings } = await preview('await management.checked(); cluster("web", { onRemove: "retain" })');
    assert.match(warnings, /web\.onRemove: .* only after a second `up`/);
  });

  it("calls nothing deleted in a run that has failed, which deletes nothing", async () => {
    const { errors, warnings } = await preview('await management.checked(); throw new Error("own fault")', live);
    assert.deepEqual([errors, warnings], ["own fault", ""]);
  });

  it("does not call a cluster deleted that is declared after an await", async () => {
    const { errors, warnings } = await preview('await management.checked(); cluster("web")', live);
    assert.equal(errors, "");
    assert.deepEqual(warnings.match(/\S+ \S+(?=: is no longer declared)/g), ["NodePool clusters/web-a"]);
  });
});
