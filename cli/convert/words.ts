import { parse as splitWords, type ParseEntry } from "shell-quote";
import { QUOTED, SUBSTITUTION } from "./lines";

/** Where a part of a word is not known, the word holds the reason between two of these characters. */
const UNKNOWN = "\0";
/** Stands before each element in the value of an array. */
export const ELEMENT = "\x1f";

/** The variable that holds the script's arguments, as an array. */
export const ARGUMENTS = "@";
/** A variable that is always empty. It keeps a name apart from the text that follows it. */
const NOTHING = "@nothing";

export const unknown = (reason: string): string =>
  UNKNOWN + encodeURIComponent(reason).replaceAll("*", "%2A") + UNKNOWN;

/** Why the value of a word is not known, for each such part of it. */
export function unknownsIn(word: string): string[] {
  return word.split(UNKNOWN).flatMap((part, index) => (index % 2 === 1 ? [decodeURIComponent(part)] : []));
}

/** The script's arguments, or nothing if they are not known. */
export function argumentsOf(variables: ReadonlyMap<string, string>): string[] | undefined {
  const [doubt, ...words] = (variables.get(ARGUMENTS) ?? "").split(ELEMENT);
  return doubt ? undefined : words;
}

function valueOf(name: string, variables: ReadonlyMap<string, string>): string | undefined {
  if (!/^([1-9]\d*|[@*])$/.test(name)) return variables.get(name);
  const words = argumentsOf(variables);
  if (!words) return variables.get(ARGUMENTS);
  if (name === "*") return words.join(" ");
  return name === "@" ? variables.get(ARGUMENTS) || undefined : words[Number(name) - 1];
}

function notSet(name: string): string {
  // A lone ELEMENT is an empty array, which gives no words even in quotes.
  if (name === "@") return ELEMENT;
  return /^[1-9]/.test(name)
    ? unknown(`$${name} is an argument of the script. Give the arguments in a first line, as \`set -- first second\``)
    : unknown(`$${name} is not set in the file. Add a line that sets it`);
}

const EXPRESSION = /^([A-Za-z_]\w*|\d+|[@*])(?:\[@\])?(?:(:?[-=?+])(.*))?$/s;

/** Whether `${name<operator>word}` expands to `word`. False for an unknown value, which may or may not be empty. */
function takesWord(value: string | undefined, operator: string): boolean {
  if (unknownsIn(value ?? "").length > 0) return false;
  const isSet = operator.startsWith(":") ? Boolean(value) : value !== undefined;
  return operator.endsWith("+") ? isSet : !isSet && /[-=]$/.test(operator);
}

function expand(expression: string, variables: Map<string, string>): string {
  if (expression === NOTHING) return "";
  if (expression === SUBSTITUTION)
    return unknown("a value is the output of a command, and nothing is run. Write it out");
  // shell-quote reads `$1_a` as one name, where a shell reads `$1` and then `_a`.
  const [, digit, suffix] = /^(\d)([A-Za-z_]\w*)$/.exec(expression) ?? [];
  if (digit) return expand(digit, variables) + suffix;
  const from = /^@: ?([1-9]\d*)$/.exec(expression)?.[1];
  const rest = from && argumentsOf(variables)?.slice(Number(from) - 1);
  if (rest) return ELEMENT + rest.join(ELEMENT);

  const [, name, operator = "", word = ""] = EXPRESSION.exec(expression) ?? [];
  if (!name) return unknown(`\${${expression}} needs a shell. Write its value out`);
  const value = valueOf(name, variables);
  if (takesWord(value, operator)) {
    const text = commandsOf(`"${word.replaceAll('"', "")}"`, variables, false)[0]?.words[0] ?? "";
    if (operator.endsWith("=")) variables.set(name, text);
    return text;
  }
  if (operator.endsWith("+")) return unknownsIn(value ?? "").length > 0 ? (value ?? "") : "";
  return value === undefined || (operator === ":?" && !value) ? notSet(name) : value;
}

/**
 * shell-quote ends a word at a space inside an unquoted `${...}`. So an expression such as `${A:+--flag "$A"}` is first
 * replaced by the branch that applies, which is then split like the rest of the line.
 */
function withChoicesMade(text: string, variables: Map<string, string>, split: boolean, isInner = false): string {
  const special = split ? "[;|&<>()#]" : String.raw`[;|&<>()#\s]`;
  return text.replace(new RegExp(isInner ? `${QUOTED}|${special}` : QUOTED, "g"), (part) => {
    if (part.length === 1) return `\\${part}`;
    const [, name, operator, word = ""] = (part.startsWith("${") && EXPRESSION.exec(part.slice(2, -1))) || [];
    if (!name || !operator) return part;
    if (!takesWord(valueOf(name, variables), operator)) return `\${${name}${operator}}`;
    if (!operator.endsWith("=")) return `\${${NOTHING}}${withChoicesMade(word, variables, split, true)}\${${NOTHING}}`;
    variables.set(name, commandsOf(`\${${name}:-${word}}`, variables, false)[0]?.words[0] ?? "");
    return `\${${name}}`;
  });
}

/** The simple commands of a line, each with the operator before it, and without redirections. */
export type SplitLine = { after: string; words: string[] }[];

/** With `split`, a variable outside quotes may give several words, as it does everywhere but in an assignment. */
export function commandsOf(text: string, variables: Map<string, string>, split: boolean): SplitLine {
  const options = { escape: "\\", splitUnquoted: split };
  let entries: ParseEntry[];
  try {
    entries = splitWords(
      withChoicesMade(text, variables, split),
      (name) => (name ? expand(name, variables) : "$"),
      options,
    );
  } catch {
    // shell-quote throws on a space inside any unquoted `${...}` that `withChoicesMade` has not replaced.
    const reason = unknown("a value has a ${...} that needs a shell. Write its value out");
    entries = text
      .trim()
      .split(/\s+/)
      .map((word) => word.replace(/\$.*/, () => reason));
  }
  const commands = [{ after: "", words: [] as string[] }];
  let isTarget = false;
  for (const entry of entries) {
    const word = typeof entry === "string" ? entry : "pattern" in entry ? entry.pattern : undefined;
    const operator = word === undefined && typeof entry === "object" && "op" in entry ? entry.op : "";
    const words = split && word?.includes(ELEMENT) ? word.split(ELEMENT).filter(Boolean) : [word ?? []].flat();
    if (!isTarget) commands.at(-1)?.words.push(...words);
    isTarget = /[<>]/.test(operator);
    if (operator && !isTarget) commands.push({ after: operator, words: [] });
  }
  return commands;
}
