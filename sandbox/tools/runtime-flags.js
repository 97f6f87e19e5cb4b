// Prints the runtime options of the project around the working folder, as flags for a shell.
// It is plain JavaScript, since it runs before each run of Pulumi and a loader would double its time.
const { existsSync, readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { quote } = require("shell-quote");
const { parse } = require("yaml");

function optionsAround(folder) {
  const file = join(folder, "Pulumi.yaml");
  if (existsSync(file)) return parse(readFileSync(file, "utf8")).runtime.options ?? {};
  return folder === dirname(folder) ? {} : optionsAround(dirname(folder));
}

const known = Object.entries(optionsAround(process.cwd())).filter(([name]) =>
  ["typescript", "tsconfig", "nodeargs"].includes(name),
);
console.log(quote(known.map(([name, value]) => `-${name}=${value}`)));
