// Turns Pulumi's log into a pull request's comment and the job's summary.
// Its arguments are the heading, the log's file, and the files for those two.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { type Line, notableLines } from "./read-log";

// GitHub takes 65,536 characters in a comment, and 1 MiB in a step's summary. The rest is room for the markup and notes.
const COMMENT_BYTES = 64_000;
const SUMMARY_BYTES = 1_040_000;
const TAIL_BYTES = 40_000;

const asHtml = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const sizeOf = (text: string): number => Buffer.byteLength(asHtml(text)) + 1;

interface Selection {
  readonly shown: Line[];
  readonly left: Line[];
  readonly freeBytes: number;
}

/** The lines that fit. A line gets no room while a weightier one is left out. */
function select(lines: Line[], bytes: number): Selection {
  const chosen = new Set<Line>();
  let freeBytes = bytes;
  for (const weight of ["frame", "vital", "change", "remark"]) {
    const candidates = lines.filter((line) => line.weight === weight);
    for (const line of candidates) {
      if (sizeOf(line.text) > freeBytes) continue;
      chosen.add(line);
      freeBytes -= sizeOf(line.text);
    }
    if (candidates.some((line) => !chosen.has(line))) break;
  }
  return {
    shown: lines.filter((line) => chosen.has(line)),
    left: lines.filter((line) => !chosen.has(line)),
    freeBytes,
  };
}

function tailOf(log: string, bytes: number): string[] {
  const lines = log.trimEnd().split("\n");
  let free = bytes;
  return lines.slice(lines.findLastIndex((line) => (free -= sizeOf(line)) < 0) + 1);
}

/** `elsewhere` names the place that has the lines which are left out. */
function render(heading: string, log: string, { shown, left, freeBytes }: Selection, elsewhere: string): string {
  const block = (lines: string[]): string => `<pre>\n${asHtml(lines.join("\n"))}\n</pre>`;
  const more = (count: number): string => `${count} more ${count === 1 ? "line" : "lines"}`;
  const vital = left.filter(({ weight }) => weight === "vital").length;
  const tail = tailOf(log, Math.min(freeBytes, TAIL_BYTES));
  const parts = [
    heading,
    shown.length > 0 && block(shown.map(({ text }) => text)),
    vital > 0 && `**${more(vital)} of deletions and errors did not fit. Read them all in ${elsewhere}.**`,
    left.length > vital && `${more(left.length - vital)} of changes and warnings did not fit. See ${elsewhere}.`,
    tail.length > 0 && `<details><summary>The end of the log</summary>\n\n${block(tail)}\n</details>`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

export function report(heading: string, log: string): { comment: string; summary: string } {
  const lines = notableLines(log);
  const inSummary = select(lines, SUMMARY_BYTES);
  const whole = inSummary.left.length === 0 ? "the job's summary" : "the job's log";
  return {
    comment: render(heading, log, select(lines, COMMENT_BYTES), whole),
    summary: render(heading, log, inSummary, "the job's log"),
  };
}

if (require.main === module) {
  const [heading = "", logFile = "", commentFile = "", summaryFile = ""] = process.argv.slice(2);
  const { comment, summary } = report(heading, readFileSync(logFile, "utf8"));
  writeFileSync(commentFile, comment);
  appendFileSync(summaryFile, summary);
}
