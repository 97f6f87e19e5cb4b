// Turns a file's text into lines that shell-quote can split into words.

/** The name of the variable that stands for each `$(...)`. */
export const SUBSTITUTION = "@output";

interface Line {
  readonly line: number;
  readonly text: string;
}

const CODE_FENCE = /^\s*(```|~~~)+[\w -]*$/;
const COMMAND_OUTPUT = String.raw`\$\((?:[^()]|\([^()]*\))*\)|` + "`[^`]+`";
/** A `${...}` that may hold others, two deep. */
const BRACED = String.raw`\$\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|\$\{[^}]*\}`;
/** The parts of a line in which spaces and operators do not end a word. */
export const QUOTED = String.raw`\\.|'[^']*'|"(?:\\.|${COMMAND_OUTPUT}|[^"\\$\x60]|\$(?!\())*"|${BRACED}`;

function unquoted(text: string): string {
  return text.replace(new RegExp(`${QUOTED}|${COMMAND_OUTPUT}`, "g"), "");
}

function withoutComment(text: string): string {
  const pattern = new RegExp(String.raw`\\\s+#.*|${QUOTED}|${COMMAND_OUTPUT}|(?<!\S)#.*`, "g");
  return text.replace(pattern, (part) => (/^`?#/.test(part) ? "" : /^\\\s+#/.test(part) ? "\\" : part));
}

/** Joins continued lines, and leaves out comments, code fences and here-documents. */
export function logicalLines(text: string): Line[] {
  const lines: Line[] = [];
  let continued = false;
  let endOfDocument = -1;
  const all = text.split(/\r\n?|\n/).map((line) => (CODE_FENCE.test(line) ? "" : line));
  // An array or a here-document counts only if a later line closes it, or it would swallow the rest of the file.
  const findAfter = (start: number, closes: (line: string) => boolean): number =>
    all.findIndex((line, index) => index > start && closes(line.trim()));
  for (const [index, written] of all.entries()) {
    if (index <= endOfDocument || (!continued && written.trim() === "")) continue;
    const open: Line | undefined = continued ? lines.pop() : undefined;
    const joined: string = withoutComment(
      (open?.text ?? "") + (open ? written.replace(/^> +(?=--)/, " ") : written),
    ).trimEnd();
    const escaped = /(?<!\\)(\\\\)*\\$/.test(joined);
    const inArray: boolean =
      /\w\+?=\([^)]*$/.test(unquoted(joined)) && findAfter(index, (line) => line.includes(")")) >= 0;
    continued = escaped || inArray;
    lines.push({ line: open?.line ?? index + 1, text: escaped ? joined.slice(0, -1) : `${joined} ` });
    const delimiter = !continued && /(?<!<)<<-?\s*['"\\]?([A-Za-z_]\w*)/.exec(joined)?.[1];
    if (delimiter) endOfDocument = findAfter(index, (line) => line === delimiter);
  }
  return lines;
}

/** Rewrites what shell-quote misreads: it takes any `#` for a comment, knows no `$(...)`, and keeps the 2 of `2>`. */
export function prepared(text: string): string {
  const hideOutput = (part: string): string => (/^(\$\(|`)/.test(part) ? `\${${SUBSTITUTION}}` : part);
  const inDoubleQuotes = new RegExp(String.raw`\\.|${COMMAND_OUTPUT}`, "g");
  return text.replace(new RegExp(String.raw`${QUOTED}|${COMMAND_OUTPUT}|#|(?<!\S)\d(?=[<>])`, "g"), (part) => {
    if (part === "#") return "'#'";
    if (/^\d$/.test(part)) return "";
    return /^("|\$\{)/.test(part) ? part.replace(inDoubleQuotes, hideOutput) : hideOutput(part);
  });
}

export function flawOf(text: string): string | undefined {
  const bare = unquoted(text);
  if (/[\u2018-\u201f]/.test(bare)) return "has typographic quotes. Write straight ones";
  if (/['"`]|\$[({]/.test(bare)) return "has a quote or a bracket that is not closed. Close it on the same line";
  if (/<[\w -]+>/.test(bare)) return "has a placeholder in angle brackets. Write the value in its place";
  return undefined;
}
