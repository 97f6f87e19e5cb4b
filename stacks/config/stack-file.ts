import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { parseYaml, readText, useInputFolder } from "../../components/input/files";
import { Invalid, type Problem } from "../../components/input/invalid";
import { isPlainObject, type JsonObject, mapValues, valueAt } from "../../components/input/json";
import { UNREADABLE_SECRET } from "../../components/input/schema";
import { parsePulumiYaml } from "./pulumi-yaml";
import { secretsInClear } from "./secrets";
import { type KeyPlaces, strayKeys } from "./stray-keys";
import { CONFIG_PREFIX, validateStack, type ValidStack } from "./validate";

const LARGEST_FILE_MEBIBYTES = 8;
export const DEFAULT_PROJECT = "hypershift";

const UNSEEN_ENVIRONMENT =
  "Its `environment:` may give more keys, which only Pulumi can read. If so, check the stack with `pulumi preview`.";

/** A stack file as it can be read without Pulumi: `secure:` values are placeholders. */
export interface StackFile extends ValidStack {
  readonly project: string;
  readonly stack: string;
  readonly warnings: Problem[];
  /** Keys that were meant for this product, and that it never sees. */
  readonly strayKeys: Problem[];
  /** The keys as they are written, before `clusterDefaults` are applied. */
  readonly values: JsonObject;
}

/** A setting of the Pulumi.yaml in a folder, if there is one. */
export function projectSetting(folder: string, key: string): string | undefined {
  const file = join(folder, "Pulumi.yaml");
  const value = existsSync(file) ? valueAt(parseYaml(readText(file), file), key) : undefined;
  return typeof value === "string" ? value : undefined;
}

/** What a stack file holds, before it is validated. */
export interface StackText extends KeyPlaces {
  /** Its `hypershift:` keys, without that prefix. Nothing if it has no `config:`. */
  readonly values?: JsonObject;
  /** Whether it takes more keys from an ESC environment, which only Pulumi can read. */
  readonly hasEnvironment: boolean;
  readonly misread: Problem[];
}

export function readStackText(file: string, project: string): StackText {
  const { content, misread } = parsePulumiYaml(readText(file, LARGEST_FILE_MEBIBYTES), basename(file));
  const { config, ...outside } = isPlainObject(content) ? content : {};
  // Pulumi reads a key with no prefix as the project's own.
  const qualified = (key: string): string => (key.includes(":") ? key : `${project}:${key}`);
  const ownName = (key: string): string[] =>
    qualified(key).startsWith(CONFIG_PREFIX) ? [qualified(key).slice(CONFIG_PREFIX.length)] : [];
  const entries = isPlainObject(config) ? Object.entries(config) : undefined;
  return {
    values:
      entries &&
      Object.fromEntries(
        entries.flatMap(([key, value]) => ownName(key).map((name) => [name, withoutCiphertext(value)])),
      ),
    inConfig: entries?.map(([key]) => qualified(key)) ?? [],
    outside: Object.keys(outside),
    hasEnvironment: Boolean(outside.environment),
    misread: misread
      // `pausedUntil` takes a time in the form that Pulumi gives it.
      .filter(({ path }) => path[0] === "config" && path.at(-1) !== "pausedUntil")
      // A file's mode in a manifest, such as 0644, is meant to be octal.
      .filter(({ path }) => !(path.includes("manifest") && path.at(-1) === "mode"))
      .flatMap(({ path: [, key = "", ...below], as }) =>
        ownName(key).map((name) => ({
          key: [name, ...below].join("."),
          message: `has no quotes, so Pulumi reads it as a ${as} and changes it, as 0042 to 34 or 2027-01-05 to a time. Put it in quotes.`,
        })),
      ),
  };
}

export function readStackFile(path: string): StackFile {
  const file = resolve(path);
  const name = basename(file);
  useInputFolder(dirname(file));
  const project = projectSetting(dirname(file), "name") ?? DEFAULT_PROJECT;
  const text = readStackText(file, project);
  const { values } = text;
  if (!values) {
    const fix = text.hasEnvironment ? UNSEEN_ENVIRONMENT : "Give a stack file, such as Pulumi.dev.yaml.";
    throw new Invalid(`${name} has no \`config:\` map. ${fix}`);
  }
  const { assumed, ...stack } = text.hasEnvironment
    ? validateBesideEnvironment(values, name)
    : { ...validateStack(values, name), assumed: [] };
  return {
    ...stack,
    values,
    project,
    stack: name.replace(/^Pulumi\.|\.(ya?ml|json)$/g, ""),
    warnings: [...assumed, ...text.misread, ...inputsInHome(values, ""), ...secretsInClear(stack.platform, values)],
    strayKeys: strayKeys(stack.platform, text),
  };
}

/** Validates a file that has an ESC environment. A missing pull secret is assumed to come from there, as is common. */
function validateBesideEnvironment(values: JsonObject, name: string): ValidStack & { assumed: Problem[] } {
  const lacksPullSecret = values.pullSecret === undefined && values.pullSecretFile === undefined;
  const message = "is not in the file, and is taken to come from its `environment:`, which only Pulumi can read.";
  try {
    return {
      ...validateStack(lacksPullSecret ? { ...values, pullSecret: UNREADABLE_SECRET } : values, name),
      assumed: lacksPullSecret ? [{ key: "pullSecret", message }] : [],
    };
  } catch (error) {
    throw error instanceof Invalid ? new Invalid(`${error.message}\n${UNSEEN_ENVIRONMENT}`) : error;
  }
}

function withoutCiphertext(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutCiphertext);
  if (!isPlainObject(value)) return value;
  return Object.keys(value).join() === "secure" ? UNREADABLE_SECRET : mapValues(value, withoutCiphertext);
}

function inputsInHome(value: unknown, key: string): Problem[] {
  if (typeof value === "object" && value !== null) {
    return Object.entries(value).flatMap(([child, inner]) => inputsInHome(inner, key ? `${key}.${child}` : child));
  }
  const inHome = typeof value === "string" && (value.startsWith("~") || value.startsWith(`${homedir()}/`));
  if (!inHome || !/(File|\.file)$/.test(key)) return [];
  return [
    {
      key,
      message: `${value} is in a home folder, so a colleague or CI would get another plan. Keep it beside the stack file, or as a secret.`,
    },
  ];
}
