#!/usr/bin/env node
import { Command } from "commander";
import { Invalid } from "../components/input/invalid";
import { addLiveCommands } from "./live-commands";

// `npm run` changes to the package's folder, but relative paths must start at the caller's folder.
if (process.env.npm_lifecycle_event === "cli" && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);

// It is no error when a reader such as `head` closes the pipe early.
process.stdout.on("error", () => process.exit());

const program = new Command("pulumi-hypershift").description("Tools around the stack files of pulumi-hypershift.");

// Each verb is loaded when it is used, so that `check` never loads Pulumi.
program
  .command("init")
  .description("Write a new repository's files into this folder, or add a stack to one. Overwrites nothing.")
  .option("--platform <name>", "agent, azure, kubevirt, libvirt or openstack")
  .option("--stack <name>", "the stack's name", "dev")
  .action(async (options: import("./init").InitOptions) =>
    console.log(await (require("./init") as typeof import("./init")).init(process.cwd(), options)),
  );

program
  .command("check")
  .description("Validate a stack file, offline.")
  .argument("<stack-file>")
  .option("--deployed", "its clusters run already: only warn of what would be refused for a new one")
  .action((file: string, options: { deployed?: boolean }) =>
    (require("./check") as typeof import("./check")).check(file, options),
  );

program
  .command("render")
  .description("Print the Kubernetes objects of a stack's clusters, offline.")
  .argument("<stack-file>")
  .option("--sensitive", "print secret values too")
  .action((file: string, options: { sensitive?: boolean }) =>
    (require("./render") as typeof import("./render")).render(file, options),
  );

program
  .command("convert")
  .description("Print the stack file for `hcp` or `hypershift` create commands, or for a lab's install-config.yaml.")
  .argument("<file>", "what to convert, or - for standard input. No command in it is run")
  .action((file: string) => (require("./convert") as typeof import("./convert")).convert(file));

program
  .command("adopt")
  .description("Print the stack file whose `pulumi up` takes over a live cluster. Changes nothing.")
  .argument("<namespace/name>", "the HostedCluster")
  .option("--kubeconfig <file>", "the management cluster's kubeconfig, in place of KUBECONFIG")
  .option("--context <name>", "its context, in place of the current one")
  .action((target: string, options: { kubeconfig?: string; context?: string }) =>
    (require("./adopt") as typeof import("./adopt")).adopt(target, options),
  );

addLiveCommands(program);

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof Invalid ? error.message : error);
  process.exitCode = 1;
});
