import { preview, up } from "./against-flat";
import { command } from "./command";
import { idle, tests } from "./development";

// Prints the table of docs/performance.md. Arguments choose among the parts.

const PARTS = { preview, up, command, idle, tests };

async function main(names) {
  const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`There is no part "${unknown}". Choose among ${Object.keys(PARTS).join(", ")}.`);
  console.log("| Measure | Result | Goal |\n| --- | --- | --- |");
  for (const name of names) {
    for (const { measure, result, target, met } of await PARTS[name]()) {
      console.log(`| ${measure} | ${result} | ${target}${met ? "" : ": **missed**"} |`);
    }
  }
}

main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
