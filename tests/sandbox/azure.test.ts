import assert from "node:assert/strict";
import { Subscription } from "../../sandbox/azure/subscription";

describe("the Azure stand-in", () => {
  const location = "eastus";
  const inGroup = { resourceGroupName: "group" };
  let cloud, group, identity;

  beforeEach(async () => {
    cloud = new Subscription("http://127.0.0.1:1");
    group = await cloud.seed("resources:ResourceGroup", inGroup, { location });
    identity = await cloud.seed(
      "managedidentity:UserAssignedIdentity",
      { ...inGroup, resourceName: "disk" },
      { location },
    );
  });

  it("refuses a resource whose parent is missing", async () => {
    const subnet = cloud.seed("network:Subnet", { ...inGroup, virtualNetworkName: "none", subnetName: "default" });
    await assert.rejects(subnet, /ParentResourceNotFound/);
  });

  it("refuses parallel writes and deletes of one identity's credentials", async () => {
    const write = (name) =>
      cloud.seed("managedidentity:FederatedIdentityCredential", {
        ...inGroup,
        resourceName: "disk",
        federatedIdentityCredentialResourceName: name,
      });
    const first = write("first");
    await assert.rejects(write("second"), /Status=409 Code="Concurrent/);
    const written = [await first, await write("second")];
    await assert.rejects(Promise.all(written.map(({ id }) => cloud.delete(id))), /Status=409/);
  });

  it("refuses a role assignment that exists, or that does not state its principal's type", async () => {
    const inputs = { scope: group.id, principalId: identity.outputs.principalId, roleDefinitionId: "reader" };
    const assign = (name, principalType) =>
      cloud.put({
        id: `${group.id}/roleAssignments/${name}`,
        kind: "authorization:RoleAssignment",
        inputs: { ...inputs, principalType },
      });
    await assert.rejects(assign("first", "User"), /UnmatchedPrincipalType/);
    await assign("first", "ServicePrincipal");
    await assert.rejects(assign("second", "ServicePrincipal"), /RoleAssignmentExists/);
  });

  it("keeps a subnet that is in use, with its VNet", async () => {
    const names = { ...inGroup, virtualNetworkName: "vnet" };
    const vnet = await cloud.seed("network:VirtualNetwork", names, { location });
    const { id } = await cloud.seed("network:Subnet", { ...names, subnetName: "default" });
    await cloud.put({
      id: `${group.id}/providers/Microsoft.Network/networkInterfaces/node`,
      kind: "network:NetworkInterface",
      inputs: { location, subnet: { id } },
    });
    await assert.rejects(cloud.delete(id), /InUseSubnetCannotBeDeleted/);
    await assert.rejects(cloud.delete(vnet.id), /InUse/);
  });

  it("replaces the whole object on an update", async () => {
    const write = (inputs) =>
      cloud.seed("network:LoadBalancer", { ...inGroup, loadBalancerName: "lb" }, { location, ...inputs });
    const { id } = await write({ loadBalancingRules: [{ name: "router" }] });
    await write({ tags: { team: "blue" } });
    assert.equal(cloud.get(id).inputs.loadBalancingRules, undefined);
  });
});
