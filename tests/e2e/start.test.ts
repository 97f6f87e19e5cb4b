import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Layout, nodeCommand, SANDBOXES } from "../../sandbox/layout";
import { eventually } from "../../sandbox/processes";
import { runningSupervisor, stopSandbox } from "../../sandbox/sandbox";

const NAME = "test-start";

/** Runs what an npm script would. `output` grows as it prints. */
function sandbox(...args) {
  const [node, ...command] = nodeCommand("main.ts");
  const child = spawn(node, [...command, ...args], { env: { ...process.env, SANDBOX_NAME: NAME }, timeout: 400_000 });
  const run = { output: "", done: once(child, "close").then(([code]) => code) };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (run.output += chunk));
  return run;
}

describe("npm start", () => {
  const layout = new Layout(join(SANDBOXES, NAME));
  const stackFile = join(layout.projects, "azure-management", "Pulumi.azure-management.yaml");
  before(() => stopSandbox(layout));
  after(() => stopSandbox(layout));

  it("brings an example up while another still stands, and keeps the user's edits", async () => {
    const first = sandbox("start", "azure-management");
    assert.equal(await first.done, 0, first.output);
    appendFileSync(stackFile, "# my edit\n");
    const second = sandbox("start", "openstack");
    assert.equal(await second.done, 0, second.output);
    assert.match(second.output, /Replacing the sandbox of "azure-management"[^]*example +ready[^]*1 cluster: 1 ready/);
    assert.match(readFileSync(stackFile, "utf8"), /# my edit/);
  });

  it("names a server that dies during a run, and does not blame the kubeconfig", async () => {
    const servers = execFileSync("ps", ["-o", "pid=,args=", "--ppid", `${runningSupervisor(layout)}`], {
      encoding: "utf8",
    });
    const run = sandbox("start", "openstack");
    await eventually("the run", 120, () => run.output.includes("Updating"));
    process.kill(Number(/(\d+) kube-apiserver /.exec(servers)[1]), "SIGKILL");
    assert.equal(await run.done, 1);
    assert.match(
      run.output,
      /The sandbox has stopped\. kube-apiserver ended \(SIGKILL\)\. The last lines of .*\n {2}\S/,
    );
    assert.doesNotMatch(run.output, /Replacing|KUBECONFIG|error serializing/);

    const env = sandbox("env");
    assert.equal(await env.done, 1);
    assert.match(env.output, /kube-apiserver ended/);
  });
});
