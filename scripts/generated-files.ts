import { readFileSync } from "node:fs";
import { join } from "node:path";
import { changeTable } from "./change-table";
import { configReference } from "./config-reference";
import { stackFileSchema } from "./stack-schema";

const MARKER = "<!-- `npm run docs` generates the rest of this page. -->";

function page(path: string, generated: string): [string, string] {
  const file = join(__dirname, "..", path);
  const [written] = readFileSync(file, "utf8").split(MARKER);
  return [file, `${written}${MARKER}\n\n${generated}\n`];
}

/** Each generated file, and what it should hold. */
export function generatedFiles(): [file: string, content: string][] {
  return [
    page("docs/config.md", configReference()),
    page("docs/effects.md", changeTable()),
    [join(__dirname, "..", "stack.schema.json"), `${JSON.stringify(stackFileSchema(), undefined, 1)}\n`],
  ];
}
