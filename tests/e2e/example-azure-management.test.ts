import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { DNS_ZONE_CONTRIBUTOR } from "../../platforms/azure/workloads";
import { azureOf, groupId, objectAt, secretAt } from "./support/azure";
import { useSite } from "./support/site";

describe("examples/azure-management", () => {
  const site = useSite("example-azure-management");
  const azure = azureOf(site);
  const externalDnsPod = () => objectAt(site, "deployment", "hypershift", "external-dns").spec.template;
  const credentials = () =>
    JSON.parse(secretAt(site, "hypershift", externalDnsPod().spec.volumes[0].secret.secretName, "credentials"));
  let stack, before, externalDns;

  it("installs the operator alone, with Azure's CRDs and no sign-in to Azure", async () => {
    before = await azure.all();
    stack = await site.example("azure-management", (config) => {
      ({ externalDns } = config.azure);
      delete config.azure.externalDns;
    });
    await stack.up();
    const [operator] = objectAt(site, "deployment", "hypershift", "operator").spec.template.spec.containers;
    assert.deepEqual(operator.env, [{ name: "PLATFORMS_INSTALLED", value: "Azure" }]);
    assert.deepEqual(
      stack.resources().filter(({ type }) => /azure/i.test(type)),
      [],
    );
  });

  it("adds External DNS, waits for its pod, gives it a principal that may write one zone, and leaves no file", async () => {
    const files = readdirSync(stack.folder);
    stack.config.timeouts = { grace: "1s" };
    stack.config.azure.externalDns = { ...externalDns, image: "unreachable.example/external-dns:v1" };
    assert.match(await stack.up({ fails: true }), /Deployment hypershift\/external-dns: .*ImagePullBackOff/);
    stack.config.azure.externalDns = externalDns;
    await stack.up();

    const zones = `${groupId("dns")}/providers/Microsoft.Network/dnszones`;
    const [[application], [principal], [password], assignments] = await Promise.all(
      ["Application", "ServicePrincipal", "Password", "RoleAssignment"].map(azure.ofKind),
    );
    assert.equal(application.inputs.displayName, "hypershift-external-dns-example");
    assert.deepEqual(
      assignments.map(({ inputs }) => [inputs.principalId, inputs.roleDefinitionId.split("/").at(-1), inputs.scope]),
      [[principal.outputs.objectId, DNS_ZONE_CONTRIBUTOR, `${zones}/hcp.example.com`]],
    );
    assert.deepEqual(credentials(), {
      tenantId: stack.config.azure.tenantID,
      subscriptionId: stack.config.azure.subscriptionID,
      resourceGroup: "dns",
      aadClientId: application.outputs.clientId,
      aadClientSecret: password.outputs.value,
    });
    assert.deepEqual(
      (await azure.get(`${zones}/example.com/NS/hcp`)).inputs.nsRecords.map(({ nsdname }) => nsdname),
      (await azure.get(`${zones}/hcp.example.com`)).outputs.nameServers,
    );
    assert.ok(externalDnsPod().spec.containers[0].args.includes("--txt-owner-id=hypershift.azure-management"));
    assert.deepEqual(readdirSync(stack.folder), files);
  });

  it("says so when the operator is gone, and puts back a CRD in a plain run", async () => {
    const crd = ["crd", "nodepools.hypershift.openshift.io"];
    site.kubectl(["delete", ...crd]);
    site.kubectl(["delete", "deployment", "operator", "--namespace=hypershift"]);
    assert.match(
      await stack.up({ fails: true }),
      /deleted outside Pulumi: Deployment hypershift\/operator\. .*--refresh/,
    );
    assert.match(site.kubectl(["get", ...crd]), /nodepools/);
  });

  it("rotates the password and restarts the pod, then has nothing to change", async () => {
    const [old, oldPod] = [credentials().aadClientSecret, externalDnsPod()];
    externalDns.passwordVersion = 2;
    await stack.up({ flags: ["--diff", "--refresh"] });
    const passwords = (await azure.ofKind("Password")).map(({ outputs }) => outputs.value);
    assert.deepEqual(passwords, [credentials().aadClientSecret]);
    assert.notEqual(passwords[0], old);
    assert.notDeepEqual(externalDnsPod().metadata.annotations, oldPod.metadata.annotations);
    await stack.expectNoChanges();
    stack.assertNeverShown(old, passwords[0]);
  });

  it("refuses to move to another subscription", async () => {
    const output = await stack.withEdit(
      (config) => (config.azure.subscriptionID = config.azure.tenantID),
      () => stack.preview({ fails: true }),
    );
    assert.match(output, /azure\.subscriptionID: cannot change from 5a4db0c5-.*a, which holds/);
  });

  it("is destroyed with its principal and its zone, and leaves the parent zone", async () => {
    await stack.destroy();
    assert.deepEqual(await azure.all(), before);
    assert.deepEqual(site.objectsOf(stack), []);
  });
});
