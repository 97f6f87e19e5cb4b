import { basename } from "node:path";
import type { Problem } from "../../components/input/invalid";
import type { PlatformConversion } from "../../components/platform/cli";
import { type Draft, type FlagTable, type FlagValue, readFlags } from "../../components/platform/flags";
import { CLI_PLATFORMS } from "../platforms";
import { CLUSTER_FLAGS, NODEPOOL_FLAGS, OTHER_COMMANDS } from "./common-flags";
import { isKubectl, manifestNote, manifestsIn, stepNote } from "./later-steps";
import { logicalLines } from "./lines";
import { readScript, type ScriptCommand } from "./script";
import { unknownsIn } from "./words";

/** A `create cluster` or `create nodepool` command whose flags have been read. */
export interface CreateCommand extends Pick<Draft, "program" | "creates" | "variables"> {
  readonly line: number;
  readonly platform: string;
  readonly conversion: PlatformConversion;
  readonly table: FlagTable;
  readonly flags: ReadonlyMap<string, FlagValue>;
}

export interface Findings {
  readonly notes: string[];
  readonly problems: Problem[];
}

const MOST_LINES_NAMED = 12;

const NOT_READ = "the other file is not read. To use its variables, put its text before this one.";

/** Commands that change what later ones mean. */
const NOT_FOLLOWED = new Map([
  ["cd", "`cd` is not followed. A stack's relative paths start at its file."],
  ["source", NOT_READ],
  [".", NOT_READ],
]);

/** Commands that run the one in their arguments. */
const WRAPPERS = ["sudo", "time", "timeout", "nohup", "exec", "command", "podman", "docker"];

export function flagTable(conversion: PlatformConversion, creates: Draft["creates"]): FlagTable {
  return creates === "cluster"
    ? { ...CLUSTER_FLAGS, ...conversion.clusterFlags, ...conversion.poolFlags }
    : { ...NODEPOOL_FLAGS, ...conversion.poolFlags };
}

/** Which CLI a command calls, by itself or as a plugin of `oc`, and its arguments. */
function callOf({ words }: ScriptCommand): { program: Draft["program"]; args: string[] } | undefined {
  const verb = words.findIndex((word) => ["create", "destroy", "install"].includes(word));
  const at = WRAPPERS.includes(words[0] ?? "") ? verb - 1 : isKubectl(words[0]) ? 1 : 0;
  const program = /^(?:oc-|kubectl-)?(hcp|hypershift)\b/.exec(basename(words[at] ?? ""))?.[1] as
    Draft["program"] | undefined;
  return program && { program, args: words.slice(at + 1) };
}

/** A lost backslash, or a comment or an empty line between flags, leaves flags on a line of their own. */
function rejoined(commands: readonly ScriptCommand[], { notes, problems }: Findings): ScriptCommand[] {
  const whole: ScriptCommand[] = [];
  for (const command of commands) {
    const { line, words, flaw } = command;
    const before = whole.at(-1);
    const flagName = /^(?:--|[\u2013\u2014])(\w[\w-]*)/.exec(words[0] ?? "")?.[1];
    if (flagName && before && callOf(before)) {
      whole.splice(-1, 1, { ...before, words: [...before.words, ...words], flaw: before.flaw ?? flaw });
      notes.push(
        `line ${line}: these flags are read as part of the command at line ${before.line}, though a shell would have ended it before them.`,
      );
    } else if (flagName && whole.some(callOf) && isCreateFlag(flagName)) {
      problems.push({
        key: `line ${line}`,
        message: "these flags belong to no command. Move them to theirs, or remove them.",
      });
    } else {
      whole.push(command);
    }
  }
  return whole;
}

function isCreateFlag(name: string): boolean {
  return [...CLI_PLATFORMS.values()].some(
    ({ convert }) => name in { ...flagTable(convert, "cluster"), ...NODEPOOL_FLAGS },
  );
}

function flagNames(args: readonly string[]): string {
  const names = new Set(args.filter((word) => /^-\D/.test(word)).map((word) => word.split("=")[0]));
  return names.size > 0 ? `, with ${[...names].join(", ")}` : "";
}

/** The index of the platform's name among the arguments. Common flags may come before that name. */
function platformIndex(args: readonly string[]): number {
  const takesValue = (word = ""): boolean => /^--[^=]+$/.test(word) && CLUSTER_FLAGS[word.slice(2)]?.type !== "boolean";
  return args.findIndex((word, index) => !word.startsWith("-") && !takesValue(args[index - 1]));
}

function readCreate(
  command: ScriptCommand,
  program: Draft["program"],
  args: string[],
  findings: Findings,
): CreateCommand[] {
  const { line, variables, flaw } = command;
  const refuse = (message: string): void => void findings.problems.push({ key: `line ${line}`, message });
  const [, noun, ...rest] = args;
  const creates = noun === "cluster" ? "cluster" : "nodepool";
  const at = platformIndex(rest);
  const platform = rest[at] ?? "";
  const conversion = CLI_PLATFORMS.get(platform)?.convert;
  const read = (conversion?.variables ?? []).map((name) => variables.get(name) ?? "");
  const obstacles = flaw ? [`the command ${flaw}`] : [...rest, ...read].flatMap(unknownsIn);
  obstacles.forEach((obstacle) => refuse(`${obstacle}.`));
  if (obstacles.length > 0) return [];

  if (!conversion) {
    const known = [...CLI_PLATFORMS.keys()].join(", ");
    refuse(
      `the command ${platform ? `is for ${platform}` : "names no platform"}${flagNames(rest)}. A stack's platform is one of ${known}.`,
    );
    return [];
  }
  if (command.conditional) findings.notes.push(`line ${line}: the command is in a branch or a loop, and is read once.`);
  if (command.lacksArguments) {
    findings.notes.push(
      `line ${line}: the script's arguments ("$@") are taken to be none. To give some, add a first line \`set -- first second\`.`,
    );
  }
  const table = flagTable(conversion, creates);
  const flags = readFlags(
    rest.filter((_, index) => index !== at),
    table,
    refuse,
  );
  return [{ line, program, creates, variables, platform, conversion, table, flags }];
}

function whySkipped(args: readonly string[]): string {
  const [verb, reason] = Object.entries(OTHER_COMMANDS).find(([known]) => args.join(" ").startsWith(known)) ?? [];
  return `${verb ? `\`${verb}\`` : "the command"} is left out${flagNames(args)}: ${reason ?? "it makes no cluster and no pool"}.`;
}

/** The note for a command that calls neither `hcp` nor `hypershift`, if that command matters to the stack. */
function caveatOf(words: readonly string[], isInputRead: boolean): string | undefined {
  const [first = ""] = words;
  const at = [...WRAPPERS, "xargs"].includes(first) ? words.findIndex((word) => isKubectl(word)) : 0;
  // A variable that the file does not set, such as $OC, may stand for `oc` or `kubectl`.
  if (isKubectl(words[at]) || unknownsIn(first).length > 0) return stepNote(words.slice(at + 1), isInputRead);
  return words.length > 1 ? NOT_FOLLOWED.get(first) : undefined;
}

/** The create commands of a file. Every other command is accounted for in the notes. */
export function findCommands(text: string, findings: Findings): CreateCommand[] {
  const skipped = new Set<number>();
  const script = rejoined(readScript(text), findings);
  // On these lines the input of `-f -` is accounted for: a here-document is searched for manifests, and a CLI command
  // that renders into a pipe is converted from its flags.
  const withKnownInput = new Set(
    [...logicalLines(text).filter(({ text }) => text.includes("<<")), ...script.filter(callOf)].map(({ line }) => line),
  );
  const commands = script.flatMap((command) => {
    const { line, words } = command;
    const { program, args = words.slice(1) } = callOf(command) ?? {};
    const creates =
      /^create (cluster|nodepool)( |$)/.test(args.join(" ")) && !args.some((word) => /^(-h|--help)$/.test(word));
    if (program && creates) return readCreate(command, program, args, findings);
    const unknownProgram = creates ? unknownsIn(words[0] ?? "") : [];
    findings.problems.push(...unknownProgram.map((reason) => ({ key: `line ${line}`, message: `${reason}.` })));
    const caveat = program ? whySkipped(args) : caveatOf(words, withKnownInput.has(line));
    if (caveat) findings.notes.push(`line ${line}: ${caveat}`);
    else skipped.add(line);
    return [];
  });
  findings.notes.push(...manifestsIn(text).map(({ line, kind }) => `line ${line}: ${manifestNote(kind)}`));
  const lines = [...skipped].filter((line) => !commands.some((command) => command.line === line));
  const listed =
    lines.slice(0, MOST_LINES_NAMED).join(", ") +
    (lines.length > MOST_LINES_NAMED ? ` and ${lines.length - MOST_LINES_NAMED} more` : "");
  if (listed)
    findings.notes.push(
      `${lines.length === 1 ? "line" : "lines"} ${listed}: skipped, as neither \`hcp\` nor \`hypershift\` is called there.`,
    );
  return commands;
}
