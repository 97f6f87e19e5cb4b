import assert from "node:assert/strict";
import { eventually } from "../../sandbox/processes";
import { MACHINE } from "../../sandbox/simulator/machine-objects";
import { cluster, clusterRef, poolRef, sandboxConfig, secretRef } from "./support/configs";
import { floatingIps } from "./support/floating-ips";
import { useSite } from "./support/site";

// One cluster goes through those procedures of docs/recovery.md that no other suite runs, and shrinks on the way.
// ownership.test.ts has lost state and a renamed stack, and keys.test.ts has a lost Secret.

const MARK = "cluster.x-k8s.io/delete-machine";

describe("a cluster that loses a run, a node, itself and its management cluster", () => {
  const site = useSite("recovery");
  const nextSite = useSite("recovery-next");
  let stack;

  const machines = () => site.api.list({ ...MACHINE, namespace: "clusters-web" });
  const nodes = async () => (await machines()).map(({ status }) => status?.nodeRef?.name);
  const etcdKey = async ({ api }) => (await api.get(secretRef("web-etcd-encryption-key"))).data;
  const pendingCreates = () => JSON.parse(stack.stateText()).checkpoint.latest?.pending_operations ?? [];

  before(async () => {
    const web = cluster(
      { p: { replicas: 3, flavor: "m1.large" }, q: { replicas: 2, flavor: "m1.large" } },
      { protect: true },
    );
    stack = await site.stack("prod", sandboxConfig({ web }));
  });

  it("finishes a run that was killed in a create, and ends the warning about that", async () => {
    const run = stack.start(["up", "--yes", "--skip-preview"]);
    await eventually("the create", 200, () => pendingCreates().some(({ resource }) => /crds$/.test(resource.urn)));
    await run.kill();
    assert.match(await stack.up(), /pending operations from previous deployment/);
    assert.notDeepEqual(pendingCreates(), []);
    await stack.pulumi(["refresh", "--yes", "--skip-preview", "--clear-pending-creates"]);
    assert.deepEqual(pendingCreates(), []);
  });

  it("shrinks by the node that `removeNodes` names, and not by one that a killed run had marked", async () => {
    // With no mark, Cluster API would take the first node of each pool by name.
    const [first, named, last, , keptOfQ] = await nodes();
    const annotate = (kind, name, namespace, annotation) =>
      site.kubectl(["annotate", kind, name, "--namespace", namespace, annotation]);
    for (const pool of ["web-p", "web-q"])
      annotate("nodepool", pool, "clusters", "pulumi-hypershift/marks-machines=true");
    for (const node of [first, keptOfQ]) annotate("machine", node, "clusters-web", `${MARK}=pulumi-hypershift`);
    const marked = async () => (await machines()).map(({ metadata }) => MARK in metadata.annotations);

    Object.assign(stack.config.clusters.web.nodePools.p, { replicas: 2, removeNodes: [named] });
    stack.config.clusters.web.nodePools.q.replicas = 1;
    assert.match(
      await stack.preview({ env: site.signInReadOnly() }),
      new RegExp(`clusters\\.web\\.nodePools\\.p\\.removeNodes: drains and deletes ${named}$`, "m"),
    );
    const refusal = await stack.withEdit(
      ({ clusters }) => (clusters.web.nodePools.p.removeNodes = [`${named}x`]),
      () => stack.up({ fails: true }),
    );
    assert.match(refusal, new RegExp(`Nothing was changed.*\\s+- .*removeNodes: .* Did you mean ${named}\\?`));
    assert.deepEqual(await marked(), [true, false, false, false, true]);

    await stack.up();
    assert.deepEqual(await nodes(), [first, last, keptOfQ]);
    assert.deepEqual(await marked(), [false, false, false]);
    assert.doesNotMatch(JSON.stringify((await site.api.get(poolRef("web-p"))).metadata.annotations), /marks-machines/);
  });

  it("makes a cluster that was deleted by hand anew, with its infra id and etcd key", async () => {
    const [{ spec }, key] = [await site.api.get(clusterRef("web")), await etcdKey(site)];
    site.kubectl(["delete", "hostedcluster", "web", "--namespace=clusters"]);
    await stack.up({ flags: ["--refresh"] });
    assert.equal((await site.api.get(clusterRef("web"))).spec.infraID, spec.infraID);
    assert.deepEqual(await etcdKey(site), key);
    assert.equal((await site.api.get(poolRef("web-p"))).status.replicas, 2);
  });

  it("moves to a new management cluster, and keeps its address in the cloud", async () => {
    const [{ spec }, addresses] = [await site.api.get(clusterRef("web")), await floatingIps(site)];
    stack.env = { KUBECONFIG: nextSite.layout.kubeconfig };
    const { urn } = stack.resources().find(({ type }) => type === "pulumi:pulumi:Stack");
    assert.equal(urn, "urn:pulumi:prod::hypershift::pulumi:pulumi:Stack::hypershift-prod");
    await stack.pulumi(["state", "delete", urn, "--target-dependents", "--force", "--yes"]);
    await stack.up();

    assert.deepEqual((await nextSite.api.get(clusterRef("web"))).spec.platform, spec.platform);
    assert.equal((await nextSite.api.get(poolRef("web-p"))).status.replicas, 2);
    assert.deepEqual(await floatingIps(site), addresses);
    // The stack still names the node that has left.
    assert.doesNotMatch(await stack.expectNoChanges(), /removeNodes/);
  });
});
