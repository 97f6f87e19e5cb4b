import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { agentNamespaceUnused } from "../../../platforms/agent/steps";
import { confirmPresent } from "../../../components/changes/confirm-present";
import { cluster, folder, unused } from "../../../platforms/libvirt/host-steps";
import { network, pool } from "../../../platforms/libvirt/resource-steps";
import { scratchHost } from "../../support/kvm-host";
import { kubeconfigFor } from "../../support/plain-kubeconfig";
import { useServer } from "../../support/server";

describe("the delete of a cluster's agent namespace", function () {
  this.timeout(20_000);
  let items;
  const api = useServer((_, response) => response.end(JSON.stringify({ metadata: { uid: "this" }, items })));
  const remove = () =>
    agentNamespaceUnused.remove({
      access: { kubeconfig: kubeconfigFor(api.url) },
      identity: "this",
      namespace: "agents",
    });
  const other = (namespace, agentNamespace) => ({
    metadata: { name: "shop", namespace },
    spec: { platform: { agent: { agentNamespace } } },
  });

  it("stops while another cluster lies in it or has its Agents there", async () => {
    items = [other("agents", "own"), other("clusters", "agents")];
    await assert.rejects(remove(), /The namespace agents stays.*: agents\/shop, clusters\/shop\./);
    items = [other("clusters", "own")];
    await remove();
  });
});

describe("a KVM host with a retained cluster", function () {
  this.timeout(20_000);

  it("loses no VM, network, pool or folder until that cluster is no longer retained", async () => {
    const { access: host, calls, root } = scratchHost({ virsh: "" });
    await folder.apply({ host });
    await cluster.apply({ host, cluster: "clusters-web", retains: true });
    for (const step of [unused, network, pool, folder])
      await assert.rejects(step.remove({ host }), /the retained cluster clusters-web needs them/);
    assert.deepEqual(calls(/^virsh (?!(net|pool)-(list|uuid))/), []);

    await cluster.apply({ host, cluster: "clusters-web", retains: false });
    for (const step of [unused, folder]) await step.remove({ host });
    assert.ok(!existsSync(join(root, "state", "lab")));
  });
});

describe("an object that the state has", () => {
  const object = (name, uid) => ({ ref: { kind: "BareMetalHost", name }, written: async () => uid && { uid } });
  const management = { read: async ({ name }) => (name === "there" ? {} : undefined) };

  it("fails the run if the cluster lacks it, unless the run left it out", async () => {
    const { error } = await confirmPresent(management, [object("there", "1"), object("gone", "2")], "host w0");
    assert.match(
      error.message,
      /^host w0: its BareMetalHost gone was deleted outside Pulumi\. Run `pulumi up --refresh`/,
    );
    assert.deepEqual(await confirmPresent(management, [object("there", "1"), object("left-out")], "host"), {
      ok: true,
    });
  });
});
