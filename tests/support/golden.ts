import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { convertCommands } from "../../cli/convert/stack";
import { stackText } from "../../cli/stack-text";
import { mapValues, pruned } from "../../components/input/json";
import { parseObjects, render } from "./cli";
import { folderWith } from "./files";
import { reference } from "./reference";

/** KubeVirt's cases are in a folder of their own. */
function goldenFolder(name) {
  return reference(name.startsWith("kubevirt") ? "kubevirt" : "hypershift", "golden");
}

/** The names of a platform's cases of the real CLI's output. */
export function goldenCases(platform) {
  return readdirSync(goldenFolder(platform)).filter((name) => name.startsWith(`${platform}-`));
}

export function goldenObjects(name) {
  return parseObjects(readFileSync(join(goldenFolder(name), name, "rendered.yaml"), "utf8"));
}

/** What must agree with the CLI, by kind and name: specs, types and contents, but no random value. */
function comparable(objects, fixedInfraId) {
  const content = (value, key) => {
    if (key === "key") return "random";
    return key === "clouds.yaml" ? parse(Buffer.from(value, "base64").toString()) : value;
  };
  return Object.fromEntries(
    objects.map(({ kind, metadata, spec, type, data = {} }) => [
      `${kind} ${metadata.namespace ?? ""}/${metadata.name}`,
      pruned({ type, data: mapValues(data, content), spec: { ...spec, ...(!fixedInfraId && { infraID: undefined }) } }),
    ]),
  );
}

/** Converts a case's commands, saves the stack beside its input files, and compares `render` with the CLI's output. */
export async function assertConvertsLikeTheCli(name, edit = () => {}, isOursAlone = () => false) {
  const folder = folderWith();
  cpSync(join(goldenFolder(name), name), folder, { recursive: true });
  const commands = readFileSync(join(folder, "command"), "utf8");
  const { config } = convertCommands(commands, "command", [folder]);
  edit(config);
  writeFileSync(join(folder, "Pulumi.converted.yaml"), stackText(config));
  const rendered = await render(join(folder, "Pulumi.converted.yaml"), "--sensitive");
  const ours = rendered.filter((object) => !isOursAlone(object));
  const fixedInfraId = commands.includes("--infra-id");
  assert.deepEqual(comparable(ours, fixedInfraId), comparable(goldenObjects(name), fixedInfraId));
}
