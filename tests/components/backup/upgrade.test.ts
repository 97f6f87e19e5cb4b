import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { backUpBefore, upgradeBackupName } from "../../../components/backup/before-upgrade";
import { OneClustersBackups } from "../../../components/backup/cluster-backups";
import { pauseExcuse } from "../../../components/backup/pause";
import { holdsNamespace } from "../../../components/backup/velero";
import { untilObject } from "../../../components/changes/until-object";
import { parseRelease } from "../../../components/input/release";
import { failing } from "../../../components/management/progress";
import { backup, etcdVolume, managementWith, planOf, WEB } from "../../support/backups";

describe("the backup before an upgrade", () => {
  const upgrade = { live: { metadata: { name: "web", uid: "1" } }, release: parseRelease("4.20.5") };
  const first = upgradeBackupName(WEB, upgrade, []);
  const next = (details, changes = {}) => upgradeBackupName(WEB, { ...upgrade, ...changes }, [backup(first, details)]);
  const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();

  it("is the one of a killed run, while that is under way or fresh", () => {
    assert.match(first, /^clusters-web-before-4-20-5-\w{6}-1$/);
    for (const details of [{ phase: "Queued" }, { phase: "Finalizing" }, { at: minutesAgo(59) }])
      assert.equal(next(details), first);
  });

  it("is a new one after a failure, after an hour, and for another release or cluster", () => {
    for (const details of [{ phase: "PartiallyFailed", at: minutesAgo(1) }, { at: minutesAgo(61) }])
      assert.equal(next(details), first.replace(/1$/, "2"));
    for (const changes of [{ release: parseRelease("4.20.6") }, { live: { metadata: { uid: "2" } } }])
      assert.notEqual(next({ at: minutesAgo(1) }, changes), first);
  });

  it("fails if it completes without etcd's volumes, and is then not used again", async () => {
    const objects = [etcdVolume()];
    const status = { phase: "Completed", completionTimestamp: minutesAgo(1) };
    const { site } = managementWith(objects, { onCreate: (made) => (made.status = { ...status }) });
    const take = () => backUpBefore(site, planOf(), { ...upgrade, objects: [], annotations: {} });
    await assert.rejects(take(), /took 0 volumes, and etcd has 1/);
    status.backupItemOperationsCompleted = 1;
    assert.equal(await take(), first.replace(/1$/, "2"));
  });

  it("is taken only once the cluster's turn has come", async () => {
    for (const ok of [true, false]) {
      const { site, live, writes } = managementWith([], { onCreate: (made) => (made.status = { phase: "Completed" }) });
      const report = { error() {}, warn() {}, note() {} };
      const management = { ...site.management, identity: "one", inspect: (_key, _what, run) => run(live, report) };
      const { settings } = planOf({ schedule: "none", beforeUpgrade: false });
      const shared = { key: "backup", settings, available: Promise.resolve({ ok: true }), needPlugins() {} };
      const { image } = parseRelease("4.20.4");
      const history = [{ state: "Completed", version: "4.20.4", image }];
      const object = { ...upgrade.live, spec: { release: { image } }, status: { version: { history } } };
      const component = { urn: "urn", infraID: "web-1", before: Promise.resolve({ object }) };
      const cluster = { component, platform: {}, release: upgrade.release, settings: { etcd: {} } };
      let giveTurn;
      const backups = new OneClustersBackups({ management, key: "web", madeBy: "me", settings: WEB }, shared);
      const mayWrite = backups.beforeWriting(cluster, new Promise((resolve) => (giveTurn = resolve)));
      // Had this been set from the start, a component would have been declared, which needs an engine.
      settings.beforeUpgrade = true;
      await sleep(20);
      assert.deepEqual(writes, []);
      giveTurn({ ok });
      assert.equal((await mayWrite).ok, ok);
      assert.deepEqual(writes, ok ? [`create ${first}`] : []);
    }
  });

  it("first labels a cluster that has had no backups yet", async () => {
    for (const [labels, before] of [
      [{}, ["label web"]],
      [{ "pulumi-hypershift/backed-up-with": "clusters-web" }, []],
    ]) {
      const { site, writes } = managementWith([], { onCreate: (made) => (made.status = { phase: "Completed" }) });
      const live = { metadata: { ...upgrade.live.metadata, labels } };
      await backUpBefore(site, planOf(), { ...upgrade, live, objects: [{ name: "web" }], annotations: {} });
      assert.deepEqual(writes, [...before, `create ${first}`]);
    }
  });
});

describe("a pause by OADP's plugin", () => {
  const PAUSED = "ReconciliationActive=False (ReconciliationPaused)";

  /** What a wait makes of a fault, while these backups exist. */
  async function stateOf(backups, { fault = PAUSED, annotations = {} } = {}) {
    const metadata = { name: "web", uid: "1", annotations };
    const management = {
      until: async ({ assess, optional }) => ({
        ok: true,
        seen: [assess([{ metadata }], [], (selection) => (optional.includes(selection) ? backups : undefined)).state],
      }),
    };
    const resource = { ref: { kind: "HostedCluster" }, written: async () => metadata };
    const wait = { subject: "web", excuse: pauseExcuse(WEB, "openshift-adp"), assess: () => failing(fault) };
    return (await untilObject(management, resource, wait)).seen;
  }

  it("is excused only while this cluster's backup runs", async () => {
    assert.equal(await stateOf([backup("b", { phase: "InProgress" })]), "waiting");
    assert.equal(await stateOf([backup("b", { phase: "WaitingForPluginOperations" })]), "waiting");
    for (const phase of ["Completed", "Failed", "New", "Queued"])
      assert.equal(await stateOf([backup("b", { phase })]), "failing");
    assert.equal(await stateOf(undefined), "failing");
  });

  it("is excused by a neighbour's backup only if the plugin signed it", async () => {
    const annotations = { "oadp.openshift.io/paused-by": "hypershift-oadp-plugin" };
    const running = [backup("b", { phase: "InProgress", of: "shop" })];
    assert.equal(await stateOf(running), "failing");
    assert.equal(await stateOf(running, { annotations }), "waiting");
    assert.equal(await stateOf([], { annotations }), "failing");
  });

  it("excuses no other fault", async () => {
    assert.equal(
      await stateOf([backup("b", { phase: "InProgress" })], { fault: "ValidReleaseImage=False" }),
      "failing",
    );
  });
});

describe("the namespaces of a backup", () => {
  it("are matched as Velero matches them", () => {
    const holds = (spec) => holdsNamespace({ spec }, "clusters-web");
    assert.ok(holds({ includedNamespaces: null, excludedNamespaces: null }));
    assert.ok(holds({ includedNamespaces: ["clusters-[u-z]e?"] }));
    assert.ok(!holds({ includedNamespaces: ["*"], excludedNamespaces: ["clusters-[u-z]*"] }));
  });
});
