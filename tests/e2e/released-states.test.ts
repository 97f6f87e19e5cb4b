import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { apiPath, refOf } from "../../components/kubernetes/objects";
import { clusterIdentity } from "../../components/management/steps";
import { unlessMissing } from "../../components/run/http";
import { schemalessCrd } from "../../sandbox/cluster/crds";
import { CHECKOUT } from "../../sandbox/layout";
import { eventually } from "../../sandbox/processes";
import { useKvmHost } from "./support/libvirt/kvm-host";
import { useSite } from "./support/site";

const RELEASED = join(CHECKOUT, "tests", "released");

/** The stack as that release left it. Its state is told that this sandbox is its management cluster, and nothing else. */
async function restore(site, folder, example) {
  const stack = await site.example(example, undefined, folder);
  const text = readFileSync(join(folder, "state.json"), "utf8");
  const memory = JSON.parse(text).deployment.resources.find(({ urn }) => urn.endsWith("::management-identity"));
  const state = memory ? text.replaceAll(memory.inputs.environment.VALUE, await clusterIdentity(site.api)) : text;
  writeFileSync(join(stack.folder, "state.json"), state);
  await stack.pulumi(["stack", "import", "--file", "state.json"]);
  await stack.pulumi(["stack", "export", "--show-secrets", "--file", "revealed.json"]);
  const revealed = (_, value) => (value?.plaintext === undefined ? value : JSON.parse(value.plaintext));
  const { resources } = JSON.parse(readFileSync(join(stack.folder, "revealed.json"), "utf8"), revealed).deployment;
  restoreInstances(stack, resources);
  await restoreObjects(site, resources);
  return stack;
}

/** Runs the stored steps that made PowerVS instances, in the order in which the stand-in then gives them the same MACs. */
function restoreInstances({ site, folder }, resources) {
  const macOf = ({ urn }) =>
    resources.find((other) => other.urn === urn.replace(/instance$/, "reboot")).inputs.triggers[0];
  const steps = resources.filter(({ inputs }) => inputs?.stdin?.includes('"powervs-create"'));
  for (const { inputs } of steps.sort((first, second) => macOf(first).localeCompare(macOf(second))))
    execSync(inputs.create, { input: inputs.stdin, cwd: folder, env: site.env, timeout: 60_000 });
}

/** Puts the state's Kubernetes objects on the cluster, so that the checks and the provider compare with them. */
async function restoreObjects({ api }, resources) {
  const objects = resources.filter(({ type }) => type.startsWith("kubernetes:"));
  const apply = (object, manager) => api.apply(refOf(object), JSON.stringify(object), manager).then(() => true);
  for (const { inputs, outputs } of objects) {
    const { apiVersion, kind, metadata } = inputs;
    if (!(await unlessMissing(api.request(apiPath({ apiVersion, kind })))))
      await apply(schemalessCrd({ apiVersion, kind }, { namespaced: Boolean(metadata.namespace) }), "test");
    await eventually(`${kind} ${metadata.name}`, 30, () =>
      apply(inputs, outputs.__fieldManager ?? "pulumi-kubernetes"),
    );
  }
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
