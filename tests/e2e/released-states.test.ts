import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { AGENT } from "../../platforms/agent/kinds";
import { bastionRoot, eventLog } from "../../sandbox/agent/machines";
import { CHECKOUT } from "../../sandbox/layout";
import { eventually } from "../../sandbox/processes";
import { ENGINES, TODAY } from "../../sandbox/tools/versions";
import { azureOf } from "./support/azure";
import { clusterRef, poolRef } from "./support/configs";
import { useKvmHost } from "./support/libvirt/kvm-host";
import { guestObjects, liveObjects, openStackItems, rerun, restore, restoreAzure, stepsOf } from "./support/released";
import { useSite } from "./support/site";
import { Stack } from "./support/stack";

const RELEASED = join(CHECKOUT, "tests", "released");
const LINK_LINGERS_MS = 5000;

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

/** Each puts in place what its example has outside Kubernetes, runs `destroy`, and asserts that it is gone. */
const AROUND_DESTROY = {
  async openstack({ site, resources }, destroy) {
    assert.equal((await openStackItems(site, resources)).length, 3);
    await destroy();
    assert.deepEqual(await openStackItems(site, resources), []);
  },

  kubevirt: (_, destroy) => destroy(),

  async production({ site, resources, guest }, destroy) {
    const inside = guestObjects(resources);
    assert.ok(inside.length > 10);
    assert.equal((await liveObjects({ api: guest }, inside)).length, inside.length);
    assert.deepEqual(await liveObjects(site, inside), []);
    await eventually("both hosts' Agents", 30, async () => (await site.api.list(AGENT)).length === 2);
    await destroy();
    assert.deepEqual(await site.api.list(AGENT), []);
  },

  async azure({ site, stack, resources, version }, destroy) {
    const untouched = await azureOf(site).all();
    await restoreAzure(site, resources);
    assert.ok((await azureOf(site).all()).length > untouched.length + 50);
    // A state of 0.1.0 has no pause between the private zone and its link, so this may take the second run that
    // docs/azure.md names.
    const { code, output } = await stack.start(["destroy", "--yes", "--skip-preview"]).done;
    if (code !== 0) {
      assert.equal(version, "0.1.0", output);
      assert.match(output, /CannotDeleteResource/);
      await sleep(LINK_LINGERS_MS);
      await destroy();
    }
    assert.deepEqual(await azureOf(site).all(), untouched);
  },

  async "agent-powervs"({ site, stack, resources }, destroy) {
    await rerun(stack, stepsOf(resources, /^bastion-(set-up|host)$/));
    const { bastion, folder } = JSON.parse(stepsOf(resources, /^bastion-image$/)[0].inputs.stdin).args;
    const onBastion = (...parts) => join(bastionRoot(site.layout), ...parts);
    const image = onBastion(bastion.httpDirectory, folder);
    mkdirSync(image, { recursive: true });
    const dhcpHosts = () => readFileSync(onBastion(bastion.dhcpConfigFile), "utf8").match(/hardware ethernet/g) ?? [];
    assert.equal(dhcpHosts().length, 2);
    await destroy();
    assert.deepEqual([dhcpHosts(), existsSync(image)], [[], false]);
    assert.equal(readFileSync(eventLog(site.layout), "utf8").match(/^deleted /gm).length, 2);
  },

  async libvirt({ stack, resources, host }, destroy) {
    const untouched = await host.inventory();
    const steps = stepsOf(resources, /^libvirt-(?!install-result|lab-storage|lab-users)/);
    // One VM is enough, and the steps of the others then meet what is gone already.
    await rerun(
      stack,
      steps.filter(({ urn }) => !urn.includes("::lab-master-")),
    );
    assert.ok((await host.running()).includes("ocp-worker-0"));
    await destroy();
    assert.deepEqual(await host.inventory(), untouched);
  },
};

function describeState({ version, example }, { site: sharedSite, host } = {}) {
  describe(`the ${example} stack that ${version} wrote`, () => {
    const site = sharedSite ?? useSite("released");
    let stack, resources, guest;

    it("opens with nothing replaced, deleted or rolled", async () => {
      ({ stack, resources, guest } = await restore(site, join(RELEASED, version, example), example));
      assert.deepEqual(await harmOf(stack), []);
    });

    it("opens so on today's engine, Node and SDK too", async () => {
      const today = new Stack(site, stack.name, stack.config, { folder: stack.folder });
      assert.deepEqual(await harmOf(await today.useToday()), []);
    });

    // This tests the test, so once is enough.
    if (example === "openstack" && version === "0.1.0") {
      it("would show a renamed pool and a changed spec", async () => {
        const edit = ({ clusters }) => {
          clusters.example.nodePools.default.name = "renamed";
          clusters.example.nodePools["extra-cpu"].flavor = "m1.medium";
        };
        const harm = await stack.withEdit(edit, () => harmOf(stack));
        assert.ok(harm.includes("delete example") && harm.includes("update example-extra-cpu"), harm.join("\n"));
      });
    }

    it("is destroyed by today's steps, which leave only the clusters' namespace", async () => {
      await AROUND_DESTROY[example]({ site, stack, resources, host, guest, version }, () => stack.destroy());
      assert.deepEqual(await liveObjects(site, resources), host ? [] : ["Namespace clusters"]);
      assert.deepEqual(stack.resources(), []);
    });

    // A later state has the same stack's name, and with it the same folder.
    after(async () => {
      if (!sharedSite || !stack) return;
      await stack.pulumi(["stack", "rm", "--yes", "--force"]);
      rmSync(stack.folder, { recursive: true });
    });
  });
}

const STATES = readdirSync(RELEASED)
  .filter((name) => /^\d/.test(name))
  .flatMap((version) => readdirSync(join(RELEASED, version)).map((example) => ({ version, example })));

const statesOf = (...examples) => STATES.filter(({ example }) => examples.includes(example));
const [LABS, CLOUDS] = [statesOf("libvirt"), statesOf("azure", "openstack")];

// Labs and clouds leave nothing that the next state would meet. The multicluster engine does, so its states share no sandbox.
for (const state of STATES.filter((one) => ![...LABS, ...CLOUDS].includes(one))) describeState(state);

describe("on one KVM host,", () => {
  const site = useSite("released");
  const host = useKvmHost(site);
  for (const state of LABS) describeState(state, { site, host });
});

describe("in one sandbox,", () => {
  const site = useSite("released");
  for (const state of CLOUDS) describeState(state, { site });

  // It comes last, since it installs the operator's CRDs.
  describe("the first up over the openstack stack that 0.1.0 wrote, on today's engine, Node and SDK", () => {
    it("gives the cluster and its pools the stack's id, and leaves them otherwise as they are", async () => {
      const { stack } = await restore(site, join(RELEASED, "0.1.0", "openstack"), "openstack");
      await stack.useToday();
      const versions = `process.versions.node + " " + require("@pulumi/pulumi/package.json").version`;
      const options = { cwd: stack.folder, env: { ...site.env, ...stack.env }, encoding: "utf8" };
      assert.equal(execFileSync("node", ["--print", versions], options), `${TODAY.node} ${TODAY.sdk}\n`);
      const refs = [clusterRef("example"), poolRef("example"), poolRef("example-extra-cpu")];
      const read = () => Promise.all(refs.map(async (ref) => (await site.api.get(ref)).metadata));
      const identities = (all) => all.map(({ uid, generation }) => ({ uid, generation }));
      const stackIds = (all) => [...new Set(all.map(({ annotations }) => annotations["pulumi-hypershift/stack-id"]))];
      // The operator writes to the spec once, together with its finalizer.
      await eventually("the operator's first write", 60, async () => (await site.api.get(refs[0])).metadata.finalizers);
      const before = await read();
      assert.deepEqual(stackIds(before), [undefined]);

      await stack.up();
      const after = await read();
      assert.deepEqual(identities(after), identities(before));
      assert.match(stackIds(after).join(" "), /^\S+$/);
      assert.equal(JSON.parse(stack.stateText()).checkpoint.latest.manifest.version, `v${ENGINES.newest}`);
      await stack.expectNoChanges();
    });
  });
});
