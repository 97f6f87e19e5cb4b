import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Runs the indented `kubectl` lines of a message in a shell, as a user would paste them. */
function paste({ stack, attempt }, text) {
  const commands = new Set(text.match(/(?<=^ +)kubectl .*$/gm));
  for (const command of commands)
    execFileSync("bash", ["-o", "pipefail", "-c", command], { cwd: stack.folder, env: stack.site.env, stdio: "pipe" });
  attempt.refresh = true;
}

/** What a user does about an error, going by its text alone. The first that matches is taken. */
const REMEDIES = [
  { named: /`pulumi cancel`/, take: ({ stack }) => stack.pulumi(["cancel", "--yes"]) },
  { named: /Set `hypershift:owner: (\S+)`/, take: ({ stack }, [, owner]) => stack.advise({ owner }) },
  {
    named: /`hypershift:recoverFrom: (\S+)`/,
    take: ({ stack }, [, recoverFrom]) => stack.advise({ recoverFrom }),
  },
  {
    named: /clusters\.(\w+)\.madeBy: .* Set `madeBy: (\S+)`/,
    take: ({ driver, stack }, [, key, madeBy]) => driver.adviseEntry(stack, key, { madeBy }),
  },
  {
    named: /Restore it from there, then run `pulumi up --refresh`:(\n +kubectl .*)+/,
    take: (context, [text]) => paste(context, text),
  },
  {
    named: /clusters\.(\w+): .* name the file in sshKeyFile in place of generateSshKey.*\n +kubectl .* > (\S+)/,
    take(context, [text, key, file]) {
      const { driver, stack } = context;
      paste(context, text);
      driver.adviseEntry(stack, key, { savedSshKey: readFileSync(join(stack.folder, file), "utf8").trim() });
    },
  },
  { named: /Declare it in the stack and run `pulumi up`/, take: ({ driver, stack }) => driver.takeBack(stack) },
  { named: /`pulumi up --refresh`/, take: ({ attempt }) => void (attempt.refresh = true) },
];

/** Warnings and progress lines name commands too, so only the errors are read. */
export function errorsIn(output) {
  const diagnostics = output.slice(Math.max(output.indexOf("\nDiagnostics:"), 0));
  return [...diagnostics.matchAll(/\berror: [^]*?(?=^\s*warning: |^Outputs:|^Resources:|(?![^]))/gm)].join("\n");
}

/** Does what the error says, and gives those words. Gives nothing if it names no way out. */
export async function followAdvice(output, context) {
  const errors = errorsIn(output);
  for (const { named, take } of REMEDIES) {
    const match = named.exec(errors);
    if (!match) continue;
    await take(context, match);
    return match[0].split("\n")[0];
  }
  return undefined;
}
