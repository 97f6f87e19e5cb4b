import { flawOf, logicalLines, prepared } from "./lines";
import { setsArguments, withOwnArguments } from "./script-arguments";
import { ARGUMENTS, commandsOf, ELEMENT, type SplitLine, unknown } from "./words";

/** One simple command of a file, with its variables filled in. */
export interface ScriptCommand {
  readonly line: number;
  readonly words: string[];
  readonly variables: ReadonlyMap<string, string>;
  /** Whether the command is in a loop or a branch, so that a shell might run it never or several times. */
  readonly conditional: boolean;
  /** Why its line cannot be read as it is written. */
  readonly flaw?: string;
  /** Whether the file has used `"$@"` by this line, without saying what the arguments are. */
  readonly lacksArguments?: boolean;
}

const ASSIGNMENT = /^([A-Za-z_]\w*)(\+?)=(.*)$/s;
const DECLARES = ["export", "declare", "readonly", "local", "typeset"];
/** The word that closes each kind of branch or loop. */
const CLOSER = new Map(Object.entries({ if: "fi", case: "esac", for: "done", while: "done", until: "done" }));
const CLOSES = [...CLOSER.values()];
const LEADS = ["$", "%", "•", "then", "else", "elif", "do", "if", "while", "until", "!", "{"];

const NEEDS_SHELL = "needs a shell. Set it once, to a plain value";
const OF_A_FUNCTION = "a value is an argument of a function, and calls are not followed. Write it out";

function withoutLeads(words: readonly string[]): string[] {
  const start = words.findIndex((word) => !LEADS.includes(word));
  return start < 0 ? [] : words.slice(start);
}

/** The commands in a branch or a loop. An "if" or a "for" that is never closed is taken for the start of prose. */
function inBlocks(commands: SplitLine): Set<SplitLine[number]> {
  const enclosed = new Set<SplitLine[number]>();
  const open: { closer: string; start: number }[] = [];
  for (const [index, { words }] of commands.entries()) {
    const first = words.find((word) => CLOSER.has(word) || !LEADS.includes(word)) ?? "";
    const closer = CLOSER.get(first);
    if (closer) open.push({ closer, start: index });
    const innermost = open.map((block) => block.closer).lastIndexOf(first);
    const [closed] = innermost < 0 ? [] : open.splice(innermost);
    if (closed) commands.slice(closed.start, index).forEach((command) => enclosed.add(command));
  }
  return enclosed;
}

/** With a `doubt`, the variable becomes unknown for that reason, and a create command that uses it is refused. */
function assign(variables: Map<string, string>, word: string, line: number, doubt?: string): void {
  const [, name, appends, value = ""] = ASSIGNMENT.exec(word) ?? [];
  if (!name) return;
  const before = appends ? (variables.get(name) ?? "") : "";
  variables.set(name, doubt ? unknown(`$${name} is set at line ${line}, which ${doubt}`) : before + value);
}

/** Applies a command that only sets or unsets variables, and tells whether the command is of that kind. */
function setsVariables(command: Omit<ScriptCommand, "variables">, variables: Map<string, string>): boolean {
  const { line, words, conditional, flaw } = command;
  const [verb = "", ...operands] = words;
  if (verb === "unset") {
    for (const name of operands) variables.delete(name);
  } else if (verb === "for" || verb === "read") {
    for (const name of verb === "for" ? operands.slice(0, 1) : operands)
      assign(variables, `${name}=`, line, NEEDS_SHELL);
  } else if (DECLARES.includes(verb) || words.every((word) => ASSIGNMENT.test(word))) {
    for (const word of words) assign(variables, word, line, flaw ?? (conditional ? NEEDS_SHELL : undefined));
  } else {
    return false;
  }
  return true;
}

/** Finds the commands in a shell script or in notes. It follows variables and nothing else, and reads no environment. */
export function readScript(text: string): ScriptCommand[] {
  const variables = new Map(Object.entries({ HOME: "~", PWD: "." }));
  const found: ScriptCommand[] = [];
  const lines = logicalLines(text).map(({ line, text: written }) => {
    const source = prepared(written);
    return { line, source, flaw: flawOf(written), outline: commandsOf(source, new Map(), false) };
  });
  const outlines = lines.flatMap(({ outline }) => outline);
  const enclosed = inBlocks(outlines);
  const inFunction = withOwnArguments(outlines);
  /** Saves the script's own arguments while a function's body is read, where `$@` means those of the function. */
  let outerArguments: string | undefined;
  let lacksArguments = false;
  for (const { line, source, flaw, outline } of lines) {
    lacksArguments ||= !variables.has(ARGUMENTS) && /\$[@*]|\$\{[@*](?!\w)/.test(source);
    const splitLine = (): SplitLine[] => [false, true].map((split) => commandsOf(source, variables, split));
    let current = splitLine();
    const wordsAt = (index: number, split: boolean): string[] =>
      withoutLeads(current[Number(split)]?.[index]?.words ?? []);
    const opensArray = (index: number): boolean =>
      outline[index + 1]?.after === "(" && Boolean(outline[index]?.words.at(-1)?.endsWith("="));
    let tested = false;
    for (const [index, command] of outline.entries()) {
      const [first = ""] = command.words;
      if (inFunction.has(command) === (outerArguments === undefined)) {
        const present = variables.get(ARGUMENTS) ?? "";
        variables.set(ARGUMENTS, outerArguments ?? unknown(OF_A_FUNCTION));
        outerArguments = inFunction.has(command) ? present : undefined;
        current = splitLine();
      }
      if (CLOSES.includes(first) || opensArray(index - 1)) continue;
      const conditional = enclosed.has(command) || command.after === "||" || tested;
      tested ||= ["[", "[[", "test"].includes(first);

      const words = wordsAt(index, false);
      if (opensArray(index)) words.push(words.pop() + ELEMENT + wordsAt(index + 1, true).join(ELEMENT));
      if (words.length === 0) continue;
      const doubt =
        conditional || flaw ? `the arguments change at line ${line}, which ${flaw ?? NEEDS_SHELL}` : undefined;
      if (
        setsArguments(wordsAt(index, true), variables, doubt) ||
        setsVariables({ line, words, conditional, flaw }, variables)
      ) {
        // The line's later commands see the new values.
        if (index < outline.length - 1) current = splitLine();
        continue;
      }
      const own = new Map(variables);
      const start = words.findIndex((word) => word !== "env" && !ASSIGNMENT.test(word));
      for (const word of words.slice(0, start)) assign(own, word, line);
      found.push({ line, words: wordsAt(index, true).slice(start), variables: own, conditional, flaw, lacksArguments });
    }
  }
  return found;
}
