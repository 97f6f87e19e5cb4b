import assert from "node:assert/strict";
import { AzureCloud } from "../../../platforms/azure/azure-cloud";
import { Estate } from "../../../platforms/azure/estate";
import { recordNames } from "../../../components/run/aliases";

describe("the mark of a resource in Azure", () => {
  const cloud = { scope: { owner: "project.stack" }, mark: AzureCloud.prototype.mark };
  function estateOf(name, opts, claim) {
    const parent = {};
    recordNames(parent, name, opts);
    return new Estate(cloud, { name, parent, claim });
  }

  it("keeps the first name of a component that was renamed", () => {
    const estate = estateOf("store-network", { aliases: [{ name: "shop-network" }] });
    assert.equal(estate.nameOf("vnet"), "store-network-vnet");
    assert.equal(estate.markFor("vnet"), "project.stack shop-network-vnet");
    assert.ok(estate.made({ tags: { pulumi_hypershift: "project.stack shop-network-vnet" } }));
  });

  it("keeps the owner that made the cluster", () => {
    assert.equal(
      estateOf("shop-network", {}, { madeBy: "project.old" }).markFor("vnet"),
      "project.old shop-network-vnet",
    );
  });
});
