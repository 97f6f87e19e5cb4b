import type { Report } from "./report";

function paragraphs(...blocks: readonly (readonly string[])[]): string {
  const present = blocks.filter(({ length }) => length > 0);
  return `${present.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

export function asText({ headline, table, sections, notes }: Report): string {
  const widths = (table[0] ?? []).map((_, column) =>
    table.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const padded = table.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  return paragraphs(
    padded.map((row) => row.join("  ").trimEnd()),
    ...sections.map(({ title, findings }) => [
      `${title}:`,
      ...findings.map(({ level, subject, message }) => `  ${level.padEnd(7)}  ${subject}: ${message}`),
    ]),
    [headline, ...notes.map((note) => `note: ${note}`)],
  );
}

function escaped(text: string): string {
  return text.replace(/[\\`*_[\]<>|&~#@!$:]/g, "\\$&");
}

/** In a code span, GitHub makes no link, mention or markup of a controller's text. Its fence must be the longest run. */
function codeSpan(text: string): string {
  const fence = "`".repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : fence + text + fence;
}

/** The findings come before the table, so that they survive if a long report is cut to fit a comment. */
export function asMarkdown({ headline, table, sections, notes }: Report): string {
  const [headings, ...rows] = table.map((row) => row.map(escaped));
  return paragraphs(
    [`**${headline}**`],
    ...sections.map(({ title, findings }) => [
      `#### ${escaped(title)}`,
      "",
      ...findings.map(({ level, subject, message }) => `- ${level}: ${codeSpan(`${subject}: ${message}`)}`),
    ]),
    headings ? [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`) : [],
    notes.map((note) => `- note: ${codeSpan(note)}`),
  );
}
