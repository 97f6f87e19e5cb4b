import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { backupManifest, resourcesOf, scheduleManifest } from "../../components/backup/manifests";
import { restoreManifests } from "../../components/backup/restore-plan";
import { SpecSchema } from "../../components/crds/schema";
import { agentBackup } from "../../platforms/agent/backup";
import { KUBEVIRT_BACKUP } from "../../platforms/kubevirt/backup";
import { CHECKOUT } from "../../sandbox/layout";
import { BUCKET, planOf } from "../support/backups";
import { render } from "../support/cli";
import { folderWith } from "../support/files";
import { reference } from "../support/reference";

/** HyperShift's CLI misspells one field of Velero's CRDs. */
const read = (...path) =>
  parse(readFileSync(reference("backup", ...path), "utf8").replace("dataMover: velero", "datamover: velero"));

function assertAccepted({ apiVersion, kind, spec }) {
  const crd = read("crds", `${apiVersion.split("/")[0]}_${kind.toLowerCase()}s.yaml`);
  assert.deepEqual(SpecSchema.of(crd, apiVersion).violations(spec), [], kind);
}

describe("backups, against upstream", function () {
  this.timeout(120_000);

  /** With no cluster to ask, HyperShift's CLI assumes AWS. */
  const platform = {
    resources: resourcesOf("infrastructure.cluster.x-k8s.io", "AWSCluster", "AWSMachineTemplate", "AWSMachine"),
  };

  it("have the Schedule of `hypershift create oadp-schedule`", () => {
    const ours = scheduleManifest(planOf({ schedule: "0 */6 * * *", keep: "14d" }, { platform }));
    assert.deepEqual({ ...ours, metadata: { ...ours.metadata, name: "web" } }, read("golden", "schedule.yaml"));
  });

  it("have the Backup of `hypershift create oadp-backup`", () => {
    assert.deepEqual(
      backupManifest(planOf({ keep: "2h" }, { platform }), "web-1").spec,
      read("golden", "backup.yaml").spec,
    );
  });

  it("have Restores that differ from that of `hypershift create oadp-restore` only in what they select", () => {
    const { includedNamespaces, excludedResources, ...theirs } = read("golden", "restore.yaml").spec;
    const specs = restoreManifests(planOf(), "x").map(([, { spec }]) => spec);
    assert.deepEqual([...new Set(specs.flatMap((spec) => spec.includedNamespaces))], includedNamespaces);
    for (const spec of specs) {
      assert.deepEqual({ ...spec, ...theirs }, spec);
      assert.deepEqual(spec.excludedResources.slice(0, excludedResources.length), excludedResources);
    }
  });

  it("have Backups and Restores that Velero's CRDs accept", () => {
    for (const own of [KUBEVIRT_BACKUP, agentBackup({ namespace: "hosts", shared: true })]) {
      const plan = planOf({}, { platform: own });
      assertAccepted(backupManifest(plan, "x"));
      for (const [, restore] of restoreManifests(plan, "x")) assertAccepted(restore);
    }
  });

  for (const [example, resource] of [
    ["openstack", "openstackmachines.infrastructure.cluster.x-k8s.io"],
    ["azure", "azuremachines.infrastructure.cluster.x-k8s.io"],
    ["kubevirt", "datavolumes.cdi.kubevirt.io"],
    ["production", "baremetalhosts.metal3.io"],
  ]) {
    it(`hold all that examples/${example} declares for its cluster, in manifests that the CRDs accept`, async () => {
      const folder = folderWith();
      cpSync(join(CHECKOUT, "examples", example), folder, { recursive: true });
      const file = join(folder, `Pulumi.${example}.yaml`);
      const { config } = parse(readFileSync(file, "utf8"));
      writeFileSync(file, stringify({ config: { ...config, "hypershift:backup": { s3: BUCKET } } }));
      const objects = await render(file);
      assert.doesNotMatch(JSON.stringify(objects), /aGlkZGVu|hidden-word|W2RlZmF1bHRd/);

      const only = (wanted) => objects.find(({ kind }) => kind === wanted);
      const [schedule, application] = [only("Schedule"), only("DataProtectionApplication")];
      [schedule, application].forEach(assertAccepted);
      const { includedNamespaces, includedResources, resourcePolicy } = schedule.spec.template;
      assert.ok(includedResources.includes(resource));
      assert.equal(application.spec.configuration.velero.defaultPlugins.includes("kubevirt"), example === "kubevirt");
      assert.equal(
        objects.some(({ metadata }) => metadata.name === resourcePolicy?.name),
        example === "kubevirt",
      );

      const ofCluster = objects.filter(
        ({ metadata }) =>
          metadata.namespace &&
          metadata.namespace !== "openshift-adp" &&
          metadata.labels?.["pulumi-hypershift/stack"] &&
          !metadata.annotations["pulumi-hypershift/cluster"],
      );
      for (const { kind, metadata } of ofCluster) {
        assert.ok(metadata.labels["pulumi-hypershift/backed-up-with"], `${kind} ${metadata.name} has no label`);
        assert.ok(includedNamespaces.includes(metadata.namespace), metadata.namespace);
        assert.ok(
          includedResources.some((name) => name.split(".")[0] === `${kind.toLowerCase()}s`),
          kind,
        );
      }
    });
  }
});
