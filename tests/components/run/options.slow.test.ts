import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import * as hs from "../../../library";
import { execute } from "../../../components/run/execute";
import { nodeCommand } from "../../../sandbox/layout";
import { folderWith } from "../../support/files";
import { COMPONENTS } from "../../support/option-programs";

async function preview(program) {
  const RESULT_FILE = join(folderWith(), "result.json");
  const command = ["env", `RESULT_FILE=${RESULT_FILE}`, ...nodeCommand("../tests/support/options-main.ts"), program];
  const { stderr } = await execute(command, { timeoutSeconds: 200 });
  assert.ok(existsSync(RESULT_FILE), stderr);
  return { ...JSON.parse(readFileSync(RESULT_FILE, "utf8")), stderr };
}

function assertWhole({ errors, stderr }) {
  assert.deepEqual(errors, []);
  assert.doesNotMatch(stderr, /promises were still active/);
}

describe("the resource options of a user's own program", function () {
  this.timeout(240_000);

  it("are tried on every exported component", () => {
    const exported = Object.keys(hs).filter((name) => hs[name].prototype instanceof pulumi.ComponentResource);
    // A Fleet has a management cluster and checks of its own, so no option can make it wait for itself.
    assert.deepEqual([...Object.keys(COMPONENTS), "Fleet"].sort(), exported.sort());
  });

  it("never deadlock with an ordinary `dependsOn` or `parent`", async () => {
    const run = await preview("everyOption");
    assertWhole(run);
    const registered = new Set(run.resources.map(({ name }) => name));
    const missing = Object.keys(run.gave).filter((what) => !registered.has(run.gave[what]));
    assert.deepEqual(missing, []);
  });

  it("hold back what is made through a component that cannot wait itself", async () => {
    const run = await preview("ordering");
    assertWhole(run);
    const find = (name, type) => run.resources.find((one) => one.name === name && type.test(one.type));
    for (const pool of ["second", "third"]) assert.ok(find(pool, /^kubernetes/).dependsOn.includes("first"), pool);
    const inAzure = run.resources.filter(({ type }) => type.startsWith("azure-native:"));
    assert.ok(inAzure.length > 0);
    for (const { name, dependsOn } of [...inAzure, find("power-powervc-cloud", /OpenStackCloud/)])
      assert.ok(dependsOn.includes("s-web"), name);
    // Stacks have it under this parent in their state.
    assert.equal(find("inside-cloud-project", /Command/).parent, "group");
  });

  for (const [program, culprit] of [
    ["azureUnderCluster", "azure-cloud"],
    ["cloudUnderWaitingParent", "inside-cloud"],
    ["poolAfterItsCluster", "circular"],
  ]) {
    it(`name ${culprit}, whose options make the program wait for itself`, async () => {
      const { errors } = await preview(program);
      assert.equal(errors.length, 1, errors.join("\n"));
      assert.match(errors[0], new RegExp(`waits for itself.* \`parent\` of ${culprit} leads to`));
    });
  }

  it("are not blamed for what another failure left unmade", async () => {
    assert.deepEqual([...new Set((await preview("failedDependency")).errors)], ["the first fault"]);
  });
});

describe("what a user's own program declares after an `await`", function () {
  this.timeout(240_000);
  let run;
  before(async () => (run = await preview("late")));

  for (const [what, expected] of Object.entries({
    pool: /^The NodePool late-pool is declared too late for the HostedCluster s-web: a cluster must know its pools/,
    agentPool: /^The pool late is declared too late for the AgentNamespace agents/,
    host: /host late is declared too late for the AgentNamespace agents/,
    newImage: /new ppc64le image is declared too late for the AgentService service/,
    lab: /^The LibvirtLab is declared too late for the LibvirtHost kvm-h/,
    program: /haproxy is declared too late for the LibvirtHost kvm-h/,
  })) {
    it(`is refused where it would be dropped: ${what}`, () => {
      assert.match(String(run.gave[what]), expected);
      assert.match(run.gave[what], /Declare the two together, with no `await` between them/);
    });
  }

  it("is still counted against a KVM host's memory", () => {
    assert.match(String(run.gave.hugeMachine), /the VMs need 65537 MiB of memory/);
  });

  it("gets a guard of its own on a KVM host", () => {
    assert.equal(run.gave.network, null);
    const guard = run.resources.find(({ name }) => name === "kvm-h-unused-2");
    assert.ok(guard?.dependsOn.some((name) => name.startsWith("late-network")));
  });

  it("is accepted where nothing is lost", () => {
    for (const what of ["knownImage", "knownProgram", "machine", "importedCluster", "clusterWithPool"])
      assert.equal(run.gave[what], null, what);
    const pools = run.resources.filter(({ type }) => type.endsWith(":NodePool")).map(({ name }) => name);
    assert.deepEqual([...new Set(pools)].sort(), ["s-general", "together"]);
  });
});
