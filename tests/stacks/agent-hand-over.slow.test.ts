import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse, stringify } from "yaml";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { folderWith } from "../support/files";
import { exampleFile, graphOf } from "../support/graph";

/** A copy of an example. `edit` is given its one cluster's key and entry, and returns the new `clusters`. */
function edited(example, edit, more = {}) {
  const file = join(folderWith(), basename(exampleFile(example)));
  cpSync(dirname(exampleFile(example)), dirname(file), { recursive: true });
  const { config } = parse(readFileSync(file, "utf8"));
  const clusters = edit(...Object.entries(config["hypershift:clusters"])[0]);
  writeFileSync(file, stringify({ config: { ...config, ...more, "hypershift:clusters": clusters } }));
  return file;
}

const nameOf = (id) => id.split("::").at(-1);

/** A new state's id is random, and so are a preview's UUIDs where no host was asked. */
async function inputsOf(file) {
  const steady = (inputs) => JSON.stringify(inputs).replace(/-4\w{3}-\w{4}-\w{12}|stack-[0-9a-f]{12}/g, "");
  return Object.fromEntries((await graphOf(file, "--inputs")).map(({ urn, inputs }) => [urn, steady(inputs)]));
}

const copies = (more) => (key, entry) => ({ [key]: { ...entry, ...more } });

describe("a cluster whose nodes are Agents", function () {
  this.timeout(120_000);

  for (const example of ["agent-heterogeneous", "libvirt-hosted"]) {
    it(`has the same resources and inputs under another key, in ${example}`, async () => {
      const renamed = edited(example, (name, entry) => ({ other: { ...entry, name } }));
      assert.deepEqual(await inputsOf(renamed), await inputsOf(edited(example, copies({}))));
    });
  }

  it("keeps its machines' names and its marks on Agents and the bastion in another stack", async () => {
    const hostSteps = async (file) =>
      Object.entries(await inputsOf(file)).filter(([urn]) => /AgentHost\$|Bastion\$|-release$/.test(urn));
    const adopted = copies({ adopt: { from: "hypershift.agent-powervs" } });
    const before = await hostSteps(edited("agent-powervs", copies({})));
    assert.equal(before.filter(([urn]) => /-(instance|netboot)$/.test(urn)).length, 5);
    const after = await hostSteps(edited("agent-powervs", adopted, { "hypershift:owner": "other.prod" }));
    assert.deepEqual(Object.fromEntries(after), Object.fromEntries(before));
  });

  it("lets all that serves it stay with its claim, and only if it is retained", async () => {
    const own = async (onRemove) =>
      (await graphOf(edited("agent-heterogeneous", copies({ onRemove })))).filter(
        ({ id, urn }) => !id.startsWith("hypershift:") && /(AgentHost|AgentNamespace|InfraEnv)\$|-netboot$/.test(urn),
      );
    const retained = await own("retain");
    assert.ok(retained.length > 25);
    assert.deepEqual(
      retained.filter(({ deletedWith }) => nameOf(deletedWith) !== "management-clusters-example-claim"),
      [],
    );
    assert.deepEqual(
      (await own("delete")).filter(({ deletedWith }) => deletedWith),
      [],
    );
  });

  it("leaves on a KVM host its VMs with its claim, and the lab with the stack", async () => {
    const graph = await graphOf(edited("libvirt-hosted", copies({ onRemove: "retain" })), "--inputs");
    const deleting = graph.filter(
      ({ inputs }) => inputs.delete && /"step\\":\\"libvirt-/.test(JSON.stringify(inputs.stdin)),
    );
    const keepers = Object.fromEntries(deleting.map(({ id, deletedWith }) => [nameOf(id), nameOf(deletedWith)]));
    for (const name of ["web-web-general-0-domain", "lab-master-0-domain", "libvirt-pool", "clusters-web-on-ocp"])
      assert.ok(name in keepers, name);
    for (const [name, keeper] of Object.entries(keepers)) {
      const shared = name === "lab-users" ? "lab-install" : "libvirt-retained";
      assert.equal(keeper, name.includes("web") ? "management-clusters-web-claim" : shared, name);
    }
    const guarded = graph.find(({ id }) => nameOf(id) === "libvirt-unused").dependsOn.map(nameOf);
    for (const name of ["lab-master-0-domain", "lab-image", "libvirt-network", "libvirt-pool"])
      assert.ok(guarded.includes(name), name);
  });

  it("is refused offline in another cluster's agent namespace or klusterlet namespace, by key", () => {
    const refusals = (shop) => {
      const second = { baseDomain: "example.com", release: "4.20.4", apiServerAddress: "192.0.2.9", ...shop };
      const file = edited("agent-powervs", (_, entry) => ({ first: { ...entry, name: "web" }, shop: second }));
      const { platform, config } = readStackFile(file);
      return stackConcerns(platform, config).flatMap(({ key, refusedIfNew }) => (refusedIfNew ? key : []));
    };
    assert.deepEqual(refusals({}), []);
    for (const field of ["namespace", "agentNamespace"]) {
      assert.deepEqual(refusals({ [field]: "clusters-web-agents" }), [
        `clusters.shop.${field}`,
        "clusters.first.agentNamespace",
      ]);
      assert.deepEqual(refusals({ [field]: "klusterlet-web" }), ["clusters.first", `clusters.shop.${field}`]);
    }
  });
});
