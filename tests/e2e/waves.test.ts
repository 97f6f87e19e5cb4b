import assert from "node:assert/strict";
import { eventually } from "../../sandbox/processes";
import { cluster, clusterRef, poolRef, pullSecret, sandboxConfig, secretRef, sshKey } from "./support/configs";
import { machineConfig } from "./support/rolls";
import { useSite } from "./support/site";

const RECORD = "pulumi-hypershift/rollout";
const pool = (more) => ({ replicas: 1, flavor: "m1.large", ...more });
const summaryIn = (output) => /Summary: [^]*?End of summary\./.exec(output)[0].replaceAll(/^ +/gm, "").split("\n");

describe("a rollout in waves", () => {
  const site = useSite("waves");
  let stack, clusters;

  const recordOf = async (name) => (await site.api.get(clusterRef(name))).metadata.annotations[RECORD];
  const held = [
    clusterRef("billing"),
    poolRef("billing-general"),
    clusterRef("search"),
    secretRef("search-ssh-key"),
    poolRef("search-general"),
    poolRef("shop-tuned"),
    { apiVersion: "v1", kind: "ConfigMap", namespace: "clusters", name: "shop-tuned-config-quiet" },
  ];
  const contentOfHeld = () =>
    Promise.all(held.map((ref) => site.api.get(ref).then(({ spec, data }) => ({ spec, data }))));
  const machinesOfPinned = async () =>
    (await site.api.list({ apiVersion: "cluster.x-k8s.io/v1beta1", kind: "Machine", namespace: "clusters-billing" }))
      .map(({ metadata }) => metadata.name)
      .filter((name) => name.startsWith("billing-pinned-"));
  let before, urns;

  it("creates all clusters at once, whatever their wave", async () => {
    clusters = {
      canary: cluster({ general: pool() }),
      search: cluster({ general: pool() }, { sshKey: sshKey("a") }),
      billing: cluster({
        general: pool({ replicas: 2 }),
        pinned: pool({ replicas: 2, release: "4.20.4" }),
        old: pool(),
      }),
      shop: cluster({ tuned: pool({ config: { quiet: machineConfig("quiet") } }), idle: pool() }),
    };
    const rollout = { waves: [["canary"], ["search", "billing"]], maxParallel: 1, soak: "1h" };
    stack = await site.stack("waves", sandboxConfig(clusters, { rollout }));
    assert.doesNotMatch(await stack.up(), /wave \d/);
    assert.equal(await recordOf("canary"), undefined);
    [before, urns] = [await contentOfHeld(), stack.resources().map(({ urn }) => urn)];
  });

  it("opens the preview with totals, deletions, a line for each changed cluster, and the plan", async () => {
    const { canary, search, billing, shop } = clusters;
    canary.release = billing.release = "4.21.0";
    billing.nodePools.general.replicas = 3;
    const [leaving] = await machinesOfPinned();
    Object.assign(billing.nodePools.pinned, { replicas: 1, removeNodes: [leaving] });
    delete billing.nodePools.old;
    search.sshKey = sshKey("b");
    shop.nodePools.tuned.config.quiet = machineConfig("nosmt");
    shop.pullSecret = pullSecret("cm90YXRlZA==");
    clusters.fresh = cluster({ general: pool() });

    const output = await stack.preview({ env: site.signInReadOnly() });
    assert.deepEqual(summaryIn(output.slice(output.indexOf("Diagnostics:"))), [
      "Summary: 5 clusters: 1 new, 4 changed. Deletes 1 pool. Replaces 5 nodes.",
      "! billing: its pool billing-old WILL BE DELETED with 1 node",
      "* billing: 4.20.4 -> 4.21.0, replaces 2 nodes, adds 1 node, removes 1 node",
      "* canary: 4.20.4 -> 4.21.0, replaces 1 node",
      "* fresh: new at 4.20.4, with 1 node",
      "* search: replaces 1 node",
      "* shop: replaces 1 node, but its nodes keep the old pull secret",
      "* wave 1: canary",
      "* wave 2, after a soak of 1h: search, billing (1 at a time)",
      "* wave 3, after a soak of 1h: shop",
      "= 1 pool is untouched",
      "End of summary.",
    ]);
    assert.match(output, /pulumi:pulumi:Stack \(\S+\):\n +Summary: /, "the summary is the stack's first message");
    assert.doesNotMatch(output, /nothing happens/);
  });

  it("halts after a failed wave: it writes no later roll and deletes nothing, but creates and scales", async () => {
    await site.simulate({ "canary.upgrade": "failed" });
    const output = await stack.up({ fails: true });
    assert.match(
      output,
      /error: rollout: held back billing, search, shop, since canary did not finish: .* dns is degr/,
    );

    assert.deepEqual(await contentOfHeld(), before);
    assert.ok(await site.api.get(poolRef("billing-old")));
    const now = stack.resources().map(({ urn }) => urn);
    assert.deepEqual(
      urns.filter((urn) => !now.includes(urn)),
      [],
    );
    const { canary, billing, shop, fresh } = (await stack.outputs()).clusters;
    assert.deepEqual([fresh.status, fresh.held, billing.nodePools.pinned.nodes], ["ready", false, 1]);
    assert.ok(!(await machinesOfPinned()).includes(clusters.billing.nodePools.pinned.removeNodes[0]));
    assert.deepEqual(
      [canary.status, canary.held, canary.version, canary.runningVersion, canary.nodePools.general],
      ["failed", false, "4.21.0", "4.20.4", { name: "canary-general", nodes: 1, version: "4.20.4" }],
    );
    assert.match(canary.reason, /Cluster operator dns is degraded/);
    for (const { status, held, version, runningVersion, reason, kubeconfig } of [billing, shop]) {
      assert.deepEqual([status, held, version, runningVersion], ["ready", true, "4.20.4", "4.20.4"]);
      assert.match(reason, /held back .* since canary did not finish/);
      assert.match(kubeconfig, /apiVersion/);
    }
    assert.equal(billing.nodePools.general.nodes, 2);
  });

  it("puts a refusal first in the next preview, and warns of the cluster that has failed", async () => {
    const output = await stack.withEdit(
      (config) => (config.clusters.shop.etcd = { size: "32Gi" }),
      () => stack.preview({ fails: true }),
    );
    clusters = stack.config.clusters;
    const summary = summaryIn(output.slice(output.indexOf("Diagnostics:")));
    assert.equal(summary[2], "! shop: REFUSED: see the errors for clusters.shop.etcd.size");
    assert.ok(summary.includes("* canary: 4.20.4 -> 4.21.0, replaces 1 node, and is NOT HEALTHY now"), output);
    assert.match(output, /warning: clusters\.canary: is already failing: .* dns is degraded/);
  });

  it("halts when a cluster falls ill during its soak", async () => {
    await site.simulate({});
    stack.config.timeouts.grace = "2s";
    const run = stack.up({ fails: true });
    await eventually("the soak", 60, async () => Date.parse(await recordOf("canary")) > 0);
    await site.simulate({ "canary.degraded": "yes" });
    assert.match(await run, /held back .* since the soak of canary: it is not healthy: Degraded=True/);
    assert.equal(await recordOf("canary"), "changing");
    assert.deepEqual(await contentOfHeld(), before);
  });

  it("goes on after a kill, one cluster at a time, and does not soak again for what has soaked", async () => {
    await site.simulate({});
    stack.config.timeouts.grace = "10s";
    const run = stack.start(["up", "--yes", "--skip-preview"]);
    await eventually("the soak", 60, () => /soaking until/.test(run.output));
    await eventually("its record", 10, async () => Date.parse(await recordOf("canary")) > 0);
    await run.kill();
    assert.deepEqual(await contentOfHeld(), before);

    // The canary has been healthy for longer than this by the time that the next run looks.
    stack.config.rollout.soak = "2s";
    const since = site.requests().length;
    const output = await stack.up();
    assert.doesNotMatch(output.split("wave 2 begins")[0], /soaking until/);
    assert.match(output, /wave 2 begins: search, billing[^]*soaking until[^]*wave 3 begins: shop/);
    const written = site
      .requests()
      .slice(since)
      .filter(({ verb, requestURI }) => verb === "patch" && !requestURI.includes("dryRun"))
      .map(({ objectRef }) => objectRef.name.split("-")[0]);
    const order = written.filter((name, index) => name !== "canary" && written.indexOf(name) === index);
    assert.deepEqual(
      order.filter((name) => name in clusters),
      ["search", "billing", "shop"],
    );

    for (const name of Object.keys(clusters)) assert.equal(await recordOf(name), undefined);
    assert.equal(await site.api.get(poolRef("billing-old")), undefined);
    const { billing } = (await stack.outputs()).clusters;
    assert.deepEqual([billing.held, billing.reason, billing.runningVersion], [false, undefined, "4.21.0"]);
    assert.deepEqual(summaryIn(await stack.expectNoChanges({ flags: ["--refresh", "--diff"] })), [
      "Summary: 5 clusters: 5 untouched.",
      "= 7 pools are untouched",
      "End of summary.",
    ]);
  });

  it("does not count a wave that --target left out, and destroys a fleet that is held", async () => {
    clusters.canary.nodePools.general.flavor = clusters.shop.nodePools.tuned.flavor = "m1.xlarge";
    const output = await stack.up({ flags: ["--target", "**NodePool::shop-tuned"], fails: true });
    assert.match(output, /held back shop, since canary did not finish: this run did not write its NodePool/);
    await stack.destroy();
    assert.deepEqual(site.objectsOf(stack), []);
  });
});
