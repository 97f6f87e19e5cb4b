import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { upstreamCrds } from "../../sandbox/agent/crds";
import { S3_KEY, startS3 } from "../../sandbox/backup/s3";
import { provideVelero } from "../../sandbox/backup/velero";
import { eventually } from "../../sandbox/processes";
import { getBackupTools } from "../../sandbox/tools/backup-tools";
import { hasReference, reference } from "../support/reference";
import { cluster, clusterRef, poolRef, sandboxConfig, secretRef } from "./support/configs";
import { useSite } from "./support/site";
import { secure } from "./support/stack";

const TOOLS_MS = 40 * 60 * 1000;
const OADP = "openshift-adp";
const inOadp = (kind, name) => ({ apiVersion: "velero.io/v1", kind, namespace: OADP, name });

/** It stands for etcd's data, since no volume exists here. */
const DATA = { apiVersion: "v1", kind: "ConfigMap", namespace: "clusters-web", name: "etcd-data" };

describe("backups, with the real Velero and a real S3 server", () => {
  const site = useSite("backup");
  let s3, stack, original, scheduled, beforeUpgrade;

  const get = (ref) => site.api.get(ref);
  const namesOf = async (kind) => (await site.api.list(inOadp(kind))).map(({ metadata }) => metadata.name);
  const releaseOf = async (name) => /:(\d+\.\d+\.\d+)/.exec((await get(clusterRef(name))).spec.release.image)[1];
  const setAccess = (accessMode) =>
    site.api.mergePatch(inOadp("BackupStorageLocation", "default"), { spec: { accessMode } });

  /** The shipped role, with the binding that docs/backups.md asks for. */
  let readOnlyEnv;
  function readOnly() {
    if (readOnlyEnv) return readOnlyEnv;
    const grant = ["--clusterrole", "pulumi-preview-secrets", "--serviceaccount", "pulumi-preview:pulumi-preview"];
    readOnlyEnv = site.signInReadOnly();
    site.kubectl(["create", "rolebinding", "pulumi-preview-secrets", "--namespace", OADP, ...grant]);
    return readOnlyEnv;
  }

  /** All that makes web the same cluster. */
  async function identity() {
    const { infraID, clusterID } = (await get(clusterRef("web"))).spec;
    const { key } = (await get(secretRef("web-etcd-encryption-key"))).data;
    return { infraID, clusterID, key, data: (await get(DATA))?.data };
  }

  async function deleteByHand(name) {
    await site.api.delete(clusterRef(name));
    const namespace = { apiVersion: "v1", kind: "Namespace", name: `clusters-${name}` };
    await eventually(`deleting ${name}`, 90, async () => !(await get(clusterRef(name))) && !(await get(namespace)));
    for (const suffix of ["etcd-encryption-key", "pull-secret"]) await site.api.delete(secretRef(`${name}-${suffix}`));
  }

  before(async function () {
    this.timeout(TOOLS_MS);
    const tools = await getBackupTools();
    provideVelero(site.layout, tools);
    if (hasReference) {
      const file = "oadp.openshift.io_dataprotectionapplications.yaml";
      mkdirSync(upstreamCrds(site.layout));
      symlinkSync(reference("backup", "crds", file), join(upstreamCrds(site.layout), file));
    }
    s3 = await startS3(site.layout, tools.weed, "backups");
    const bucket = { bucket: "backups", url: s3.url, ...S3_KEY, secretAccessKey: secure(S3_KEY.secretAccessKey) };
    const clusters = {
      web: cluster(undefined, { ingressFloatingIP: "none" }),
      shop: cluster({}, { ingressFloatingIP: "none" }),
    };
    const config = sandboxConfig(clusters, { dns: undefined, backup: { schedule: "0 3 1 1 *", s3: bucket } });
    Object.assign(config.timeouts, { operator: "2m", backup: "3m", grace: "20s" });
    stack = await site.stack("backup", config);
  });
  after(() => s3?.stop());

  it("installs OADP, and gives each cluster a Schedule whose backups reach the bucket", async () => {
    assert.match(await stack.up(), /clusters\.web: its backups will hold .* also those of other clusters/);
    assert.deepEqual(await namesOf("Schedule"), ["clusters-shop", "clusters-web"]);
    site.kubectl(["create", "configmap", DATA.name, "--namespace", DATA.namespace, "--from-literal=orders=42"]);
    original = await identity();

    // Velero looks at a Schedule when its spec changes, and then finds this one overdue.
    const overdue = { spec: { skipImmediately: null }, status: { lastBackup: "2020-01-01T00:00:00Z" } };
    await site.api.mergePatch(inOadp("Schedule", "clusters-shop"), overdue);
    scheduled = await eventually("the scheduled backup", 120, async () => {
      const [backup] = await site.api.list(inOadp("Backup"));
      return backup?.status?.phase === "Completed" && backup.metadata.name;
    });
    assert.ok((await s3.list(`velero/backups/${scheduled}`)).includes(`${scheduled}.tar.gz`));
  });

  it("stops an upgrade whose backup fails, and lets the other cluster finish", async () => {
    await setAccess("ReadOnly");
    stack.config.clusters.web.release = "4.20.5";
    stack.config.clusters.shop.labels = { team: "retail" };
    const output = await stack.up({ fails: true });
    assert.match(output, /cluster web: the backup \S+-1 ended as FailedValidation .*read-only.* It was not upgraded/);
    assert.equal(await releaseOf("web"), "4.20.4");
    assert.match((await get(poolRef("web-general"))).spec.release.image, /4\.20\.4/);
    assert.equal((await get(clusterRef("shop"))).metadata.labels.team, "retail");
    const { web, shop } = stack.resources().find(({ type }) => type === "pulumi:pulumi:Stack").outputs.clusters;
    assert.deepEqual([web.status, web.version, shop.status], ["failed", "4.20.4", "available"]);
  });

  it("upgrades once a backup has completed", async () => {
    await setAccess(null);
    beforeUpgrade = /was backed up before its upgrade, as (\S+-2)\./.exec(await stack.up())[1];
    assert.equal(await releaseOf("web"), "4.20.5");
    assert.equal((await namesOf("Backup")).length, 3);
  });

  it("refuses another cluster's backup, and names this cluster's, and refuses an etcd that has no snapshots", async () => {
    await deleteByHand("web");
    Object.assign(stack.config.clusters.web, { release: "4.20.4", restoreFrom: scheduled });
    const volume = { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace: "clusters-shop", name: "data-etcd-0" };
    const { apiVersion, kind, ...metadata } = volume;
    const spec = {
      storageClassName: "standard",
      accessModes: ["ReadWriteOnce"],
      resources: { requests: { storage: "8Gi" } },
    };
    await site.api.apply(volume, JSON.stringify({ apiVersion, kind, metadata, spec }), "test");
    const output = await stack.preview({ fails: true, env: readOnly() });
    assert.match(output, /clusters\.shop: no backup can hold its etcd.* StorageClass standard/);
    await site.api.delete(volume);
    if (await get(volume)) await site.api.mergePatch(volume, { metadata: { finalizers: null } });
    assert.match(output, new RegExp(`restoreFrom: .* lacks the namespace clusters-web.*: ${beforeUpgrade}\\.`));
  });

  it("restores a deleted cluster as it was before its upgrade, across a killed run, and leaves its neighbour alone", async () => {
    const neighbour = () =>
      Promise.all([clusterRef("shop"), secretRef("shop-etcd-encryption-key"), secretRef("shop-pull-secret")].map(get));
    const versions = (objects) => objects.map(({ metadata }) => [metadata.generation, metadata.labels]);
    const untouched = versions(await neighbour());
    stack.config.clusters.web.restoreFrom = beforeUpgrade;

    // It previews first, as it does for a user.
    const killed = stack.start(["up", "--yes"]);
    await eventually("the first Restore", 200, async () => (await namesOf("Restore")).length > 0).catch((error) =>
      assert.fail(`${error.message}\n${killed.output}`),
    );
    await killed.kill();
    assert.equal(await get(clusterRef("web")), undefined);
    await stack.up();

    assert.deepEqual(await identity(), original);
    assert.equal(await releaseOf("web"), "4.20.4");
    assert.equal((await get(poolRef("web-general"))).status.replicas, 2);
    const parts = (await namesOf("Restore")).map((name) => name.replace(/^clusters-web-\w+-/, ""));
    assert.deepEqual(parts, ["1-cluster", "1-control-plane", "1-keys"]);
    assert.deepEqual(versions(await neighbour()), untouched);
    const preview = await stack.expectNoChanges({ flags: ["--refresh"], env: readOnly() });
    assert.doesNotMatch(preview, /may not read it/);
    stack.assertNeverShown(S3_KEY.secretAccessKey, original.key);
  });

  it("keeps every backup through a destroy", async () => {
    await stack.destroy();
    assert.deepEqual(await namesOf("Schedule"), []);
    assert.deepEqual(
      await site.api.list(
        { apiVersion: "v1", kind: "Secret", namespace: OADP },
        "?labelSelector=pulumi-hypershift/stack",
      ),
      [],
    );
    assert.equal((await namesOf("Backup")).length, 3);
    assert.deepEqual(await s3.list("velero/backups"), [scheduled, beforeUpgrade]);
  });

  it("restores from the bucket alone, with a new state, and revives no neighbour", async () => {
    for (const name of await namesOf("Backup")) await site.api.delete(inOadp("Backup", name));
    delete stack.config.clusters.shop;
    await stack.up();

    assert.deepEqual(await identity(), original);
    for (const ref of [clusterRef("shop"), secretRef("shop-etcd-encryption-key")])
      assert.equal(await get(ref), undefined);
    const { managedFields } = (await get(clusterRef("web"))).metadata;
    assert.equal(managedFields.filter(({ manager }) => manager.startsWith("pulumi-kubernetes")).length, 1);
    delete stack.config.clusters.web.restoreFrom;
    await stack.expectNoChanges();
  });
});
