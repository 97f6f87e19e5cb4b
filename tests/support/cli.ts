import { parseAllDocuments } from "yaml";
import { execute } from "../../components/run/execute";
import { nodeCommand } from "../../sandbox/layout";

/** Runs the package's command as a user would. */
export function cli(args, { cwd, stdin } = {}) {
  return execute([...nodeCommand("../cli/main.ts"), ...args], { cwd, stdin, timeoutSeconds: 120 });
}

export function parseObjects(text) {
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter(Boolean);
}

export async function render(stackFile, ...flags) {
  const { exitCode, stdout, stderr } = await cli(["render", stackFile, ...flags]);
  if (exitCode !== 0) throw new Error(`render failed:\n${stderr}`);
  return parseObjects(stdout);
}
