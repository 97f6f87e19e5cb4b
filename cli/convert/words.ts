import { parse as splitWords, type ParseEntry } from "shell-quote";
import { SUBSTITUTION } from "./lines";

/** Encloses, inside a word, the reason why a part of it is not known. */
const UNKNOWN = "\0";
/** Stands before each element in the value of an array. */
export const ELEMENT = "\x1f";

export const unknown = (reason: string): string =>
  UNKNOWN + encodeURIComponent(reason).replaceAll("*", "%2A") + UNKNOWN;

/** Why the value of a word is not known, for each such part of it. */
export function unknownsIn(word: string): string[] {
  return word.split(UNKNOWN).flatMap((part, index) => (index % 2 === 1 ? [decodeURIComponent(part)] : []));
}

function expand(expression: string, variables: Map<string, string>): string {
  if (expression === SUBSTITUTION)
    return unknown("a value is the output of a command, and nothing is run. Write it out");
  const [, name, operator = "", fallback = ""] =
    /^([A-Za-z_]\w*|\d)(?:\[@\])?(?:(:?[-=?+])(.*))?$/s.exec(expression) ?? [];
  if (!name) return unknown(`\${${expression}} needs a shell. Write its value out`);
  const value = variables.get(name);
  const isSet = operator.startsWith(":") ? Boolean(value) : value !== undefined;
  const other = (): string => commandsOf(`"${fallback.replaceAll('"', "")}"`, variables, false)[0]?.words[0] ?? "";
  if (operator.endsWith("+")) return isSet ? other() : "";
  if (isSet) return value ?? "";
  if (operator.endsWith("=")) variables.set(name, other());
  return /[-=]$/.test(operator) ? other() : unknown(`$${name} is not set in the file. Add a line that sets it`);
}

/** The simple commands of a line, each with the operator before it, and without redirections. */
export type SplitLine = { after: string; words: string[] }[];

/** With `split`, a variable outside quotes may give several words, as it does everywhere but in an assignment. */
export function commandsOf(text: string, variables: Map<string, string>, split: boolean): SplitLine {
  const options = { escape: "\\", splitUnquoted: split };
  let entries: ParseEntry[];
  try {
    entries = splitWords(text, (name) => (name ? expand(name, variables) : "$"), options);
  } catch {
    // The library gives up on a line with a space inside an unquoted `${...}`.
    const reason = unknown("a value has a space inside ${...}. Put it in double quotes");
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
