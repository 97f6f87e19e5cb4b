import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { clusterIdentity } from "../../components/management/steps";
import { CHECKOUT } from "../../sandbox/layout";
import { useKvmHost } from "./support/libvirt/kvm-host";
import { useSite } from "./support/site";

const RELEASED = join(CHECKOUT, "tests", "released");

/** The stack as that release left it. It is told that this sandbox is its management cluster, and nothing else. */
async function restore(site, folder, example) {
  const stack = await site.example(example, undefined, folder);
  const text = readFileSync(join(folder, "state.json"), "utf8");
  const memory = JSON.parse(text).deployment.resources.find(({ urn }) => urn.endsWith("::management-identity"));
  const state = memory ? text.replaceAll(memory.inputs.environment.VALUE, await clusterIdentity(site.api)) : text;
  writeFileSync(join(stack.folder, "state.json"), state);
  await stack.pulumi(["stack", "import", "--file", "state.json"]);
  return stack;
}

/** What a preview would replace or delete, and the specs that it would change, since that can roll nodes. */
async function harmOf(stack) {
  const { steps } = JSON.parse(await stack.preview({ flags: ["--json", "--show-sames"] }));
  assert.ok(steps.filter(({ oldState }) => oldState).length > 20, "the preview did not see the state");
  const changesSpec = ({ urn, oldState, newState }) =>
    /:(HostedCluster|NodePool)::/.test(urn) && !isDeepStrictEqual(oldState.inputs?.spec, newState.inputs?.spec);
  return steps
    .filter((step) => /replace|delete|discard/.test(step.op) || (step.op === "update" && changesSpec(step)))
    .map(({ op, urn }) => `${op} ${urn.split("::").at(-1)}`);
}

for (const version of readdirSync(RELEASED).filter((name) => /^\d/.test(name))) {
  for (const example of readdirSync(join(RELEASED, version))) {
    describe(`the ${example} stack that ${version} wrote`, () => {
      const site = useSite("released");
      if (example === "libvirt") useKvmHost(site);
      let stack;

      it("opens with nothing replaced, deleted or rolled", async () => {
        stack = await restore(site, join(RELEASED, version, example), example);
        assert.deepEqual(await harmOf(stack), []);
      });

      if (example !== "openstack") return;
      it("would show a renamed pool and a changed spec", async () => {
        const { nodePools } = stack.config.clusters.example;
        nodePools.default.name = "renamed";
        nodePools["extra-cpu"].flavor = "m1.medium";
        const harm = await harmOf(stack);
        assert.ok(harm.includes("delete example") && harm.includes("update example-extra-cpu"), harm.join("\n"));
      });
    });
  }
}
