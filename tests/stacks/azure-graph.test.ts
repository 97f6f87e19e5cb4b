import assert from "node:assert/strict";
import { join } from "node:path";
import { execute } from "../../components/run/execute";
import { CHECKOUT, nodeCommand } from "../../sandbox/layout";
import { azureStackFile, networkId } from "../support/azure";
import { folderWith } from "../support/files";
import { stackFile } from "../support/stacks";

const LIST_MODULES = `process.on("exit", () => console.error(JSON.stringify(Object.keys(require.cache))));`;

/** A stack's resources under the mocks, and the modules that declaring them loads. */
async function declare(file) {
  const [node, ...args] = nodeCommand("../tests/support/graph-main.ts");
  const hook = join(folderWith({ "hook.js": LIST_MODULES }), "hook.js");
  const { stdout, stderr } = await execute([node, "--require", hook, ...args, file], {
    timeoutSeconds: 60,
    cwd: CHECKOUT,
  });
  return { resources: JSON.parse(stdout), modules: JSON.parse(stderr.trim().split("\n").at(-1)) };
}

describe("the dependency graph of an Azure stack", () => {
  let azure, openstack;
  const named = (pattern) => azure.resources.filter(({ id }) => pattern.test(id));

  before(async () => {
    const network = {
      subnetID: networkId("virtualNetworks/hub/subnets/nodes"),
      securityGroupID: networkId("networkSecurityGroups/hub", "NET"),
    };
    const spoke = {
      baseDomain: "example.com",
      release: "4.21.0",
      network,
      capabilities: { disabled: ["ImageRegistry"] },
    };
    [azure, openstack] = await Promise.all([azureStackFile({ clusters: { spoke } }), stackFile()].map(declare));
  });

  it("writes the credentials of one identity one after another", () => {
    const credentials = named(/FederatedIdentityCredential::web-/);
    assert.equal(credentials.length, 13);
    const predecessors = credentials.map(({ dependsOn }) => dependsOn.join());
    assert.equal(new Set(predecessors).size, 13);
    assert.equal(predecessors.filter((id) => /:UserAssignedIdentity::/.test(id)).length, 8);
  });

  it("assigns a role once where groups coincide, and none to a disabled registry", () => {
    assert.equal(named(/RoleAssignment::web-/).length, 18);
    assert.equal(named(/RoleAssignment::spoke-/).length, 18 - 3 - 1);
  });

  it("makes only what is not supplied", () => {
    assert.deepEqual(
      named(/^azure-native.*::spoke-network-/)
        .map(({ id }) => id.split("spoke-network-")[1])
        .sort(),
      ["egress-address", "group", "load-balancer", "private-zone", "zone-link"],
    );
  });

  it("keeps all that a cluster has in Azure until the cluster is gone", () => {
    const [{ dependsOn }] = named(/^kubernetes:.*:HostedCluster::web$/);
    const own = named(/^azure-native.*::web-/);
    assert.equal(own.length, 53);
    assert.deepEqual(
      own.filter(({ id }) => !dependsOn.includes(id)),
      [],
    );
  });

  it("loads only sub-modules of the SDK, and for OpenStack none", () => {
    const ofAzure = ({ modules }) => modules.filter((file) => /@pulumi\/azure/.test(file));
    assert.deepEqual(ofAzure(openstack), []);
    assert.ok(ofAzure(azure).some((file) => file.endsWith("azure-native/network/subnet.js")));
    assert.deepEqual(
      ofAzure(azure).filter((file) => /@pulumi\/azure[\w-]+\/index\.js$/.test(file)),
      [],
    );
  });
});
