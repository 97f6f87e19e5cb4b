import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../components/input/files";
import type { Starter } from "../../components/platform/starter";
import { IGNORED, MANUAL } from "./files";
import type { Packages } from "./packages";
import { gitRootOf, howToList, STACK_LIST, suitsWorkflows } from "./workflows";

/** A sentence, and the lines that stand below it. */
type Step = [text: string, lines: string[]];

/** The lines of a file without its comments, or nothing if there is no such file yet. */
function linesOf(file: string): string[] | undefined {
  return existsSync(file)
    ? readText(file)
        .split("\n")
        .map((line) => line.replace(/#.*/, "").trim())
    : undefined;
}

/** The first newline is for a file whose last line has none. */
function append(lines: string[], file: string): string {
  return `printf '%s\\n' '' ${lines.map((line) => `'${line}'`).join(" ")} >> ${file}`;
}

/** What the user does between `init` and a running cluster. It looks at the folder as it is before `init` writes. */
export function nextSteps(folder: string, stack: string, starter: Starter, packages: Packages): string {
  const ignored = linesOf(join(folder, ".gitignore")) ?? IGNORED;
  const notIgnored = IGNORED.filter((pattern) => !ignored.includes(pattern));
  const isListed = linesOf(join(folder, STACK_LIST))?.some((line) => line.split(/[\s:]+/).includes(stack)) ?? true;
  const files = Object.entries({ "pull-secret.json": "your OpenShift pull secret", ...starter.files });
  const width = Math.max(...files.map(([name]) => name.length));
  const stackFile = `Pulumi.${stack}.yaml`;

  const steps: Step[] = [
    ["Make the folder a repository:", gitRootOf(folder) ? [] : ["git init --initial-branch main"]],
    ["Keep credentials out of git:", notIgnored.length > 0 ? [append(notIgnored, ".gitignore")] : []],
    ["Install the packages:", packages.commands],
    ["Put these files in this folder:", files.map(([name, content]) => `${name.padEnd(width)}  # ${content}`)],
    [
      "Make the stack. If Pulumi has no backend for its state yet, run `pulumi login --local` first:",
      [`pulumi stack init ${stack}`, "pulumi config set --secret hypershift:pullSecret < pull-secret.json"],
    ],
    [
      `${starter.keys.includes("# CHANGE") ? `Edit the lines of ${stackFile} that say CHANGE` : `Read ${stackFile}`}, and check it:`,
      [`${packages.manager === "npm" ? "npx" : "pnpm exec"} pulumi-hypershift check ${stackFile}`],
    ],
    ["Bring it up. Pulumi shows what it will make, and asks first:", [...starter.signIn, "pulumi up"]],
  ];
  const numbered = steps
    .filter(([, lines]) => lines.length > 0)
    .map(([text, lines], index) => [`${index + 1}. ${text}`, ...lines.map((line) => `     ${line}`)].join("\n"));
  if (!suitsWorkflows(starter)) return numbered.join("\n");
  const listing = isListed ? "" : `${howToList(stack)}.\nThen `;
  return `${numbered.join("\n")}\n\nTo deploy by pull request, ${listing}commit the folder and follow ${MANUAL}/pull-requests.md.`;
}
