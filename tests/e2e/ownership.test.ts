import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../sandbox/layout";
import { writeFiles } from "../support/files";
import { cluster, clusterRef, poolRef, sandboxConfig, secretRef } from "./support/configs";
import { useSite } from "./support/site";
import { Stack } from "./support/stack";

const pool = { replicas: 1, flavor: "m1.large" };
const small = (more = {}) => cluster({ p: { ...pool } }, { ingressFloatingIP: "none", ...more });
const config = (clusters, more = {}) =>
  sandboxConfig(clusters, { management: { operator: { source: "existing" } }, dns: undefined, ...more });

describe("who owns a cluster", () => {
  const site = useSite("ownership");
  let first, second;

  /** What would show that a cluster was made again, changed or rolled. */
  const traces = async (name) => {
    const [hosted, nodes, key] = await Promise.all(
      [clusterRef(name), poolRef(`${name}-p`), secretRef(`${name}-etcd-encryption-key`)].map((ref) =>
        site.api.get(ref),
      ),
    );
    return [hosted.metadata.uid, hosted.metadata.generation, nodes.metadata.uid, nodes.metadata.generation, key.data];
  };

  before(async () => {
    const installer = await site.stack("operator", sandboxConfig({}, { dns: undefined }));
    await installer.up();
  });

  it("fails one of two stacks that race for a name, and that one's destroy takes nothing", async () => {
    const stacks = [await site.stack("b", config({ web: small() })), await site.stack("c", config({ web: small() }))];
    const runs = await Promise.all(stacks.map((stack) => stack.start(["up", "--yes", "--skip-preview"]).done));
    const winner = runs.findIndex(({ code }) => code === 0);
    assert.notEqual(winner, -1, runs.map(({ output }) => output).join("\n"));
    [first, second] = [stacks[winner], stacks[1 - winner]];
    assert.match(runs[1 - winner].output, new RegExp(`belongs to the stack hypershift\\.${first.name}`));
    assert.notEqual(runs[1 - winner].code, 0);

    const before = await traces("web");
    await second.destroy();
    assert.deepEqual(await traces("web"), before);
  });

  it("keeps a cluster through a new key and a new name of its stack", async () => {
    const [before, owner] = [await traces("web"), `hypershift.${first.name}`];
    await first.pulumi(["stack", "rename", "renamed"]);
    first = new Stack(site, "renamed", config({ shop: small({ name: "web" }) }), { folder: first.folder });
    assert.match(
      await first.preview({ fails: true }),
      new RegExp(`1 problem:\\s+- owner: .* \`hypershift:owner: ${owner}\``),
    );
    first.config.owner = owner;
    await first.expectNoChanges();
    assert.deepEqual(await traces("web"), before);
  });

  it("tells a user's own program, as it ends, which cluster it no longer declares", async () => {
    const components = JSON.stringify(join(CHECKOUT, "library"));
    const stackFiles = readFileSync(join(first.folder, "index.ts"), "utf8");
    writeFiles(first.folder, {
      "index.ts": `new (require(${components}).ManagementCluster)("management", { owner: "${first.config.owner}" });`,
    });
    try {
      for (const engine of ["oldest", "newest"]) {
        const own = await new Stack(site, first.name, first.config, { folder: first.folder }).useEngine(engine);
        assert.match(await own.preview(), /HostedCluster clusters\/web: is no longer declared, and WILL BE DELETED/);
      }
    } finally {
      writeFiles(first.folder, { "index.ts": stackFiles });
    }
  });

  it("stops a destroy while a cluster is missing from the state, until up takes it back", async () => {
    const before = await traces("web");
    const { urn } = first.resources().find(({ type }) => type.endsWith("v1beta1:HostedCluster"));
    await first.pulumi(["state", "delete", urn, "--target-dependents", "--yes"]);
    assert.match(await first.destroy({ fails: true }), /clusters\/web still exists, but is missing .* run `pulumi up`/);
    assert.deepEqual(await traces("web"), before);
    await first.up();
    assert.deepEqual(await traces("web"), before);
  });

  it("lets another state of the same owner in only once that is confirmed, and then keeps the old state out", async () => {
    const before = await traces("web");
    const namesake = await site.stack("namesake", structuredClone(first.config));
    const refusal = await namesake.up({ fails: true });
    assert.match(refusal, /its own `hypershift:owner`/);
    [, namesake.config.recoverFrom] = /`hypershift:recoverFrom: (\S+)`/.exec(refusal);
    await namesake.up();
    assert.match(await first.destroy({ fails: true }), /Refusing to delete the cluster clusters\/web: it belongs to/);
    assert.deepEqual(await traces("web"), before);

    // The manual's way to drop a cluster from a state that has lost it.
    const { urn } = first.resources().find((resource) => resource.urn.endsWith("::management-clusters-web-claim"));
    await first.pulumi(["state", "delete", urn, "--target-dependents", "--yes"]);
    await first.destroy();
    assert.deepEqual(await traces("web"), before);
    first = namesake;
    delete first.config.recoverFrom;
  });

  it("removes a field that the lost state had written, and a pool of a retained cluster", async () => {
    const { shop } = first.config.clusters;
    shop.nodePools = { p: { flavor: "m1.large", autoScaling: { min: 1, max: 2 } }, spare: pool };
    shop.onRemove = "retain";
    assert.match(await first.up(), /clusters\.shop\.onRemove: `retain` holds only after one `up`/);
    assert.equal((await site.api.get(poolRef("web-p"))).spec.replicas, undefined);
    delete shop.nodePools.spare;
    await first.up();
    assert.equal(await site.api.get(poolRef("web-spare")), undefined);
  });

  it("hands a released cluster to another stack, which can then delete it", async () => {
    const [before, from] = [await traces("web"), first.config.owner];
    second.config.clusters = { web: { ...first.config.clusters.shop, adopt: { from }, onRemove: "delete" } };
    assert.match(await second.preview({ fails: true }), /has not released HostedCluster clusters\/web/);

    first.config.clusters = {};
    const output = await first.up();
    assert.match(output, /HostedCluster clusters\/web: is no longer declared, and is let go/);
    assert.doesNotMatch(output, /WILL BE DELETED/);
    await first.destroy();
    assert.deepEqual(await traces("web"), before);

    await second.up();
    await second.expectNoChanges({ flags: ["--refresh"] });
    assert.deepEqual(await traces("web"), before);
    await second.destroy();
    assert.equal(
      site.kubectl(["get", "hostedclusters,nodepools,secrets", "--namespace=clusters", "--output=name"]),
      "",
    );
    assert.doesNotMatch(site.kubectl(["get", "configmaps", "--namespace=clusters"]), /claim/);
  });
});
