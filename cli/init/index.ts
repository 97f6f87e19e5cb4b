import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText } from "../../components/input/files";
import { Invalid, messageOf, show } from "../../components/input/invalid";
import { PLATFORM_NAMES, platformNamed } from "../../platforms";
import { MANUAL, PROGRAM_IMPORT, sharedFiles, stackFile } from "./files";
import { nextSteps } from "./next-steps";
import { ownFile, packOwn, TARBALL } from "./own-package";
import { packagesFor } from "./packages";
import { newList, workflowWarnings } from "./workflows";

export interface InitOptions {
  readonly platform?: string;
  readonly stack: string;
}

/** Pulumi allows longer names, but this one is part of the stack's owner, which must fit in a Kubernetes label. */
const STACK_NAME = /^[A-Za-z0-9][-\w.]{0,39}$/;

/** A link that leads nowhere counts too, since writing to it would make a file elsewhere. */
function isTaken(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

/** The new stack would be run by whatever program the folder has, so that must be this package's. */
function refuseOtherProgram(folder: string): void {
  const textOf = (name: string): string | undefined =>
    isTaken(join(folder, name)) ? readText(join(folder, name)) : undefined;
  const [program, project] = [textOf("index.ts"), textOf("Pulumi.yaml")];
  if (program?.includes(PROGRAM_IMPORT)) return;
  if (program === undefined && (project === undefined || project === ownFile("Pulumi.yaml"))) return;
  throw new Invalid(
    `Nothing was written, since this folder's ${program === undefined ? "Pulumi.yaml" : "index.ts"} belongs to another ` +
      `program. Run \`init\` in an empty folder, or see ${MANUAL}/library.md to use the package in that program.`,
  );
}

function write(folder: string, path: string, content: string | Buffer): void {
  try {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { flag: "wx" });
  } catch (error) {
    throw new Invalid(`${path} could not be written: ${messageOf(error)}. Correct that, and run \`init\` again.`);
  }
}

/** Writes the files that the folder lacks, and gives the text that tells the user of them and of the next steps. */
export async function init(folder: string, { platform: given, stack }: InitOptions): Promise<string> {
  const platform = PLATFORM_NAMES.find((name) => name === given?.toLowerCase());
  if (!platform) {
    const found = given === undefined ? "is required" : `cannot be ${show(given)}`;
    throw new Invalid(`--platform ${found}. Choose one of ${PLATFORM_NAMES.toSorted().join(", ")}.`);
  }
  if (!STACK_NAME.test(stack)) {
    throw new Invalid(
      `--stack cannot be ${show(stack)}. Use at most 40 letters, digits and - _ ., and start with a letter or digit.`,
    );
  }
  if (stack.toLowerCase() === "approve") {
    throw new Invalid(
      `--stack cannot be ${show(stack)}, since the workflows' list reserves that word. Choose another name.`,
    );
  }
  const stackPath = `Pulumi.${stack}.yaml`;
  if (isTaken(join(folder, stackPath))) {
    throw new Invalid(`Nothing was written, since ${stackPath} exists. To add another stack, name it with --stack.`);
  }
  refuseOtherProgram(folder);

  const starter = platformNamed(platform).starter();
  const packages = packagesFor(folder, starter.sdks);
  const steps = nextSteps(folder, stack, starter, packages);
  const isNew = (path: string): boolean => !isTaken(join(folder, path));
  const files: Record<string, string | Buffer> = {
    ...sharedFiles(newList(folder, stack, starter)),
    "package.json": packages.manifest ?? "",
    ...(packages.needsTarball && { [TARBALL]: isNew(TARBALL) ? await packOwn(packages.manager) : "" }),
    // It comes last, so that a run that failed halfway can be repeated.
    [stackPath]: stackFile(platform, stack),
  };
  const kept = Object.keys(files).filter((path) => !isNew(path));
  const written = Object.entries(files).filter(([path]) => isNew(path));
  for (const [path, content] of written) write(folder, path, content);

  const list = (heading: string, paths: string[]): string[] =>
    paths.length > 0 ? [[heading, ...paths].join("\n  ")] : [];
  const wrote = written.map(([path]) => path);
  return [
    ...list("Wrote:", wrote),
    ...list("Left as they were:", kept),
    ...workflowWarnings(folder),
    `Next:\n${steps}`,
  ].join("\n\n");
}
