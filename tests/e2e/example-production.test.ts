import assert from "node:assert/strict";
import { AGENT_KINDS, useAgentSite } from "./support/agent-site";
import { guestOf } from "./support/guest";
import { assertHeldWhole } from "./support/held";

describe("examples/production", () => {
  const lab = useAgentSite("example-production");
  const guest = guestOf(lab.site, "pay");
  let stack;

  it("goes from nothing to a completed rollout behind MetalLB, and hands over to Argo CD", async () => {
    stack = await lab.site.example("production", lab.connect);
    assert.doesNotMatch(await stack.up(), /warning: clusters\./);
    const { status, kubeadminPassword } = (await stack.outputs()).clusters.pay;
    assert.deepEqual([status, kubeadminPassword], ["ready", undefined]);
    assert.deepEqual(lab.bind.dig("console.apps.pay.example.com"), ["192.168.122.250"]);
    assert.equal(
      guest.get("service", "metallb-ingress", "-n", "openshift-ingress").status.loadBalancer.ingress[0].ip,
      "192.168.122.250",
    );
    assert.equal(guest.get("application", "cluster", "-n", "openshift-gitops").spec.source.path, "clusters/pay");
    assert.equal(
      guest
        .kubectl(["auth", "can-i", "create", "deployments", "-n", "payments", "--as=a", "--as-group=payments"])
        .trim(),
      "yes",
    );
    stack.assertNeverShown("made-up-client-secret");
    await stack.expectNoChanges({ flags: ["--refresh"] });
  });

  it("refuses an address that a host has", async () => {
    const [address] = (await lab.agents())["pay-0"].status.inventory.interfaces
      .flatMap(({ ipV4Addresses = [] }) => ipV4Addresses)
      .filter((one) => one.startsWith("192.168.122."));
    const edit = ({ clusters }) => (clusters.pay.ingress.address = address.split("/")[0]);
    assert.match(
      await stack.withEdit(edit, () => stack.preview({ fails: true })),
      /pay\.ingress\.address: \S+ is that of the Agent/,
    );
  });

  it("stays whole while a rollout holds it back", () =>
    assertHeldWhole(lab.site, stack, { baseDomain: "example.com", apiServerAddress: "192.0.2.9" }, lab.simulate));

  it("is destroyed with nothing left", async () => {
    await stack.destroy();
    assert.deepEqual(lab.site.objectsOf(stack, AGENT_KINDS), []);
  });
});
