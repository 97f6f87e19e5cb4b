import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clusterIdentity } from "../../components/management/steps";
import { cluster, clusterRef, poolRef, pullSecret, sandboxConfig, secretRef } from "./support/configs";
import { useSite } from "./support/site";

const CLUSTER = (name) => `**hypershift.openshift.io/v1beta1:HostedCluster::${name}`;
const POOL = (name) => `**hypershift.openshift.io/v1beta1:NodePool::${name}`;
const ALWAYS_RUN_PROGRAM = { PULUMI_RUN_PROGRAM: "true" };

describe("Pulumi's flags", () => {
  const site = useSite("flags", { engine: "oldest" });
  let stack;

  const releaseOf = async (ref) => /:([\d.]+)-/.exec((await site.api.get(ref)).spec.release.image)[1];
  const replicasOf = async (name) => (await site.api.get(poolRef(name))).spec.replicas;
  const scaleByHand = (name) => site.kubectl(["scale", "nodepool", name, "--namespace", "clusters", "--replicas", "5"]);
  const refresh = (options) => stack.pulumi(["refresh", "--yes", "--skip-preview", "--run-program"], options);
  /** Pulumi checks the integrity of the state whenever it loads it. */
  const statuses = async () => Object.values((await stack.outputs()).clusters).map(({ status }) => status);

  before(async () => {
    stack = await site.stack("flags", sandboxConfig({ web: cluster() }));
    // A wait for what a run did not write then outlasts the run's limit.
    Object.assign(stack.config.timeouts, { controlPlane: "1h", nodes: "1h", version: "1h" });
    stack.limitSeconds = 120;
    await stack.up();
  });

  it("--target upgrades only a control plane, straight after the first up, on the oldest engine", async () => {
    stack.config.clusters.web.release = "4.20.5";
    const output = await stack.up({ flags: ["--target", CLUSTER("web")] });
    assert.match(output, /left out its NodePool web-general/);
    assert.equal(await releaseOf(clusterRef("web")), "4.20.5");
    assert.equal(await releaseOf(poolRef("web-general")), "4.20.4");
    assert.deepEqual(await statuses(), ["ready"]);
  });

  it("--exclude makes a new cluster, and leaves that pool behind", async () => {
    await stack.useEngine("newest");
    stack.config.clusters.api = cluster(undefined, { onRemove: "retain" });
    const output = await stack.up({ flags: ["--exclude", POOL("web-general")] });
    assert.match(output, /left out its NodePool web-general/);
    assert.equal(await releaseOf(poolRef("web-general")), "4.20.4");
    assert.deepEqual(await statuses(), ["ready", "ready"]);
  });

  it("--target writes one Secret, straight after its cluster's first up, on the newest engine", async () => {
    const holdsNew = async (name) =>
      atob((await site.api.get(secretRef(name))).data[".dockerconfigjson"]).includes("bmV3OmxvZ2lu");
    stack.config.pullSecret = pullSecret("bmV3OmxvZ2lu");
    await stack.up({ flags: ["--target", "**Secret::api-pull-secret"] });
    assert.deepEqual([await holdsNew("api-pull-secret"), await holdsNew("web-pull-secret")], [true, false]);
    assert.deepEqual(await statuses(), ["ready", "ready"]);
  });

  it("up --refresh --run-program writes what was left out, and undoes a hand edit", async () => {
    scaleByHand("api-general");
    await stack.up({ flags: ["--refresh"], env: ALWAYS_RUN_PROGRAM });
    assert.deepEqual([await releaseOf(poolRef("web-general")), await replicasOf("api-general")], ["4.20.5", 2]);
  });

  it("refresh --run-program records a hand edit, and keeps the outputs", async () => {
    scaleByHand("api-general");
    await refresh();
    const pool = stack.resources().find(({ urn }) => urn.endsWith("/v1beta1:NodePool::api-general"));
    assert.deepEqual([pool.outputs.spec.replicas, await replicasOf("api-general")], [5, 5]);
    assert.deepEqual(await statuses(), ["ready", "ready"]);
  });

  it("refresh --run-program fails at once over a rollout, and names the plain command", async () => {
    await site.simulate({ "web-general.hold-roll": "yes" });
    stack.config.clusters.web.nodePools.general.flavor = "m1.xlarge";
    await stack.withEdit(
      ({ timeouts }) => (timeouts.nodes = "2s"),
      () => stack.up({ flags: ["--target", POOL("web-general")], fails: true }),
    );
    const output = await refresh({ fails: true });
    assert.match(output, /pool web-general of cluster web: is not settled/);
    assert.match(output, /`pulumi refresh --run-program=false`/);
  });

  it("destroy --continue-on-error keeps all that a failed guard protects, and refuses --run-program", async () => {
    const file = join(stack.folder, "state.json");
    await stack.pulumi(["stack", "export", "--file", file]);
    const state = readFileSync(file, "utf8");
    const load = (text) => (writeFileSync(file, text), stack.pulumi(["stack", "import", "--file", file]));
    const made = () => stack.resources().flatMap(({ type, urn }) => (/^(kubernetes|openstack):/.test(type) ? urn : []));
    const before = [made().sort(), site.objectsOf(stack)];
    await load(state.replaceAll(await clusterIdentity(site.api), "another-cluster"));

    const options = { flags: ["--continue-on-error"], fails: true };
    assert.match(await stack.destroy({ ...options, env: ALWAYS_RUN_PROGRAM }), /Leave out one of them/);
    assert.match(await stack.destroy(options), /is a different cluster/);
    assert.deepEqual([made().sort(), site.objectsOf(stack)], before);
    await load(state);
  });

  it("a partial destroy --run-program refuses an unapplied change to onRemove, and waits for no rollout", async () => {
    const flags = ["--run-program", "--target", POOL("api-general"), "--target-dependents"];
    const output = await stack.withEdit(
      ({ clusters }) => delete clusters.api.onRemove,
      () => stack.destroy({ flags, fails: true }),
    );
    assert.match(output, /clusters\.api\.onRemove: has changed since the last `up`/);
    await stack.destroy({ flags });
    assert.equal(await site.api.get(poolRef("api-general")), undefined);
    assert.ok((await stack.outputs()).clusters.web.kubeconfig);
  });

  it("destroy --run-program follows the state alone, over a rollout, a hand-scaled pool and an edited config", async () => {
    scaleByHand("web-general");
    stack.config.clusters.web.fipps = true;
    delete stack.config.clusters.api.onRemove;
    await stack.destroy({ env: ALWAYS_RUN_PROGRAM });
    assert.deepEqual([await site.api.get(clusterRef("web")), stack.resources()], [undefined, []]);
    assert.equal((await site.api.get(clusterRef("api"))).metadata.annotations["pulumi-hypershift/released"], "true");
  });
});
