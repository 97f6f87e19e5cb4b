import assert from "node:assert/strict";
import { recordNames } from "../../../components/run/aliases";
import { AzureCloud } from "../../../platforms/azure/azure-cloud";
import { AzureResources } from "../../../platforms/azure/azure-resources";

describe("the mark of a resource in Azure", () => {
  const cloud = { scope: { owner: "project.stack" }, mark: AzureCloud.prototype.mark };
  function resourcesOf(name, opts, claim) {
    const parent = {};
    recordNames(parent, name, opts);
    return new AzureResources(cloud, { name, parent, claim });
  }

  it("keeps the first name of a component that was renamed", () => {
    const resources = resourcesOf("store-network", { aliases: [{ name: "shop-network" }] });
    assert.equal(resources.nameOf("vnet"), "store-network-vnet");
    assert.equal(resources.markFor("vnet"), "project.stack shop-network-vnet");
    assert.ok(resources.made({ tags: { pulumi_hypershift: "project.stack shop-network-vnet" } }));
  });

  it("keeps the owner that made the cluster", () => {
    assert.equal(
      resourcesOf("shop-network", {}, { madeBy: "project.old" }).markFor("vnet"),
      "project.old shop-network-vnet",
    );
  });
});
