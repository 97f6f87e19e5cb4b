import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { servePlugin, type StandInType } from "./serve";

interface CommandInputs {
  readonly create?: string;
  readonly update?: string;
  readonly delete?: string;
  readonly stdin?: string;
  readonly dir?: string;
  readonly interpreter?: string[];
  readonly environment?: Record<string, string>;
}

async function runScript(script: string | undefined, inputs: CommandInputs): Promise<object> {
  if (script === undefined) return { stdout: "", stderr: "" };
  const [program = "", ...args] = inputs.interpreter ?? ["/bin/sh", "-c"];
  const child = spawn(program, [...args, script], { cwd: inputs.dir, env: { ...process.env, ...inputs.environment } });
  child.stdin.on("error", () => undefined).end(inputs.stdin);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  // Like the real plugin, a failure shows the script and all of its output, whatever `logging` says.
  if (child.exitCode !== 0)
    throw new Error(`exit status ${child.exitCode}: running ${JSON.stringify(script)}:\n${stdout}${stderr}`);
  return { stdout: stdout.replace(/\n$/, ""), stderr: stderr.replace(/\n$/, "") };
}

const command: StandInType<CommandInputs> = {
  replacedBy: ["triggers"],
  create: async (inputs, name) => ({
    id: name + randomBytes(4).toString("hex"),
    outputs: await runScript(inputs.create, inputs),
  }),
  update: (_id, inputs) => runScript(inputs.update ?? inputs.create, inputs),
  delete: async (_id, state) => void (await runScript(state.delete, state)),
};

servePlugin("command", { "command:local:Command": command });
