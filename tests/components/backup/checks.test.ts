import assert from "node:assert/strict";
import { checkApplication, checkLocation, surveyOadp } from "../../../components/backup/checks";
import { checkSnapshots } from "../../../components/backup/etcd-volumes";
import { assessApplication, leadsTo } from "../../../components/backup/oadp";
import { checkBackupAhead, checkRestore } from "../../../components/backup/restore-checks";
import { backupSchema } from "../../../components/backup/settings";
import { KUBEVIRT_BACKUP } from "../../../platforms/kubevirt/backup";
import { backup, BUCKET, etcdVolume, inOadp, location, planOf, said, WEB } from "../../support/backups";

const checked = (settings = {}) => ({ key: "backup", settings: backupSchema.parse(settings) });

describe("the checks of backups", () => {
  const ofLocation = (objects, settings, options) =>
    said(objects, (live, report) => checkLocation(live, checked(settings), report), options);

  it("need a location that exists, is available and takes writes", async () => {
    assert.equal(await ofLocation([location()]), "");
    assert.match(await ofLocation([], {}, { lacks: ["velero.io"] }), /^error backup\.storageLocation: .* no OADP/);
    assert.match(
      await ofLocation([location()], { storageLocation: "far" }),
      /openshift-adp\/far\. Name one of default/,
    );
    assert.match(await ofLocation([location({ phase: "Unavailable", message: "no bucket" })]), /^error .*: no bucket/);
    assert.match(await ofLocation([location({}, { accessMode: "ReadOnly" })]), /^error .* is read-only/);
  });

  it("warn of an OADP that would leave etcd out", async () => {
    const of = (configuration) =>
      said([inOadp("DataProtectionApplication", "dpa", { spec: { configuration } })], (live, report) =>
        checkApplication(live, checked(), "mine", report),
      );
    assert.equal(await of({ nodeAgent: { enable: true }, velero: { defaultPlugins: ["csi", "hypershift"] } }), "");
    assert.match(await of({ velero: { defaultPlugins: ["csi"] } }), /^warn .* plugin hypershift.*\nwarn .* node agent/);
  });

  it("need a snapshot class that Velero would pick for the driver of etcd's own storage", async () => {
    const isDefault = { "storageclass.kubernetes.io/is-default-class": "true" };
    const classes = [
      { kind: "StorageClass", metadata: { name: "fast" }, provisioner: "lvm" },
      { kind: "StorageClass", metadata: { name: "usual", annotations: isDefault }, provisioner: "ceph" },
    ];
    const of = (driver, name = driver, more = {}) => ({
      kind: "VolumeSnapshotClass",
      metadata: { name, ...more },
      driver,
    });
    const check = (objects, storageClassName) =>
      said([...classes, ...objects], (live, report) =>
        checkSnapshots(live, { key: "web", cluster: WEB, storageClassName }, report),
      );
    assert.equal(await check([of("ceph")]), "");
    assert.match(await check([of("ceph")], "fast"), /^warn web: .*StorageClass fast.* lvm/);
    assert.match(await check([of("ceph"), etcdVolume()]), /^error web: .*StorageClass fast.* lvm/);
    assert.equal(await check([of("lvm"), etcdVolume()]), "");
    assert.match(await check([of("ceph"), of("ceph", "b")]), /^warn/);
    const labels = { "velero.io/csi-volumesnapshot-class": "true" };
    assert.equal(await check([of("ceph"), of("ceph", "b", { labels })]), "");
  });

  it("know their location after OADP has dropped a default port", () => {
    const leads = (url, s3Url) =>
      leadsTo(
        { spec: { objectStorage: { bucket: "b", prefix: "p" }, config: { s3Url } } },
        { bucket: "b", prefix: "p", url },
      );
    assert.ok(leads("https://s3.example:443", "https://s3.example"));
    assert.ok(leads("http://s3.example:80/a", "http://s3.example/a"));
    assert.ok(!leads("https://s3.example:80", "https://s3.example"));
    assert.ok(!leads(undefined, "https://s3.example"));
  });

  it("refuse a location that this very run would delete", async () => {
    const own = inOadp("DataProtectionApplication", "hypershift", { labels: { "pulumi-hypershift/stack": "mine" } });
    const text = await said([own], (live, report) => checkApplication(live, checked(), "mine", report));
    assert.match(text, /^error backup\.s3: is gone/);
  });

  it("install OADP only beside no other application", async () => {
    const survey = (objects, options) =>
      said(objects, (live, report) => surveyOadp(live, checked({ s3: BUCKET }), "mine", report), options);
    const ownedBy = (owner) => [
      inOadp("DataProtectionApplication", "hypershift", { labels: { "pulumi-hypershift/stack": owner } }),
    ];
    assert.equal(await survey(ownedBy("mine")), "");
    assert.match(await survey(ownedBy("theirs")), /^error backup\.s3: .* allows only one\. Set `storageLocation`/);
    assert.match(await survey([], { lacks: ["operators.coreos.com"] }), /no Operator Lifecycle Manager/);
  });

  it("do not take the old bucket's status for the new one's", () => {
    const application = (status, message) => ({ status: { conditions: [{ type: "Reconciled", status, message }] } });
    const { s3 } = checked({ s3: BUCKET }).settings;
    const state = (bucket, status) =>
      assessApplication(application("True"), [location(status, { objectStorage: { bucket, prefix: "velero" } })], s3)
        .state;
    assert.deepEqual(
      [state("backups"), state("old"), state("backups", { phase: "Unavailable" })],
      ["done", "waiting", "failing"],
    );
    assert.match(assessApplication(application("False", "invalid provider"), [], s3).message, /invalid provider/);
  });
});

describe("the checks of restoreFrom", () => {
  const check = (objects, plan = planOf(), options = {}) =>
    said(objects, (live, report) => checkRestore(live, plan, report), options);

  it("pass a completed backup of this cluster", async () => {
    assert.equal(await check([location(), backup("web-1")]), "");
  });

  it("refuse a backup that is absent, unfinished or another cluster's, and name the newest", async () => {
    const others = [
      location(),
      backup("a", { at: "2026-01" }),
      backup("b", { at: "2026-02" }),
      backup("c", { phase: "Failed" }),
    ];
    assert.match(await check(others), /^error clusters\.web\.restoreFrom: there is no Backup web-1 .*: b, a\.$/);
    assert.match(await check([...others, backup("web-1", { phase: "PartiallyFailed" })]), /is PartiallyFailed/);
    assert.match(await check([location(), backup("web-1", { of: "web-2" })]), /lacks the namespace clusters-web,/);
  });

  it("leave the backup for later only while the bucket is not listed", async () => {
    const lacks = ["velero.io"];
    assert.equal(await check([], planOf({ s3: BUCKET }), { lacks }), "");
    assert.equal(await check([location({ lastSyncedTime: undefined })]), "");
    assert.match(await check([location({ lastSyncedTime: undefined }), backup("web-1", { of: "shop" })]), /lacks the/);
    assert.match(await check([], planOf(), { lacks }), /^error .* has no OADP/);
  });

  it("refuse a Velero that cannot know HyperShift's kinds yet", async () => {
    const lacks = ["hypershift.openshift.io"];
    assert.match(await check([location(), backup("web-1")], planOf(), { lacks }), /^error .* restart Velero's pod/);
    assert.equal(await check([], planOf({ s3: BUCKET }), { lacks }), "");
  });

  it("refuse to restore over what is left of a control plane", async () => {
    const withNamespace = (more) => [
      location(),
      backup("web-1"),
      { kind: "Namespace", metadata: { name: "clusters-web", ...more } },
    ];
    assert.match(
      await check(withNamespace()),
      /^error .* --replicas=0.* finalizers.* `kubectl delete namespace clusters-web`/,
    );
    assert.match(await check(withNamespace({ deletionTimestamp: "now" })), /^error .* is still being deleted/);
  });

  it("refuse a backup that is known to lack etcd's volumes, and warn of one that took none", async () => {
    const annotations = { "pulumi-hypershift/etcd-volumes": "3" };
    const others = [location(), backup("good"), backup("empty", { volumes: 0, annotations })];
    assert.match(
      await check([...others, backup("web-1", { volumes: 1, annotations })]),
      /^error .* etcd has 3.*: good\.$/,
    );
    assert.equal(await check([location(), backup("web-1", { annotations })]), "");
    assert.match(await check([location(), backup("web-1", { volumes: 0 })]), /^warn .* took no volume/);
  });

  it("warn of a neighbour's pause, which an older plugin would lift", async () => {
    const paused = (kind, name, spec) => ({ kind, metadata: { name, namespace: "clusters" }, spec });
    const neighbours = [
      paused("HostedCluster", "shop", { pausedUntil: "true" }),
      paused("HostedCluster", "blog", { pausedUntil: "2020-01-01T00:00:00Z" }),
      paused("NodePool", "blog-a", { pausedUntil: "true" }),
    ];
    assert.match(
      await check([location(), backup("web-1"), ...neighbours]),
      /^warn .*: HostedCluster shop, NodePool blog-a\./,
    );
  });

  it("only warn of the backup while the cluster exists", async () => {
    const ahead = (objects) => said(objects, (live, report) => checkBackupAhead(live, planOf(), report));
    assert.equal(await ahead([backup("web-1"), etcdVolume()]), "");
    assert.match(await ahead([]), /^warn .* Do not delete the cluster: there is no Backup web-1/);
    assert.match(await ahead([backup("web-1", { volumes: 0 }), etcdVolume()]), /^warn .* Do not delete .* etcd has 1/);
  });

  it("keep to the management cluster and the maker of the backup", async () => {
    const annotated = (key, value) => [
      location(),
      backup("web-1", { annotations: { [`pulumi-hypershift/${key}`]: value } }),
    ];
    const elsewhere = annotated("management-cluster", "another");
    assert.match(await check(elsewhere), /^warn .* another management cluster/);
    assert.match(await check(elsewhere, planOf({}, { platform: KUBEVIRT_BACKUP })), /^error .* only to the same one/);
    assert.match(await check(annotated("cluster-made-by", "hypershift.old")), /^error .* `madeBy: hypershift\.old`/);
  });
});
