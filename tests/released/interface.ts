import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { exports as entryPoints } from "../../package.json";
import { PLATFORM_NAMES } from "../../platforms";
import { CHECKOUT } from "../../sandbox/layout";
import { keysOf } from "../../scripts/keys";
import { STEPS } from "../../stacks/steps";
import { cli } from "../support/cli";
import { exampleFile, graphOf } from "../support/graph";

/** From the text of the entry point, since types are promised too and leave nothing at run time. */
function exportedNames(file = join(CHECKOUT, "library.ts")) {
  const text = readFileSync(file, "utf8");
  const lists = [...text.matchAll(/^export (?:type )?\{([^}]*)\}/gm)];
  const wholeFiles = [...text.matchAll(/^export (?:type )?\* from "(.*)"/gm)];
  return [
    ...lists.flatMap(([, list]) => list.split(",").flatMap((entry) => entry.match(/\w+(?=\s*$)/) ?? [])),
    ...wholeFiles.flatMap(([, path]) => exportedNames(join(dirname(file), `${path}.ts`))),
  ];
}

async function commandsAndFlags() {
  const { stdout } = await cli(["--help"]);
  const verbs = [...stdout.split("Commands:")[1].matchAll(/^ {2}(?!help)([a-z]+) /gm)].map(([, verb]) => verb);
  const lines = verbs.map((verb) => `command ${verb}`);
  for (const verb of verbs) {
    const help = (await cli([verb, "--help"])).stdout;
    lines.push(...[...help.matchAll(/^ {2}(--[\w-]+)/gm)].map(([, flag]) => `flag ${verb} ${flag}`));
  }
  return lines;
}

async function outputs() {
  const lines = [];
  for (const example of ["openstack", "agent-powervs", "azure", "libvirt-hosted", "kubevirt"])
    lines.push(...(await graphOf(exampleFile(example), "--outputs")).map((name) => `output ${example} ${name}`));
  return lines;
}

/** All that users' programs, stack files, scripts and state can name, one line for each. */
export async function presentInterface() {
  return [
    ...Object.keys(entryPoints).map((path) => `entry ${path}`),
    ...exportedNames().map((name) => `export ${name}`),
    ...Object.keys(STEPS).map((name) => `step ${name}`),
    ...PLATFORM_NAMES.flatMap((platform) => keysOf(platform).map(({ path }) => `key ${platform} ${path}`)),
    ...(await commandsAndFlags()),
    ...(await outputs()),
  ].sort();
}
