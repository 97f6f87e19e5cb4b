// From a file's text to lines that the library can split into words.

/** The name of the variable that stands for each `$(...)`. */
export const SUBSTITUTION = "@output";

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
export function logicalLines(text: string): { line: number; text: string }[] {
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
export function prepared(text: string): string {
  const hideOutput = (part: string): string => (/^(\$\(|`)/.test(part) ? `\${${SUBSTITUTION}}` : part);
  const inDoubleQuotes = new RegExp(String.raw`\\.|${COMMAND_OUTPUT}`, "g");
  return text.replace(new RegExp(String.raw`${QUOTED}|${COMMAND_OUTPUT}|#|(?<!\S)\d(?=[<>])`, "g"), (part) => {
    if (part === "#") return "'#'";
    if (/^\d$/.test(part)) return "";
    return part.startsWith('"') ? part.replace(inDoubleQuotes, hideOutput) : hideOutput(part);
  });
}

export function flawOf(text: string): string | undefined {
  const bare = unquoted(text);
  if (/[\u2018-\u201f]/.test(bare)) return "has typographic quotes. Write straight ones";
  if (/['"`]|\$[({]/.test(bare)) return "has a quote or a bracket that is not closed. Close it on the same line";
  if (/<[\w -]+>/.test(bare)) return "has a placeholder in angle brackets. Write the value in its place";
  return undefined;
}
