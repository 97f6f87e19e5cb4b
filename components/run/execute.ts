import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

export interface Execution {
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program directly, without a shell. Secrets go in `stdin`, never in the arguments. */
export async function execute(
  [program = "", ...args]: readonly string[],
  { stdin = "", timeoutSeconds, cwd }: { stdin?: string; timeoutSeconds: number; cwd?: string },
): Promise<Execution> {
  const child = spawn(program, args, { cwd, signal: AbortSignal.timeout(timeoutSeconds * 1000) });
  // A write error is ignored: a program may exit without reading its input, and its exit code says if it failed.
  child.stdin.on("error", () => undefined).end(stdin);
  try {
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { exitCode: child.exitCode, stdout, stderr };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw new Error(`\`${program}\` was not found. Install it, or add its folder to PATH.`);
    if (code === "ABORT_ERR") throw new Error(`\`${program}\` did not finish in ${timeoutSeconds} seconds.`);
    throw error;
  }
}
