/**
 * A `fault` makes a cluster unhealthy. A `warning` needs attention, though the cluster works. An `info` is normal for
 * now, or explains another finding.
 */
export type Level = "fault" | "warning" | "info";

/** One line of a diagnosis. */
export interface Finding {
  readonly level: Level;
  /** What it is about, such as `pod etcd-0`. */
  readonly subject: string;
  readonly message: string;
}

const LONGEST_MESSAGE = 700;

/** Controllers quote the URLs and headers of failed requests, and those may hold a login or a token. */
function withoutCredentials(text: string): string {
  return text
    .replace(/-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*-----|$)/g, "[secret]")
    .replace(/(?<=:\/\/)\S*@(?!sha256:)/g, "[secret]@")
    .replace(/(:\/\/[^\s?"]*\?)[^\s"]+/g, "$1[secret]")
    .replace(/(byapikey\/|bytoken\/)[^\s/"]+/g, "$1[secret]")
    .replace(/((?:password|secret|token|api_?key)(?:=|\\?": ?\\?"))[^\s&"]+/gi, "$1[secret]")
    .replace(/\b(Bearer|Basic) [\w+/.~=-]{16,}/g, "$1 [secret]")
    .replace(/\beyJ[\w-]+\.[\w-]+\.[\w-]*/g, "[secret]");
}

/**
 * Makes a controller's text safe to print: one line of limited length, with no credential, and with no character that
 * could steer a terminal. Part of that text comes from inside a hosted cluster, whose users are not trusted.
 */
export function printable(text: string): string {
  const line = text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/\p{Cf}/gu, "")
    .trim();
  // Cutting at a space first bounds the work, and never leaves half of a credential that would no longer be recognized.
  const head = line.length > 4 * LONGEST_MESSAGE ? line.slice(0, line.lastIndexOf(" ", 4 * LONGEST_MESSAGE) + 1) : line;
  const safe = withoutCredentials(head);
  return safe.length > LONGEST_MESSAGE || head !== line ? `${safe.slice(0, LONGEST_MESSAGE)}...` : safe;
}

export function finding(level: Level, subject: string, message: string): Finding {
  return { level, subject: printable(subject), message: printable(message) };
}

export function firstFault(findings: readonly Finding[]): string | undefined {
  return findings.find(({ level }) => level === "fault")?.message;
}

/** Keeps the first findings of a long list, and counts the rest. */
export function atMost(count: number, subject: string, findings: readonly Finding[]): Finding[] {
  const rest = findings.length - count;
  return [...findings.slice(0, count), ...(rest > 0 ? [finding("info", subject, `${rest} more are not shown`)] : [])];
}
