import assert from "node:assert/strict";
import { convertCommands } from "../../cli/convert/stack";
import { problemsIn } from "../../cli/stack-text";
import { WORKLOADS } from "../../platforms/azure/workloads";
import { mapValues } from "../../components/input/json";
import { networkId, SUBSCRIPTION } from "../support/azure";
import { folderWith } from "../support/files";
import { PULL_SECRET } from "../support/stacks";

const identities = mapValues(WORKLOADS, () => ({ clientID: SUBSCRIPTION }));
const subnetID = networkId("virtualNetworks/hub/subnets/nodes");
const infra = {
  ...{ baseDomain: "example.org", region: "westeurope", infraID: "web-file", resourceGroupName: "main", subnetID },
  ...{
    publicZoneID: networkId("dnszones/example.org"),
    bootImageID: networkId("images/rhcos"),
    workloadIdentities: identities,
  },
};
const folder = folderWith({
  "creds.json": JSON.stringify({ subscriptionID: SUBSCRIPTION, tenantId: SUBSCRIPTION, clientSecret: "hidden-word" }),
  "pull.json": PULL_SECRET,
  "key.pem": "key",
  "identities.json": JSON.stringify(identities),
  "infra.json": `\uFEFF${JSON.stringify(infra)}\r\n`,
});
const CREATE =
  "hypershift create cluster azure --name web --base-domain example.com --release-image 4.21.0 --pull-secret pull.json --azure-creds creds.json";
const ISSUER = "--oidc-issuer-url https://issuer.example --sa-token-issuer-private-key-path key.pem";

function convert(flags) {
  const { config, notes } = convertCommands(`${CREATE} ${flags}`, "script", [folder]);
  assert.deepEqual(problemsIn(config), []);
  assert.doesNotMatch(JSON.stringify([config, notes]), /hidden-word/);
  return { ...config.clusters.web, notes: notes.join("\n") };
}

describe("convert on Azure", () => {
  it("makes the infrastructure where the CLI would", () => {
    const web = convert(
      `--dns-zone-rg-name dns -t team=blue --workload-identities-file identities.json --assign-service-principal-roles ${ISSUER}`,
    );
    assert.deepEqual(
      [web.network, web.location, web.tags, web.identity.assignRoles],
      [undefined, "eastus", { team: "blue" }, true],
    );
    assert.equal(web.publicZoneID, networkId("dnszones/example.com", "dns"));
  });

  it("lets --infra-json win over the flags, and says which it leaves out", () => {
    const web = convert(
      `--infra-json infra.json --infra-id web-flag --location eastus --resource-group-name other --availability-zone 2 ${ISSUER}`,
    );
    assert.deepEqual([web.baseDomain, web.infraID, web.location], ["example.org", "web-file", "westeurope"]);
    assert.deepEqual(web.network, { resourceGroup: "main", subnetID, loadBalancer: "existing" });
    assert.deepEqual(
      [web.nodePools.default.imageID, web.nodePools.default.availabilityZone],
      [infra.bootImageID, undefined],
    );
    for (const flag of ["location", "resource-group-name", "availability-zone"])
      assert.match(web.notes, new RegExp(`--${flag} is left out`));
  });

  it("reads a later pool's own zone, subnet and disk", () => {
    const pool = `--cluster-name web --name web-big --availability-zone 3 --nodepool-subnet-id ${subnetID} --enable-ephemeral-disk`;
    const { big } = convert(`--infra-json infra.json ${ISSUER}\nhcp create nodepool azure ${pool}`).nodePools;
    assert.deepEqual([big.availabilityZone, big.subnetID, big.osDisk], ["3", subnetID, { persistence: "Ephemeral" }]);
  });

  it("refuses the managed service, and infrastructure that it cannot read", () => {
    assert.throws(
      () => convert("--managed-identities-file ids.json"),
      /--managed-identities-file: is for the managed service/,
    );
    assert.throws(
      () => convert("--infra-json gone.json"),
      /--infra-json: .*gone\.json does not exist.* or remove the flag/,
    );
  });
});
