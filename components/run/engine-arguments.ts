import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

interface Process {
  readonly parent: number;
  readonly words: string[];
}

function describe(pid: number): Process {
  if (process.platform === "linux") {
    const read = (file: string): string => readFileSync(`/proc/${pid}/${file}`, "utf8");
    return { parent: Number(/^PPid:\s*(\d+)/m.exec(read("status"))?.[1]), words: read("cmdline").split("\0") };
  }
  const line = execFileSync("ps", ["-ww", "-o", "ppid=,args=", "-p", `${pid}`], { encoding: "utf8", stdio: "pipe" });
  const [parent, ...words] = line.trim().split(/\s+/);
  return { parent: Number(parent), words };
}

/**
 * The arguments of the `pulumi` that runs this stack's program, or none where they cannot be read: on Windows, and in
 * an inline program of the Automation API. They may hold a secret, so they must never be shown.
 */
export function engineArguments(project: string, stack: string): string[] {
  try {
    let current = describe(process.pid);
    const given = (flag: string): string | undefined => current.words.find((_, at, words) => words[at - 1] === flag);
    // A mismatch means that this stack runs inside another stack's program, so the engine above is that stack's.
    if (given("--project") !== project || given("--stack") !== stack) return [];
    // A version manager may stand between Node.js and the language host.
    while (!current.words.some((word) => /(^|\/)pulumi-language-nodejs$/.test(word)))
      current = describe(current.parent);
    return describe(current.parent).words.slice(1);
  } catch {
    return [];
  }
}

/** The value of one of the engine's flags: the last on its command line, or else its `PULUMI_OPTION_` variable. */
export function flagValue(name: string, words: readonly string[], env: NodeJS.ProcessEnv): string | undefined {
  const given = words.flatMap((word, at) => {
    if (word === `--${name}`) return words[at + 1] ?? [];
    return word.startsWith(`--${name}=`) ? word.slice(word.indexOf("=") + 1) : [];
  });
  return given.at(-1) ?? env[`PULUMI_OPTION_${name.replaceAll("-", "_").toUpperCase()}`];
}
