import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText } from "../../components/input/files";
import { type Starter, USE_KUBECONFIG } from "../../components/platform/starter";
import { ownFile } from "./own-package";

// How a new stack joins the workflows, and what would keep them from deploying it.

export const STACK_LIST = ".github/stacks.txt";

const DEPLOY = ".github/workflows/deploy.yml";

/** The workflows deploy these stacks when there is no list, so a new list must not drop them. */
const WITHOUT_A_LIST = ["stage", "prod"];

/** A stack that is named for production starts out behind an approval. */
function needsApproval(stack: string): boolean {
  return /(^|[-_.])prod(uction)?($|[-_.\d])/i.test(stack);
}

/** Every job needs a kubeconfig, and a stack that builds its own management cluster has none to give beforehand. */
export function suitsWorkflows(starter: Starter): boolean {
  return starter.signIn.includes(USE_KUBECONFIG);
}

export function gitRootOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return folder === dirname(folder) ? undefined : gitRootOf(dirname(folder));
}

/** The text of the list, for a folder that has none. */
export function newList(folder: string, stack: string, starter: Starter): string {
  const explanation = ownFile(STACK_LIST).match(/^#.*\n/gm) ?? [];
  const stacks = WITHOUT_A_LIST.filter((name) => existsSync(join(folder, `Pulumi.${name}.yaml`)));
  if (suitsWorkflows(starter)) stacks.push(stack);
  return [
    ...explanation,
    ...stacks.filter((name) => !needsApproval(name)).map((name) => `${name}\n`),
    ...stacks.filter(needsApproval).map((name) => `approve: ${name}\n`),
  ].join("");
}

/** The lines' order is the order of deployment and their number is limited, so the user chooses the line. */
export function howToList(stack: string): string {
  return needsApproval(stack)
    ? `add ${stack} to a line of ${STACK_LIST} that starts with "approve:"`
    : `add ${stack} to a suitable line of ${STACK_LIST}, above any "approve:" line`;
}

export function workflowWarnings(folder: string): string[] {
  const warnings: string[] = [];
  const root = gitRootOf(folder);
  if (root !== undefined && root !== folder) {
    warnings.push(
      `GitHub reads workflows only at the top of a repository, which is ${root}, so it will not run those in this ` +
        "folder. To use them, run `init` there, or make this folder a repository of its own.",
    );
  }
  if (existsSync(join(folder, DEPLOY)) && !readText(join(folder, DEPLOY)).includes("workflows/stacks.yml")) {
    warnings.push(
      `${DEPLOY} does not call stacks.yml, so it ignores ${STACK_LIST}. To deploy the listed stacks, copy ` +
        "workflows/ and scripts/ from node_modules/pulumi-hypershift/.github/.",
    );
  }
  return warnings.map((warning) => `Warning: ${warning}`);
}
