import { command } from "./command";
import { preview } from "./preview";
import { up } from "./up";

// Prints the table of docs/performance.md. Arguments choose among the parts.

const PARTS = { preview, command, up };

async function main(names) {
  const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`There is no part "${unknown}". Choose among ${Object.keys(PARTS).join(", ")}.`);
  console.log("| Measure | Median of three | Target |\n| --- | --- | --- |");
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
