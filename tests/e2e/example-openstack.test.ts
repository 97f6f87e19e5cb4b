import assert from "node:assert/strict";
import { useSite } from "./support/site";

describe("examples/openstack", () => {
  const site = useSite("example-openstack");

  it("goes up as it is shipped, and away with nothing left", async () => {
    const stack = await site.example("openstack");
    await stack.up();
    const { example } = (await stack.outputs()).clusters;
    assert.equal(example.status, "ready");
    assert.deepEqual(example.nodePools["extra-cpu"], { name: "example-extra-cpu", nodes: 2, version: "4.20.4" });
    await stack.expectNoChanges();
    await stack.destroy();
    assert.deepEqual(site.objectsOf(stack), []);
  });
});
