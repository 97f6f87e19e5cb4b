import assert from "node:assert/strict";
import { NEWER_FIELDS, NEWEST_OPERATOR, TECH_PREVIEW_FIELDS } from "../../components/crds/newer-fields";
import { minorsBetween, parseRelease } from "../../components/input/release";
import { AZURE_NEWER_FIELDS } from "../../platforms/azure/spec";
import { OPENSTACK_NEWER_FIELDS } from "../../platforms/openstack/spec";
import { readStackFile } from "../../stacks/config/stack-file";
import { azureStackFile, SUBSCRIPTION } from "../support/azure";
import { render } from "../support/cli";
import { shippedStacks, stacksInTheManual } from "../support/manual";
import { refusedFields, RELEASED_OPERATORS, releasedCrd } from "../support/released-operators";
import { stackFile } from "../support/stacks";
import { rows, lastNumber, fromZero, SAMPLES } from "../support/versions-table";

describe("the released operators' CRDs", function () {
  this.timeout(120_000);

  /** This limit is a CEL rule, which names the platforms that may have an empty pool. */
  const allowsEmptyAzurePools = (folder) =>
    specOf(folder, "NodePool")["x-kubernetes-validations"].some(({ rule }) =>
      /autoScaling\.min > 0.*'Azure'/.test(rule),
    );
  const specOf = (folder, kind, techPreview) =>
    releasedCrd(folder, kind, techPreview).spec.versions.at(-1).schema.openAPIV3Schema.properties.spec;

  for (const platform of ["Any", "Azure"]) {
    it(`have each feature for the platform "${platform}" just from the operator and engine that the table names`, async () => {
      const own = rows.filter((row) => row.platform === platform);
      const cluster = ({ text }) => ({ baseDomain: "example.com", release: "5.1.0", ...SAMPLES[text] });
      const clusters = Object.fromEntries(own.map((row, index) => [`row-${index}`, cluster(row)]));
      const credentials = JSON.stringify({ subscriptionId: "s", tenantId: "t", clientId: "c", clientSecret: "x" });
      const azure = {
        management: { operator: { source: "cli", image: "registry.example/operator:v0.1.70" } },
        azure: {
          privateLink: { resourceGroup: "own", managedIdentityClientID: SUBSCRIPTION },
          scaleFromZero: { credentials },
        },
      };
      const file = platform === "Azure" ? azureStackFile({ ...azure, clusters }) : stackFile({ clusters });
      const objects = await render(file, "--sensitive");

      for (const [index, row] of own.entries()) {
        const sample = objects.filter(({ metadata, spec }) => (spec?.clusterName ?? metadata.name) === `row-${index}`);
        assert.ok(SAMPLES[row.text] && sample.length > 0, row.text);
        for (const { folder, tag, engine, newest } of RELEASED_OPERATORS) {
          const works =
            refusedFields(sample, folder).length === 0 &&
            minorsBetween(row.release, newest) >= 0 &&
            (SAMPLES[row.text] !== fromZero || allowsEmptyAzurePools(folder));
          const floor = tag ? row.tag : row.engine;
          const promised = /^v?\d/.test(floor) && lastNumber(floor) <= lastNumber(tag ?? engine);
          assert.equal(works, promised, `${row.text} on ${folder}: ${refusedFields(sample, folder)}`);
        }
      }
    });
  }

  it("differ in just the fields that the errors call too new", () => {
    const fieldsOf = ({ items, properties = {} }, parent = "") =>
      items
        ? fieldsOf(items, parent)
        : Object.entries(properties)
            .filter(([name]) => !["aws", "gcp", "ibmcloud", "powervs"].includes(name))
            .flatMap(([name, field]) => [parent + name, ...fieldsOf(field, `${parent}${name}.`)]);
    const outermostOf = (all, known) =>
      all.filter(
        (field) => !known.includes(field) && (!field.includes(".") || known.includes(field.replace(/\.\w+$/, ""))),
      );
    const [newer, techPreview] = [[], []];
    for (const kind of ["HostedCluster", "NodePool"]) {
      const newest = fieldsOf(specOf(NEWEST_OPERATOR, kind));
      techPreview.push(...outermostOf(fieldsOf(specOf(NEWEST_OPERATOR, kind, true)), newest));
      for (const { folder } of RELEASED_OPERATORS)
        for (const preview of [false, true])
          newer.push(...outermostOf(newest, fieldsOf(specOf(folder, kind, preview))));
    }
    assert.deepEqual([...new Set(newer)].sort(), [...NEWER_FIELDS, ...AZURE_NEWER_FIELDS.released].sort());
    assert.deepEqual(
      [...new Set(techPreview)].sort(),
      [...TECH_PREVIEW_FIELDS, ...OPENSTACK_NEWER_FIELDS.techPreview].sort(),
    );
  });

  /** A stack that pins none can get any operator that supports its releases. */
  function operatorsOf({ management: { operator }, clusters }) {
    const named = operator.image?.split(":").at(-1) ?? operator.mce?.channel?.replace("stable-", "");
    const versions = Object.values(clusters).map(({ release }) => parseRelease(release).version);
    return RELEASED_OPERATORS.filter(({ newest }) =>
      versions.every((version) => minorsBetween(version, newest) >= 0),
    ).filter(({ tag, engine }) => (named ? named === (tag ?? engine) : engine || operator.source !== "mce"));
  }

  for (const { title, file } of [...shippedStacks(), ...stacksInTheManual()]) {
    const { config } = readStackFile(file);
    if (Object.keys(config.clusters).length === 0) continue;
    it(`accept ${title}, on the operator that it names`, async () => {
      const [operators, objects] = [operatorsOf(config), await render(file, "--sensitive")];
      assert.ok(operators.length > 0, "it names no released operator that supports its releases");
      assert.ok(objects.some(({ kind }) => kind === "HostedCluster"));
      for (const { folder } of operators) assert.deepEqual(refusedFields(objects, folder), [], folder);
    });
  }
});
