import { parse as splitWords, type ParseEntry } from "shell-quote";

/** One simple command of a file, with its variables filled in. */
export interface ScriptCommand {
  readonly line: number;
  readonly words: string[];
  readonly variables: ReadonlyMap<string, string>;
  /** It stands in a loop or a branch, so a shell might run it never or often. */
  readonly conditional: boolean;
  /** Why its line cannot be read as it is written. */
  readonly flaw?: string;
}

/** Encloses, inside a word, the reason why a part of it is not known. */
const UNKNOWN = "\0";
const SUBSTITUTION = "@output";
/** Stands before each element in the value of an array. */
const ELEMENT = "\x1f";

const unknown = (reason: string): string => UNKNOWN + encodeURIComponent(reason).replaceAll("*", "%2A") + UNKNOWN;

/** Why the value of a word is not known, for each such part of it. */
export function unknownsIn(word: string): string[] {
  return word.split(UNKNOWN).flatMap((part, index) => (index % 2 === 1 ? [decodeURIComponent(part)] : []));
}

const ASSIGNMENT = /^([A-Za-z_]\w*)(\+?)=(.*)$/s;
const DECLARES = ["export", "declare", "readonly", "local", "typeset"];
const OPENS = ["if", "for", "while", "until", "case"];
const CLOSES = ["fi", "done", "esac"];
const LEADS = ["$", "%", "•", "then", "else", "elif", "do", "if", "while", "until", "!", "{"];

const COMMAND_OUTPUT = String.raw`\$\((?:[^()]|\([^()]*\))*\)|` + "`[^`]+`";
const QUOTED = String.raw`\\.|'[^']*'|"(?:\\.|${COMMAND_OUTPUT}|[^"\\$]|\$(?!\())*"|\$\{[^}]*\}`;

function unquoted(text: string): string {
  return text.replace(new RegExp(`${QUOTED}|${COMMAND_OUTPUT}`, "g"), "");
}

function withoutComment(text: string): string {
  const pattern = new RegExp(String.raw`\\\s+#.*|${QUOTED}|${COMMAND_OUTPUT}|(?<!\S)#.*`, "g");
  return text.replace(pattern, (part) => (/^`?#/.test(part) ? "" : /^\\\s+#/.test(part) ? "\\" : part));
}

/** Joins continued lines, and leaves out comments and here-documents. */
function logicalLines(text: string): { line: number; text: string }[] {
  const lines: { line: number; text: string }[] = [];
  let continued = false;
  let endOfDocument: string | undefined;
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    if (endOfDocument !== undefined) {
      if (written.trim() === endOfDocument) endOfDocument = undefined;
      continue;
    }
    const open = continued ? lines.pop() : undefined;
    const joined = withoutComment((open?.text ?? "") + (open ? written.replace(/^> +(?=--)/, " ") : written)).trimEnd();
    const escaped = /(?<!\\)(\\\\)*\\$/.test(joined);
    const inArray = /\w\+?=\([^)]*$/.test(unquoted(joined));
    continued = escaped || inArray;
    lines.push({ line: open?.line ?? index + 1, text: escaped ? joined.slice(0, -1) : `${joined} ` });
    if (!continued) endOfDocument = /(?<!<)<<-?\s*['"\\]?([A-Za-z_]\w*)/.exec(joined)?.[1];
  }
  return lines;
}

/** The library takes any `#` for a comment and knows no `$(...)`, and `2>` would leave a word behind. */
function prepared(text: string): string {
  const hideOutput = (part: string): string => (/^(\$\(|`)/.test(part) ? `\${${SUBSTITUTION}}` : part);
  const inDoubleQuotes = new RegExp(String.raw`\\.|${COMMAND_OUTPUT}`, "g");
  return text.replace(new RegExp(String.raw`${QUOTED}|${COMMAND_OUTPUT}|#|(?<!\S)\d(?=[<>])`, "g"), (part) => {
    if (part === "#") return "'#'";
    if (/^\d$/.test(part)) return "";
    return part.startsWith('"') ? part.replace(inDoubleQuotes, hideOutput) : hideOutput(part);
  });
}

function flawOf(text: string): string | undefined {
  const bare = unquoted(text);
  if (/[\u2018-\u201f]/.test(bare)) return "has typographic quotes. Write straight ones";
  if (/['"`]|\$[({]/.test(bare)) return "has a quote or a bracket that is not closed. Close it on the same line";
  if (/<[\w -]+>/.test(bare)) return "has a placeholder in angle brackets. Write the value in its place";
  return undefined;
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
function commandsOf(
  text: string,
  variables: Map<string, string>,
  split: boolean,
): { after: string; words: string[] }[] {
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

function withoutLeads(words: readonly string[]): string[] {
  const start = words.findIndex((word) => !LEADS.includes(word));
  return start < 0 ? [] : words.slice(start);
}

/** Finds the commands in a shell script or in notes. It follows variables and nothing else, and reads no environment. */
export function readScript(text: string): ScriptCommand[] {
  const variables = new Map([
    ["HOME", "~"],
    ["PWD", "."],
  ]);
  const found: ScriptCommand[] = [];
  let depth = 0;
  for (const { line, text: written } of logicalLines(text)) {
    const source = prepared(written);
    const flaw = flawOf(written);
    const outline = commandsOf(source, new Map(), false);
    const opensArray = (index: number): boolean =>
      outline[index + 1]?.after === "(" && Boolean(outline[index]?.words.at(-1)?.endsWith("="));
    let tested = false;
    for (const [
      index,
      {
        after,
        words: [first = ""],
      },
    ] of outline.entries()) {
      // Split anew for each command, since the one before may have set a variable.
      const wordsOf = (split: boolean): string[] =>
        withoutLeads(commandsOf(source, variables, split)[index]?.words ?? []);
      if (OPENS.includes(first)) depth++;
      if (CLOSES.includes(first)) depth = Math.max(0, depth - 1);
      const conditional = depth > 0 || after === "||" || tested;
      tested ||= ["[", "[[", "test"].includes(first) && outline[index + 1]?.after === "&&";

      const words = wordsOf(false);
      const [verb = "", ...operands] = words;
      const assign = (into: Map<string, string>, word: string, doubt?: string): void => {
        const [, name, appends, value = ""] = ASSIGNMENT.exec(word) ?? [];
        const whole = (name && appends ? (into.get(name) ?? "") : "") + value;
        if (name) into.set(name, doubt ? unknown(`$${name} is set at line ${line}, which ${doubt}`) : whole);
      };
      const needsShell = "needs a shell. Set it once, to a plain value";
      if (verb === "unset") operands.forEach((name) => variables.delete(name));
      else if (verb === "for") assign(variables, `${operands[0]}=`, needsShell);
      else if (verb === "read") operands.forEach((name) => assign(variables, `${name}=`, needsShell));
      else if (DECLARES.includes(verb) || words.every((word) => ASSIGNMENT.test(word))) {
        const elements = opensArray(index) ? commandsOf(source, variables, true)[index + 1]?.words : undefined;
        if (elements) words.push(`${words.pop()}${ELEMENT}${elements.join(ELEMENT)}`);
        for (const word of words) assign(variables, word, flaw ?? (conditional ? needsShell : undefined));
      } else if (!CLOSES.includes(verb) && !opensArray(index - 1)) {
        const own = new Map(variables);
        const start = words.findIndex((word) => word !== "env" && !ASSIGNMENT.test(word));
        words.slice(0, start).forEach((word) => assign(own, word));
        found.push({ line, words: wordsOf(true).slice(start), variables: own, conditional, flaw });
      }
    }
  }
  return found;
}
