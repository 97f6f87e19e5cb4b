/** An error in input that the user can correct. The message says how, and never holds a secret. */
export class Invalid extends Error {
  constructor(
    message: string | undefined,
    /** The key to correct. Code that reads several keys sets it, since its caller cannot tell which one is wrong. */
    readonly key?: string,
  ) {
    super(message);
  }
}

/** One thing that is wrong, with the key at which to correct it. */
export interface Problem {
  readonly key: string;
  readonly message: string;
}

export function listProblems(heading: string, problems: readonly Problem[]): string {
  const lines = new Set(problems.map(({ key, message }) => `  - ${key ? `${key}: ` : ""}${message}`));
  return [`${heading} ${lines.size === 1 ? "1 problem" : `${lines.size} problems`}:`, ...lines].join("\n");
}

const LONGEST_SHOWN = 100;

/** Formats a value for a message. Maps, lists and long texts are only described: they may be misplaced secrets. */
export function show(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) return "a map";
  if (typeof value === "string" && (value.length > LONGEST_SHOWN || /[\n{]|:\/\/[^/]*@/.test(value))) {
    return "the given text";
  }
  return JSON.stringify(value);
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? `${error.message} (${messageOf(error.cause)})` : error.message;
}
