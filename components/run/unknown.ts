/**
 * Stands for a value that exists only once something is created or looked up. It is a string, so that it fits in a
 * manifest and `render` can print it. Only values.ts sees the SDK's own unknown value, and converts between the two.
 */
export const UNKNOWN = "<pending>";

/** Whether a value, or any part of it, is unknown. A text that was built from an unknown one is unknown too. */
export function holdsUnknown(value: unknown): boolean {
  if (typeof value === "string") return value.includes(UNKNOWN);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsUnknown);
}
