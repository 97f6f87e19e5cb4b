import assert from "node:assert/strict";
import { OpenStackApi } from "../../platforms/openstack/api";
import { readCloud } from "../../platforms/openstack/clouds";
import { useSite } from "./support/site";

describe("examples/openstack", () => {
  const site = useSite("example-openstack");

  it("goes up as it is shipped, and away with nothing left", async () => {
    const stack = await site.example("openstack");
    // What a run leaves that is killed before Pulumi has noted the address.
    const api = await OpenStackApi.signIn(readCloud({ cloud: "sandbox", cloudsFile: site.layout.cloudsFile }));
    const orphan = { pool: "public", description: "pulumi-hypershift hypershift.openstack example-ingress" };
    const { floating_ip_address } = await api.call("POST", "network", "floatingips", orphan);
    await stack.up();
    const { example } = (await stack.outputs()).clusters;
    assert.equal(example.status, "ready");
    assert.equal(example.ingressAddress, floating_ip_address);
    assert.deepEqual(example.nodePools["extra-cpu"], { name: "example-extra-cpu", nodes: 2, version: "4.20.4" });
    await stack.expectNoChanges();
    await stack.destroy();
    assert.deepEqual(site.objectsOf(stack), []);
  });
});
