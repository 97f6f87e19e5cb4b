// Finds, in Pulumi's log, the lines that a reviewer needs.

/** A `vital` line tells of a deletion, a refusal or an error. A `frame` line is one of the summary's totals. */
export type Weight = "frame" | "vital" | "change" | "remark";

export interface Line {
  readonly text: string;
  readonly weight: Weight;
}

const SUMMARY_START = /^\s*(info: )?Summary: /;
const SUMMARY_END = /^\s*End of summary\.$/;
const REMARK = /^\s*(warning: |(info: )?clusters\.)/;
const ERROR = /^\s*error: /;

/** How `--diff` starts a resource, such as `- kubernetes:core/v1:Secret: (delete)`. Its URN follows. */
const RESOURCE = /^[\s+~=<>-]*(\S+:\S+): \(([a-z-]+)\)/;

const indentOf = (line: string): number => line.search(/\S/);

/** The program's last summary. An `up` may print one for its preview and another for the update. */
function summaryOf(log: string[]): Line[] {
  const lastEnd = log.findLastIndex((line) => SUMMARY_END.test(line));
  const start = log.findLastIndex((line, index) => index < lastEnd && SUMMARY_START.test(line));
  if (start < 0) return [];
  const end = log.findIndex((line, index) => index > start && SUMMARY_END.test(line));
  const [first = "", ...body] = log.slice(start, end).map((line) => line.trim());
  // A line with no sign continues the line above it.
  let weight: Weight = "vital";
  const entries = body.filter(Boolean).map((text): Line => {
    if (text.startsWith("! ")) weight = "vital";
    else if (text.startsWith("* ")) weight = "change";
    else if (text.startsWith("= ")) weight = "frame";
    return { text: `  ${text}`, weight };
  });
  return [
    { text: first.replace(/^info: /, ""), weight: "frame" },
    ...entries,
    { text: "End of summary.", weight: "frame" },
  ];
}

function withoutSummaries(log: string[]): string[] {
  const others: string[] = [];
  let start = -1;
  for (const line of log) {
    if (SUMMARY_START.test(line)) start = others.length;
    others.push(line);
    if (start < 0 || !SUMMARY_END.test(line)) continue;
    others.splice(start, Infinity, "");
    start = -1;
  }
  return others;
}

/** Each error, with the lines that continue it, such as the list of problems that the checks found. */
function errorsOf(log: string[]): string[] {
  const startsAnother = [REMARK, RESOURCE, /^\s*(info: |(Resources|Outputs|Diagnostics|Duration):)/];
  const errors: string[][] = [];
  let indent = Infinity;
  for (const line of log) {
    if (ERROR.test(line)) {
      indent = indentOf(line);
      errors.push([line.trim()]);
    } else if (indentOf(line) >= indent && !startsAnother.some((pattern) => pattern.test(line))) {
      errors.at(-1)?.push(line.slice(indent));
    } else indent = Infinity;
  }
  return [...new Set(errors.map((lines) => lines.join("\n")))].flatMap((error) => error.split("\n"));
}

/** The resources that Pulumi itself would delete or replace. */
function deletedResourcesOf(log: string[]): string[] {
  return log.flatMap((line, index) => {
    const [, type, operation] = RESOURCE.exec(line) ?? [];
    if (operation !== "delete" && operation !== "replace") return [];
    const urn = log.slice(index + 1, index + 3).find((next) => next.includes("[urn="));
    return [`${operation}: ${type} ${urn?.split("::").at(-1)?.replace(/]$/, "") ?? ""}`];
  });
}

/** The summary first, then deletions and errors, and then warnings and what happens to each pool. */
export function notableLines(text: string): Line[] {
  const log = text.split("\n").map((line) => line.trimEnd());
  const others = withoutSummaries(log);
  const distinct = (lines: string[]): string[] => [...new Set(lines.map((line) => line.trim()))];
  const errors = errorsOf(others);
  const inErrors = new Set(distinct(errors));
  const isDeletion = (line: string): boolean => line.includes("WILL BE DELETED");
  const deletions = distinct(others.filter(isDeletion)).filter((line) => !inErrors.has(line));
  const remarks = distinct(others.filter((line) => REMARK.test(line) && !isDeletion(line)));
  const weighing = (weight: Weight, lines: string[]): Line[] => lines.map((line) => ({ text: line, weight }));
  return [
    ...summaryOf(log),
    ...weighing("vital", [...deletions, ...errors, ...new Set(deletedResourcesOf(others))]),
    ...weighing("remark", remarks),
  ];
}
