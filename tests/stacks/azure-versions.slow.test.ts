import assert from "node:assert/strict";
import { concernsIn, liveCluster, runAgainst, SUBSCRIPTION } from "../support/azure";
import { inCluster, inPool } from "../support/stacks";

const pinned = (tag) => ({ management: { operator: { source: "cli", image: `registry.example/operator${tag}` } } });
const cluster = (more) => ({ baseDomain: "example.com", release: "5.1.0", ...more });
const vault = { keyID: "https://keys.vault.azure.net/keys/etcd/1", vaultResourceGroup: "keys" };
const hsm = { keyID: "https://keys.managedhsm.azure.net/keys/etcd/1" };
const privateLink = { resourceGroup: "management", managedIdentityClientID: SUBSCRIPTION };
const keysOf = (lines) => lines.map((line) => line.split(": ")[0]);

describe("the oldest release and operator for each feature on Azure", () => {
  const features = [
    ["release", {}, "4.20.9", "4.21.0-rc.1", "v0.1.69", "v0.1.70"],
    ["topology", { topology: "Private" }, "4.21.9", "4.22.0", "v0.1.74", "v0.1.75"],
    ["topology", { topology: "PublicAndPrivate" }, "4.21.9", "4.22.0", "v0.1.74", "v0.1.75"],
    ["oauthPublishing", { oauthPublishing: "LoadBalancer" }, "4.21.9", "4.22.0", "v0.1.75", "v0.1.76"],
    ["kms", { kms: vault }, "4.22.9", "5.0.0", "v0.1.76", "v0.1.77"],
    ["kms.keyID", { kms: hsm }, "5.0.9", "5.1.0", "v0.1.81", "v0.1.100"],
  ];
  for (const [key, settings, oldRelease, release, oldTag, tag] of features) {
    it(`refuses ${JSON.stringify(settings)} below ${release} or ${tag}`, () => {
      const found = (version, operator) =>
        keysOf(
          concernsIn({
            ...pinned(`:${operator}`),
            azure: { privateLink: settings.topology && privateLink },
            ...inCluster({ ...settings, release: version }),
          }),
        ).filter((line) => line.includes("clusters.web"));
      assert.deepEqual(found(release, tag), []);
      assert.deepEqual(found(oldRelease, tag), [`refused clusters.web.${key}`]);
      assert.deepEqual(found(`registry.example/ocp:${oldRelease}-multi`, tag), [`refused clusters.web.${key}`]);
      assert.deepEqual(found(release, oldTag), [`refused clusters.web.${key}`]);
    });
  }

  it("refuses flags and empty pools that the operator's tag is too old for", () => {
    const credentials = JSON.stringify({ subscriptionId: "s", tenantId: "t", clientId: "c", clientSecret: "x" });
    const found = (tag) =>
      keysOf(
        concernsIn({
          ...pinned(tag),
          azure: { privateLink, scaleFromZero: { credentials } },
          ...inPool({ autoScaling: { min: 0, max: 2 } }),
        }),
      );
    const fromZero = ["refused azure.scaleFromZero", "refused clusters.web.nodePools.general.autoScaling.min"];
    assert.deepEqual(found(`:v0.1.74@sha256:${"a".repeat(64)}`), ["refused azure.privateLink", ...fromZero]);
    assert.deepEqual(found(":v0.1.78"), fromZero);
    assert.deepEqual(found(":v0.1.79"), []);
    assert.deepEqual(found(":v0.0.1"), []);
    assert.deepEqual(found(`@sha256:${"a".repeat(64)}`), []);
  });
});

describe("the fields that only newer operators have", () => {
  const crd = (fields) => {
    const schema = ["azure", "platform", "spec"].reduce((inner, key) => ({ properties: { [key]: inner } }), {
      properties: fields,
    });
    return {
      kind: "CustomResourceDefinition",
      metadata: { name: "hostedclusters.hypershift.openshift.io" },
      spec: { versions: [{ name: "v1beta1", schema: { openAPIV3Schema: schema } }] },
    };
  };
  const fieldsOf = ({ resources }, name) => {
    const { platform, secretEncryption } = resources[name].inputs.spec;
    return [
      platform.azure.topology,
      platform.azure.azureAuthenticationConfig.workloadIdentities.controlPlaneOperator && "controlPlaneOperator",
      secretEncryption.kms?.azure.keyVaultType,
    ].filter(Boolean);
  };

  const fleet = { clusters: { vault: cluster({ kms: vault }), hsm: cluster({ kms: hsm }) } };
  const spelledOut = { secretEncryption: { kms: { azure: { keyVaultType: "KeyVault" } } } };
  let first;

  before(async () => (first = await runAgainst({ ...pinned(":v0.1.81"), ...fleet })));

  it("are written as the CLI of v0.1.81 writes them", () => {
    assert.deepEqual(fieldsOf(first, "vault"), ["Public", "controlPlaneOperator"]);
    assert.deepEqual(fieldsOf(first, "hsm"), ["Public", "controlPlaneOperator", "ManagedHSM"]);
    assert.match(first.error.join("\n"), /^clusters\.hsm\.kms\.keyID: the operator v0\.1\.81 is too old/m);
  });

  it("are left out for an older tag, under which a live cluster keeps them and is only warned of", async () => {
    const live = liveCluster(first, "vault", spelledOut);
    const run = await runAgainst(
      { ...pinned(":v0.1.70"), ...fleet, azure: { privateLink } },
      { objects: [live, crd({ topology: {} })] },
    );
    assert.deepEqual(fieldsOf(run, "web"), []);
    assert.deepEqual(run.resources.vault.inputs.spec, live.spec);
    for (const field of ["topology", "controlPlaneOperator", "keyVaultType"])
      assert.match(run.warn.join("\n"), new RegExp(`^clusters\\.vault: keeps its field \\S+${field},`, "m"));
    assert.match(run.warn.join("\n"), /^clusters\.vault\.kms: the operator v0\.1\.70 is too old/m);
    assert.doesNotMatch(run.error.join("\n"), /^clusters\.vault\.kms:/m);
    assert.match(run.error.join("\n"), /^azure\.privateLink: the operator v0\.1\.70 is too old/m);
  });

  it("are not added to a live cluster when the operator has learnt them", async () => {
    const azureAuthenticationConfig = { workloadIdentities: { controlPlaneOperator: null } };
    const live = liveCluster(first, "web", { platform: { azure: { topology: null, azureAuthenticationConfig } } });
    const run = await runAgainst(pinned(":v0.1.81"), { objects: [live] });
    assert.deepEqual(run.resources.web.inputs.spec, live.spec);
  });

  it("are left out where the CRD may not be read", async () => {
    assert.deepEqual(fieldsOf(await runAgainst({}, { forbidden: ["CustomResourceDefinition"] }), "web"), []);
  });

  it("follow the CRD of an operator that runs already", async () => {
    const runs = await Promise.all(
      [{ topology: {} }, { location: {} }].map((fields) => runAgainst({}, { objects: [crd(fields)] })),
    );
    assert.deepEqual(
      runs.map((run) => fieldsOf(run, "web")),
      [["Public", "controlPlaneOperator"], []],
    );
  });
});
