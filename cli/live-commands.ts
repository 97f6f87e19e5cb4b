import type { Command } from "commander";
import { Invalid } from "../components/input/invalid";
import type { ConnectOptions } from "./connect";
import type { StatusOptions } from "./status";

/** `status` keeps the exit code 1 for an unhealthy cluster, so that a script can tell that from a failure to look. */
const COULD_NOT_LOOK = 2;

function withAccessFlags(command: Command): Command {
  return command
    .option("--kubeconfig <file>", "the management cluster's kubeconfig, in place of KUBECONFIG")
    .option("--context <name>", "its context, in place of the current one");
}

async function printStatus(
  file: string | undefined,
  cluster: string | undefined,
  options: StatusOptions,
): Promise<void> {
  try {
    const { text, healthy } = await (require("./status") as typeof import("./status")).status([file, cluster], options);
    process.exitCode = healthy ? 0 : 1;
    process.stdout.write(text);
  } catch (error) {
    console.error(error instanceof Invalid ? error.message : error);
    process.exitCode = COULD_NOT_LOOK;
  }
}

async function printKubeconfig(target: string, options: ConnectOptions): Promise<void> {
  const { text, note } = await (require("./kubeconfig") as typeof import("./kubeconfig")).kubeconfig(target, options);
  process.stdout.write(text);
  if (note) console.error(`note: ${note}`);
}

/** Adds `status` and `kubeconfig`, which read the management cluster and need no state. */
export function addLiveCommands(program: Command): void {
  withAccessFlags(program.command("status"))
    .description("Show the live clusters, or why one is stuck. Exits 1 if one is unhealthy.")
    .argument("[stack-file]", "show only this stack's clusters, and compare them with it")
    .argument("[cluster]", "a key of the stack file, NAME or NAMESPACE/NAME")
    .option("--json", "print JSON")
    .option("--markdown", "print Markdown")
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : COULD_NOT_LOOK))
    .action(printStatus);

  withAccessFlags(program.command("kubeconfig"))
    .description("Print a hosted cluster's admin kubeconfig, with its custom one if it has one.")
    .argument("<namespace/name>", "the HostedCluster")
    .action(printKubeconfig);
}
