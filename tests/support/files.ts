import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";

const made = [];
process.on("exit", () => made.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A new folder with these files, removed when the tests end. */
export function folderWith(files = {}) {
  made.push(mkdtempSync(join(tmpdir(), "pulumi-hypershift-")));
  return writeFiles(made.at(-1), files);
}

/** The text of a stack file, from keys without their prefix. */
export function stackFileText(config, more = {}) {
  const prefixed = Object.entries(config).map(([key, value]) => [`hypershift:${key}`, value]);
  return stringify({ ...more, config: Object.fromEntries(prefixed) }, { aliasDuplicateObjects: false });
}
