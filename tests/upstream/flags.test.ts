import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { flagTable } from "../../cli/convert/commands";
import { convertCommands } from "../../cli/convert/stack";
import { CLI_PLATFORMS } from "../../cli/platforms";
import { reference } from "../support/reference";

const TYPES = {
  "": "boolean",
  int32: "integer",
  uint32: "integer",
  strings: "list",
  stringArray: "repeated",
  stringToString: "map",
};
const SAMPLES = { boolean: "true", integer: "7", list: "a,b", repeated: "key=a", map: "a=b", text: "sample" };

/** The flags of a help text, each with the type that it has in a flag table. */
function flagsIn(folder, file) {
  const lines = readFileSync(reference(folder, "help", file), "utf8").matchAll(/^ +(?:-(\w), )?--(\S+) ?(\S*)/gm);
  const flags = [...lines].map(([, short, name, type]) => ({ short, name, type: TYPES[type] ?? "text" }));
  return flags.filter(({ name }) => name !== "help");
}

function outcome(text) {
  try {
    const { config, notes } = convertCommands(text, "commands", ["."]);
    return { config, said: notes.join("\n") };
  } catch (error) {
    return { said: error.message };
  }
}

describe("convert, on every flag in the CLIs' help", () => {
  const files = ["hypershift", "kubevirt"].flatMap((folder) =>
    readdirSync(reference(folder, "help")).map((file) => [folder, file]),
  );
  for (const [folder, file] of files) {
    const words = file.replace(".txt", "").split("-");
    const [, verb, noun, platform] = words;
    const conversion = verb === "create" && CLI_PLATFORMS.get(platform)?.convert;

    it(`${words.join(" ")}: ${conversion ? "each changes the stack or is named" : "each is named"}`, () => {
      const flags = flagsIn(folder, file);
      assert.ok(flags.length > 0);
      const base = `hcp create cluster ${conversion ? platform : "openstack"} --name example\n`;
      const command = `${noun === "cluster" && conversion ? "" : base}${words.join(" ")} --name other`;
      const without = outcome(command);
      if (conversion) assert.ok(without.config, without.said);
      for (const { name, type, short } of flags) {
        const known = conversion && flagTable(conversion, noun)[name];
        if (conversion) assert.deepEqual({ name, type: known?.type, short: known?.short }, { name, type, short });
        const { config, said } = outcome(`${command} --${name}=${SAMPLES[type]}`);
        const changed = config && !isDeepStrictEqual(config, without.config);
        assert.ok(changed || said.includes(`--${name}`), `--${name} is dropped in silence`);
      }
    });
  }
});
