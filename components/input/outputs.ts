import { isPlainObject } from "./json";

// A copy of Pulumi's `Output.isInstance`, so that validating a stack file does not load Pulumi.
export function isOutput(value: unknown): boolean {
  return (value as { __pulumiOutput?: unknown } | null)?.__pulumiOutput === true;
}

/** Whether a value is an output or a promise, and so is not known while the program declares its resources. */
export function isLate(value: unknown): boolean {
  return value instanceof Promise || isOutput(value);
}

/** Whether a value is, or contains at any depth, an output or a promise. */
export function holdsOutput(value: unknown): boolean {
  if (Array.isArray(value) || isPlainObject(value)) return Object.values(value).some(holdsOutput);
  return isLate(value);
}

export const NOT_AN_OUTPUT =
  "is an output or a promise, but it decides what is declared, so it must be a plain value. Give one, or declare this " +
  "component inside that output's `apply`. docs/library.md lists the arguments that take outputs.";
