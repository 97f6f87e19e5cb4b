import type { Problem } from "../../components/input/invalid";
import type { JsonObject } from "../../components/input/json";
import { NOT_KEPT_SECRET, UNREADABLE_SECRET } from "../../components/input/schema";
import { type Leaf, leavesOf, schemaUnder } from "../../components/input/walk";
import type { Platform } from "../../components/platform/platform";
import { stackSchema } from "../schema/stack";
import { clusterSchemaOf, parseConfig } from "./validate";

function leavesUnder(platform: Platform, key: string, value: unknown): Leaf[] {
  const schema = key === "clusterDefaults" ? clusterSchemaOf(platform) : schemaUnder(stackSchema(platform), key);
  return leavesOf(schema, value, [key]);
}

/** Some keys are kept secret for what they might hold: a public SSH key and a URL with no login give nothing away. */
function isConfidential({ path, value, isKeptSecret }: Leaf): boolean {
  if (!isKeptSecret || typeof value !== "string" || value === UNREADABLE_SECRET) return false;
  const key = path.at(-1) ?? "";
  return key !== "sshKey" && (!/^https?Proxy$/.test(key) || value.includes("@"));
}

/** The secrets that are typed into a stack file. The backend keeps a readable copy of that file's values for each run. */
export function secretsInClear(platform: Platform, values: JsonObject): Problem[] {
  return Object.entries(values)
    .flatMap(([key, value]) => leavesUnder(platform, key, value).filter(isConfidential))
    .map(({ path }) => ({
      key: path.join("."),
      message: `is in the file as plain text. Store it with \`pulumi config set --secret${path.length > 1 ? " --path" : ""}\`.`,
    }));
}

export interface SecretSources {
  /** What the program was given, decrypted. */
  readonly given: JsonObject;
  /** What the stack's file has, with placeholders. An environment, or a `--config-file` that was not found, gives more. */
  readonly inFile: JsonObject;
  /** The top-level keys that, according to the engine, hold a secret somewhere below them. */
  readonly secretKeys: readonly string[];
}

/**
 * Finds secrets at keys that would put them into the state as plain text. `possible` has the keys where that cannot be
 * told: Pulumi does not tell the program which nested value was secret, so only the stack file can show it.
 */
export function misplacedSecrets(
  platform: Platform,
  { given, inFile, secretKeys }: SecretSources,
): { certain: Problem[]; possible: Problem[] } {
  const { pullSecret, ...others } = inFile;
  const certain = JSON.stringify(others).includes(UNREADABLE_SECRET)
    ? parseConfig(platform, others).problems.filter(({ message }) => message.includes(NOT_KEPT_SECRET))
    : [];
  const possible: Problem[] = [];
  for (const key of secretKeys.filter((one) => one in given)) {
    const written = new Map(leavesUnder(platform, key, inFile[key]).map(({ path, value }) => [path.join("\n"), value]));
    const writtenAt = ({ path }: Leaf): unknown => written.get(path.join("\n"));
    const leaves = leavesUnder(platform, key, given[key]);
    // Pulumi hands over a top-level value as text, and an empty one as an empty text.
    const candidates = leaves.filter(
      (leaf) => !written.has(leaf.path.join("\n")) || String(writtenAt(leaf) ?? "") !== String(leaf.value ?? ""),
    );
    const unplaced = (candidates.length > 0 ? candidates : leaves).filter(
      (leaf) => !leaf.isKeptSecret && writtenAt(leaf) !== UNREADABLE_SECRET,
    );
    if (unplaced.length === 0) continue;
    if (leaves.some(({ isKeptSecret }) => isKeptSecret)) possible.push({ key, message: CANNOT_TELL });
    else
      certain.push({
        key,
        message: leaves[0]?.path.length === 1 ? `is ${NOT_KEPT_SECRET}. ${STORE_PLAIN}` : NONE_KEPT,
      });
  }
  return { certain, possible };
}

const STORE_PLAIN = "Store it as plain text.";

const NONE_KEPT = `holds a secure value, but none of the keys that are set under it is kept secret. ${STORE_PLAIN}`;

const CANNOT_TELL =
  "holds a secret that comes from `--config-file` or an environment, and Pulumi does not say at which key. Only keys of " +
  "the type secret stay out of plain state. Run `pulumi-hypershift check` on that file, or compare the environment with the config reference.";
