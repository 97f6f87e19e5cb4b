import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { Command } from "commander";
import { quote } from "shell-quote";
import { messageOf } from "./common/json";
import { CHECKOUT, Layout, nodeCommand, SANDBOXES } from "./layout";
import { run } from "./processes";
import { createProject } from "./projects";
import {
  environment,
  failureOf,
  foreignVariables,
  processEnvironment,
  runningSupervisor,
  startSandbox,
  stopSandbox,
} from "./sandbox";
import { getBackupTools } from "./tools/backup-tools";
import { downloadToday } from "./tools/today";
import { getEngine, getTools } from "./tools/tools";

// The tests choose another name, so that they leave the user's sandbox alone.
const layout = new Layout(join(SANDBOXES, process.env.SANDBOX_NAME ?? "dev"));

/** It lays this sandbox's port over the clouds.yaml that Pulumi.dev.yaml names. */
const SECURE_FILE = join(__dirname, "inputs", "secure.yaml");

const EXAMPLES = join(CHECKOUT, "examples");

/** An example's stack has the name of its folder. A libvirt one would change this very machine. */
function isRunnable(example: string): boolean {
  return !example.startsWith("libvirt") && existsSync(join(EXAMPLES, example, `Pulumi.${example}.yaml`));
}

function requireRunning(): void {
  const failure = failureOf(layout);
  if (failure) throw new Error(`The sandbox has stopped. ${failure}\n\`npm start\` starts a new one.`);
  if (!runningSupervisor(layout)) throw new Error("The sandbox is not running. Run `npm start` first.");
}

/** Each example installs an operator in its own way and a cluster can have only one, so each gets a new sandbox. */
async function prepareFor(stack: string): Promise<void> {
  const previous = existsSync(layout.stackFile) ? readFileSync(layout.stackFile, "utf8") : undefined;
  const failure = failureOf(layout);
  if (runningSupervisor(layout)) {
    if (previous === stack) return;
    const last = previous ? ` of "${previous}"` : "";
    console.error(`Replacing the sandbox${last} with an empty one for "${stack}". Your edits to the stack files stay.`);
  } else if (failure) console.error(`The last sandbox stopped by itself. ${failure}\n`);
  const tools = await getTools();
  console.error("Starting etcd, kube-apiserver and the simulated controllers on loopback.");
  await startSandbox(layout, tools, { keepProjects: true });
  writeFileSync(layout.stackFile, stack);
}

async function start(example: string | undefined): Promise<void> {
  if (example && !isRunnable(example)) {
    throw new Error(
      `There is no example "${example}". Choose one of ${readdirSync(EXAMPLES).filter(isRunnable).join(", ")}.`,
    );
  }
  const stack = example ?? "dev";
  await prepareFor(stack);
  if (!example) copyFileSync(layout.cloudsFile, SECURE_FILE);

  const cwd = example ? createProject(layout, example, join(EXAMPLES, example)) : CHECKOUT;
  const options = { cwd, env: processEnvironment(layout) };
  await run(["pulumi", "stack", "select", "--create", stack], options);
  await run(["pulumi", "up", "--stack", stack, "--yes", "--skip-preview", "--suppress-outputs"], {
    ...options,
    stdio: "inherit",
    isFutile: () => failureOf(layout) !== undefined,
  }).catch((error: unknown) => {
    requireRunning();
    throw error;
  });
  console.log();
  await run([...nodeCommand("../cli/main.ts"), "status", `Pulumi.${stack}.yaml`], { ...options, stdio: "inherit" });
  console.log(`
Pulumi and the Kubernetes API are real. The cloud, the control planes and the nodes are simulated.

Try next:
  eval "$(npm run -s sandbox -- env)"${example ? `\n  cd ${relative(CHECKOUT, cwd)}` : ""}
  kubectl get hostedclusters,nodepools --all-namespaces
  pulumi preview      # after an edit to Pulumi.${stack}.yaml, such as another replicas or release
  pulumi up
  pulumi destroy
  npm stop            # ends the sandbox and removes its state`);
}

function printEnvironment(): void {
  requireRunning();
  for (const name of foreignVariables()) console.log(`unset ${quote([name])}`);
  for (const [name, value] of Object.entries(environment(layout))) console.log(`export ${name}=${quote([value])}`);
}

async function stop(): Promise<void> {
  await stopSandbox(layout);
  if (!process.env.SANDBOX_NAME) rmSync(SECURE_FILE, { force: true });
  console.log("The sandbox is stopped and its state is removed. The tools stay in your cache folder.");
}

const program = new Command("sandbox").description(
  "A management cluster and a cloud on this machine, for trying things.",
);
program
  .command("start")
  .description("Start it, and bring a stack up.")
  .argument("[example]", "a folder of examples/")
  .action(start);
program
  .command("env")
  .description("Print the variables with which pulumi and kubectl use it.")
  .action(printEnvironment);
program.command("stop").description("Stop it, and remove its state.").action(stop);
program
  .command("tools")
  .description("Only get the tools, those of the end-to-end tests too.")
  .action(async () => {
    await getTools({ realOpenstack: true });
    await Promise.all([getEngine("oldest"), getEngine("newest"), downloadToday()]);
    await getBackupTools();
  });
program.parseAsync().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
