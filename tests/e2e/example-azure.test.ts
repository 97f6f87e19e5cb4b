import assert from "node:assert/strict";
import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { ROUTER_RULE } from "../../sandbox/azure/cloud-controller";
import { eventually } from "../../sandbox/processes";
import { azureOf, objectAt, secretAt } from "./support/azure";
import { useSite } from "./support/site";
import { secure } from "./support/stack";

describe("examples/azure", () => {
  const site = useSite("example-azure");
  const azure = azureOf(site);
  let stack, before, shop;

  /** Leaves the state as it would be had these creates been cut short after Azure accepted them. */
  async function forget(names) {
    const file = site.layout.path("cut-short.json");
    await stack.pulumi(["stack", "export", "--file", file]);
    const state = JSON.parse(readFileSync(file, "utf8"));
    const lost = new Set();
    // As in a state of the first release, the main group depends on nothing, so that it can stay while its network is lost.
    state.deployment.resources.find(({ urn }) => urn.endsWith("::shop-network-group")).dependencies = [];
    for (const { urn, dependencies = [] } of state.deployment.resources) {
      if (names.test(urn) || dependencies.some((other) => lost.has(other))) lost.add(urn);
    }
    state.deployment.resources = state.deployment.resources.filter(({ urn }) => !lost.has(urn));
    writeFileSync(file, JSON.stringify(state));
    await stack.pulumi(["stack", "import", "--file", file]);
    return lost.size;
  }

  it("lists every resource in the first preview, and makes none", async () => {
    before = await azure.all();
    stack = await site.example("azure");
    const { steps } = JSON.parse(await stack.preview({ flags: ["--json"] }));
    const count = (type) => steps.filter(({ urn }) => urn.split("::")[2].endsWith(`:${type}`)).length;
    const kinds = [
      "UserAssignedIdentity",
      "FederatedIdentityCredential",
      "RoleAssignment",
      "Blob",
      "hypershift.openshift.io/v1beta1:NodePool",
    ];
    assert.deepEqual(kinds.map(count), [8, 13, 18 + 1, 2, 2]);
    assert.deepEqual(await azure.all(), before);
  });

  it("finishes a killed run, with what Azure has and the state lacks", async () => {
    // The operator never becomes ready, so the run stops with everything in Azure made and no cluster.
    const assignments = async () => (await azure.ofKind("RoleAssignment")).length;
    await stack.withEdit(
      (config) => (config.management.operator.image = "unreachable.example/hypershift/operator:v1"),
      async () => {
        const run = stack.start(["up", "--yes", "--skip-preview"]);
        await eventually("the role assignments", 120, async () => (await assignments()) === 19);
        await eventually("the issuer", 60, async () => (await azure.ofKind("Blob")).length === 2);
        await run.kill();
      },
    );
    // One of the issuer's documents stays in the state, with the main group, and the other is lost.
    const cutShort = /-(vnet-group|nsg-group|egress-address|private-zone|disk|ingress|issuer-keys|zone|application)$/;
    assert.ok((await forget(cutShort)) > 25);
    // It follows its zone and its application, so a run that was cut short there has not made it.
    site.kubectl(["delete", "deployment", "external-dns", "--namespace=hypershift", "--ignore-not-found"]);
    const identities = await azure.ofKind("UserAssignedIdentity");

    const moved = await stack.withEdit(
      (config) => (config.azure.location = "westeurope"),
      () => stack.preview({ fails: true }),
    );
    assert.match(moved, /shop\.location: cannot change from eastus, where its resources are/);
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const signingKey = secure(privateKey.export({ type: "pkcs1", format: "pem" }));
    const rekeyed = await stack.withEdit(
      (config) => (config.clusters.shop.identity = { signingKey }),
      () => stack.preview({ fails: true }),
    );
    assert.match(rekeyed, /shop\.identity\.signingKey: an earlier run has published another key/);

    await stack.up();
    shop = (await stack.outputs()).clusters.shop;
    assert.equal(shop.status, "ready");
    assert.deepEqual(shop.nodePools.arm, { name: "shop-arm", nodes: 1, version: "4.21.0" });
    assert.deepEqual(await azure.ofKind("UserAssignedIdentity"), identities);
    assert.equal(await assignments(), 19);
    assert.equal((await azure.ofKind("Application")).length, 1);
    assert.equal((await azure.ofKind("Blob")).length, 2);
  });

  it("publishes documents against which a token of the cluster's key verifies", async () => {
    const { createLocalJWKSet, jwtVerify, SignJWT } = await import("jose");
    const { spec } = objectAt(site, "hostedcluster", "clusters", "shop");
    const pem = secretAt(site, "clusters", spec.serviceAccountSigningKey.name, "key");
    assert.match(pem, /^-----BEGIN RSA PRIVATE KEY-----/);
    const kid = createHash("sha256")
      .update(createPublicKey(pem).export({ type: "spki", format: "der" }))
      .digest("base64url");
    const [{ inputs: trusted }] = await azure.ofKind("FederatedIdentityCredential");
    const token = await new SignJWT({ iss: spec.issuerURL, sub: trusted.subject, aud: "openshift" })
      .setProtectedHeader({ alg: "RS256", kid })
      .sign(createPrivateKey(pem));

    const discovery = await azure.published(`${trusted.issuer}/.well-known/openid-configuration`);
    const keys = createLocalJWKSet(await azure.published(discovery.jwks_uri));
    const { payload } = await jwtVerify(token, keys, { issuer: discovery.issuer, audience: trusted.audiences });
    assert.equal(payload.iss, trusted.issuer);
    stack.assertNeverShown(pem.split("\n")[5]);
  });

  it("changes tags and pools, and keeps what the cloud controller has added", async () => {
    await stack.pulumi(["refresh", "--yes", "--skip-preview"]);
    const writes = (await azure.journal()).length;
    stack.config.azure.tags = { team: "shop" };
    stack.config.clusters.shop.nodePools.general.vmSize = "Standard_D8s_v5";
    const output = await stack.up();
    assert.match(output, /nodePools\.general: replaces 2 nodes \(vmSize\)/);
    assert.doesNotMatch(output, /nodePools\.arm: /);

    const written = await Promise.all((await azure.journal()).slice(writes).map(({ id }) => azure.get(id)));
    assert.deepEqual(
      written.map(({ kind, inputs }) => [kind, inputs.tags.team]),
      Array(3).fill(["resources:ResourceGroup", "shop"]),
    );
    assert.deepEqual((await azure.ofKind("LoadBalancer"))[0].inputs.loadBalancingRules, [ROUTER_RULE]);
    assert.deepEqual((await azure.ofKind("NetworkSecurityGroup"))[0].inputs.securityRules, [ROUTER_RULE]);
    await stack.expectNoChanges({ flags: ["--refresh"] });
  });

  it("refuses, all at once, the edits that would break the cluster", async () => {
    const { platform } = objectAt(site, "hostedcluster", "clusters", "shop").spec;
    const output = await stack.withEdit(
      (config) => {
        delete config.azure.externalDns;
        config.clusters.shop.sshKey = "ssh-rsa B3NzaC1yc2E cut";
        config.clusters.shop.location = "westeurope";
        config.clusters.shop.network = { securityGroupID: platform.azure.securityGroupID, vnetPrefix: "10.1.0.0/16" };
        config.clusters.shop.identity = { storageAccount: "another", assignRoles: false };
      },
      () => stack.up({ fails: true }),
    );
    assert.match(output, /azure\.externalDns: cannot be turned off while .* hcp\.example\.com: clusters\/shop/);
    assert.match(output, /clusters\.shop\.location: cannot change from "eastus" to "westeurope"/);
    assert.match(output, /network\.securityGroupID: this stack made .* and would now delete it/);
    assert.match(output, /network\.vnetPrefix: cannot change from 10\.0\.0\.0\/16/);
    assert.match(output, /identity\.issuerURL: cannot change/);
    assert.match(output, /shop\.sshKey: is damaged/);
    assert.match(output, /identity\.assignRoles: this stack granted/);
    assert.match(output, /Nothing was changed/);
  });

  it("is destroyed with nothing left, not even a stray balancer, and nothing in Azure goes before the cluster", async () => {
    await site.simulate({ "shop.hold-deletion": "yes", "shop.stray-balancer": "yes" });
    await eventually("the internal balancer", 30, async () => (await azure.ofKind("LoadBalancer")).length === 2);
    const whole = await azure.all();
    const run = stack.start(["destroy", "--yes", "--skip-preview"]);
    await eventually(
      "the deletion",
      120,
      () => objectAt(site, "hostedcluster", "clusters", "shop").metadata.deletionTimestamp,
    );
    await new Promise((resolve) => setTimeout(resolve, 3000));
    assert.deepEqual(await azure.all(), whole);
    assert.equal(objectAt(site, "deployment", "hypershift", "external-dns").metadata.deletionTimestamp, undefined);

    await site.simulate({});
    const { code, output } = await run.done;
    assert.equal(code, 0, output);
    assert.deepEqual(await azure.all(), before);
    assert.deepEqual(site.objectsOf(stack), []);
  });
});
