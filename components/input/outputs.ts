import { isPlainObject } from "./json";

// Pulumi's own test, repeated so that checking a stack file does not load Pulumi.
export function isOutput(value: unknown): boolean {
  return (value as { __pulumiOutput?: unknown } | null)?.__pulumiOutput === true;
}

/** Whether a program has given an output or a promise, whose value is not known while it declares its resources. */
export function isLate(value: unknown): boolean {
  return value instanceof Promise || isOutput(value);
}

/** Whether data has a part that a program gives as an output or a promise, and that is therefore not known yet. */
export function holdsOutput(value: unknown): boolean {
  if (Array.isArray(value) || isPlainObject(value)) return Object.values(value).some(holdsOutput);
  return isLate(value);
}

export const NOT_AN_OUTPUT =
  "is an output or a promise, but it decides what is declared, so it must be a plain value. Give one, or declare this " +
  "component inside that output's `apply`. docs/library.md lists the arguments that take outputs.";
