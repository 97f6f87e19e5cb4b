import assert from "node:assert/strict";
import { restoreCluster } from "../../../components/backup/restore";
import { attemptOf, restoreManifests } from "../../../components/backup/restore-plan";
import { compareRestored } from "../../../components/backup/take-back";
import { parseRelease } from "../../../components/input/release";
import { agentBackup } from "../../../platforms/agent/backup";
import { backup, etcdVolume, inOadp, location, managementWith, planOf, WEB } from "../../support/backups";

const OWN = { matchLabels: { "pulumi-hypershift/backed-up-with": "clusters-web" } };
const STEM = attemptOf(WEB, "web-1", [], false).name.replace(/-1$/, "");
const restore = (suffix, phase) => inOadp("Restore", `${STEM}-${suffix}`, { status: { phase } });
const inClusters = (kind, name, more = {}) => ({ kind, metadata: { name, namespace: "clusters", ...more } });
const NAMESPACE = { kind: "Namespace", metadata: { name: "clusters-web" } };

describe("the Restores of one cluster", () => {
  const specs = (hosts) =>
    Object.fromEntries(
      restoreManifests(planOf({}, { platform: agentBackup(hosts) }), "x").map(([part, { spec }]) => [part, spec]),
    );

  it("take a namespace whole only if the cluster has it alone, and the HostedCluster last", () => {
    const parts = specs({ namespace: "web-hosts", shared: false });
    assert.deepEqual(
      Object.entries(parts).map(([part, spec]) => [part, spec.includedNamespaces, spec.labelSelector]),
      [
        ["keys", ["clusters"], OWN],
        ["control-plane", ["clusters-web", "web-hosts"], undefined],
        ["cluster", ["clusters"], OWN],
      ],
    );
  });

  it("never overwrite a host in a shared namespace", () => {
    for (const given of [
      { namespace: "hosts", shared: true },
      { namespace: "clusters", shared: false },
    ]) {
      const { hosts, "control-plane": controlPlane } = specs(given);
      assert.deepEqual(controlPlane.includedNamespaces, ["clusters-web"]);
      assert.equal(hosts.existingResourcePolicy, "none");
      const bound = { matchLabels: { "agent-install.openshift.io/clusterdeployment-namespace": "clusters-web" } };
      assert.deepEqual(hosts.orLabelSelectors, [OWN, bound]);
      assert.ok(hosts.excludedResources.includes("hostedclusters.hypershift.openshift.io"));
    }
  });

  it("have names that fit in a label", () => {
    const { name } = attemptOf({ namespace: "n".repeat(31), name: "c".repeat(31) }, "b".repeat(200), [], false);
    assert.ok(`${name}00-control-plane`.length <= 63);
  });
});

describe("a restore", () => {
  /** Velero completes each Restore, and brings what the backup holds of that part. */
  async function run(existing, holds = ["keys", "control-plane", "cluster"], phase = "Completed") {
    const objects = [location(), backup("web-1"), ...existing];
    const onCreate = (made) => {
      made.status = { phase };
      const labels = { "velero.io/restore-name": made.metadata.name };
      const brought = {
        keys: inClusters("Secret", "key", { labels }),
        "control-plane": NAMESPACE,
        cluster: inClusters("HostedCluster", "web", { labels }),
      };
      objects.push(...holds.filter((part) => made.metadata.name.endsWith(part)).map((part) => brought[part]));
    };
    const { site, writes } = managementWith(objects, { onCreate });
    const secret = { apiVersion: "v1", kind: "Secret", namespace: "clusters", name: "key" };
    const error = await restoreCluster(site, planOf(), [secret]).catch(({ message }) => message);
    return { error, made: writes.map((write) => write.replace(`create ${STEM}-`, "")) };
  }
  const key = inClusters("Secret", "key", { labels: { "velero.io/restore-name": `${STEM}-1-keys` } });
  const begun = [restore("1-keys", "Completed"), key, restore("1-control-plane", "Completed")];
  const SECOND = { error: undefined, made: ["2-keys", "2-control-plane", "2-cluster"] };

  it("goes on where a killed run stopped", async () => {
    assert.deepEqual(await run([...begun, NAMESPACE]), { error: undefined, made: ["1-cluster"] });
  });

  it("only waits once Velero has made the HostedCluster", async () => {
    const cluster = inClusters("HostedCluster", "web", { labels: { "velero.io/restore-name": `${STEM}-1-cluster` } });
    const { error, made } = await run([...begun, NAMESPACE, restore("1-cluster", "InProgress"), cluster]);
    assert.deepEqual(made, []);
    assert.match(error, /^waiting: .*-1-cluster is InProgress/);
  });

  it("starts again for a cluster that is lost again, after a failure, or without what it had restored", async () => {
    assert.deepEqual(await run([...begun, restore("1-cluster", "Completed")]), SECOND);
    assert.deepEqual(await run([restore("1-keys", "PartiallyFailed")]), SECOND);
    assert.deepEqual(await run(begun), SECOND);
  });

  it("does not start again over a control plane that came back in part", async () => {
    const { error, made } = await run([begun[0], restore("1-control-plane", "PartiallyFailed"), NAMESPACE]);
    assert.deepEqual(made, []);
    assert.match(error, /kubectl delete namespace clusters-web/);
  });

  it("does not bring the HostedCluster back over volumes of etcd that the backup did not take", async () => {
    const volumes = (count) => Array.from({ length: count }, (_, member) => etcdVolume(member));
    assert.equal((await run(volumes(3))).error, undefined);
    const { error, made } = await run(volumes(4));
    assert.deepEqual(made, ["1-keys", "1-control-plane"]);
    assert.match(error, /took 3 volumes, and etcd has 4/);
  });

  it("stops at the first part that fails or that the backup lacks", async () => {
    for (const [outcome, last, cause] of [
      [await run([], [], "PartiallyFailed"), "1-keys", /ended as PartiallyFailed\. See `velero restore logs/],
      [await run([], []), "1-keys", /holds no Secret of this cluster with the label/],
      [await run([], ["keys"]), "1-control-plane", /holds no control plane/],
      [await run([], ["keys", "control-plane"]), "1-cluster", /holds no HostedCluster/],
    ]) {
      assert.equal(outcome.made.at(-1), last);
      assert.match(outcome.error, cause);
    }
  });

  it("is not written over with another release, or without one of its pools", async () => {
    const release = parseRelease("4.20.4");
    const cluster = { ...inClusters("HostedCluster", "web"), spec: { release: { image: release.image } } };
    const pool = (name, clusterName) => ({ ...inClusters("NodePool", name), spec: { clusterName } });
    const { live } = managementWith([cluster, pool("web-old", "web"), pool("shop-general", "shop")]);
    const compare = (wanted, objects) =>
      compareRestored(live, WEB, { release: wanted, review: { beforeWriting: async () => [] } }, objects);
    const declared = [{ kind: "NodePool", name: "web-old" }];
    await compare(release, declared);
    await assert.rejects(compare(parseRelease("4.20.5"), declared), /restored with the release .*4\.20\.4/);
    await assert.rejects(compare(release, []), /the NodePool clusters\/web-old still runs/);
  });
});
