import assert from "node:assert/strict";
import { azureOf, objectAt, secretAt } from "./support/azure";
import { useSite } from "./support/site";

describe("an Azure cluster that changes hands", () => {
  const site = useSite("azure-hand-over");
  const azure = azureOf(site);
  const traces = () => [
    ...["hostedcluster shop", "nodepool shop-general"].map((object) => {
      const [kind, name] = object.split(" ");
      const { uid, generation } = objectAt(site, kind, "clusters", name).metadata;
      return [uid, generation];
    }),
    secretAt(site, "clusters", "shop-signing-key", "key"),
    objectAt(site, "deployment", "hypershift", "operator").metadata.uid,
  ];
  let maker, taker, before, journal;

  it("runs on with its operator and all that it has in Azure when its stack is destroyed", async () => {
    maker = await site.example("azure", ({ clusters: { shop } }) => {
      shop.onRemove = "retain";
      delete shop.nodePools.arm;
    });
    await maker.up();
    [before, journal] = [traces(), await azure.journal()];
    await maker.destroy();
    assert.deepEqual([traces(), await azure.journal()], [before, journal]);
  });

  it("is taken back by a new state, as the errors say, with nothing made twice", async () => {
    const refusal = await maker.preview({ fails: true });
    assert.match(refusal, /set `adopt: \{ from: hypershift\.azure \}`/);
    maker.config.recoverFrom = /`hypershift:recoverFrom: ([\w-]+)`/.exec(refusal)[1];
    maker.config.clusters.shop.adopt = { from: "hypershift.azure" };
    await maker.up();
    // Entra never shows a password again, so the state gets a new one.
    const written = (await azure.journal()).slice(journal.length).filter(({ id }) => !id.includes("/password/"));
    assert.deepEqual([traces(), written], [before, []]);
  });

  it("goes to another stack unchanged, which then has nothing to do", async () => {
    const { clusters, azure: settings, ...common } = structuredClone(maker.config);
    journal = await azure.journal();
    await maker.destroy();
    const config = {
      ...common,
      recoverFrom: undefined,
      management: { operator: { source: "existing" } },
      azure: { ...settings, externalDns: undefined },
      clusters: { store: { ...clusters.shop, name: "shop", externalDnsDomain: settings.externalDns.domain } },
    };
    taker = await site.stack("retail", config, { folder: maker.folder });
    await taker.up();
    await taker.expectNoChanges();
    assert.deepEqual([traces(), await azure.journal()], [before, journal]);
  });

  it("is not called ready without an identity or its issuer, which a refresh brings back", async () => {
    const disk = (await azure.ofKind("UserAssignedIdentity")).find(({ id }) => id.includes("/shop-disk-"));
    const [account] = await azure.ofKind("StorageAccount");
    await Promise.all([disk.id, account.id].map(azure.delete));
    const output = await taker.up({ fails: true });
    assert.match(output, /store\.identity: deleted outside Pulumi: \S+shop-disk-\S+, \S+storageAccounts\/\w+\. /);

    await taker.up({ flags: ["--refresh"] });
    const { issuerURL, platform } = objectAt(site, "hostedcluster", "clusters", "shop").spec;
    const { clientId, principalId } = (await azure.get(disk.id)).outputs;
    assert.equal(platform.azure.azureAuthenticationConfig.workloadIdentities.disk.clientID, clientId);
    assert.ok((await azure.ofKind("RoleAssignment")).some(({ inputs }) => inputs.principalId === principalId));
    assert.equal((await azure.published(`${issuerURL}/.well-known/openid-configuration`)).issuer, issuerURL);
  });
});
