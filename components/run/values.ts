import * as pulumi from "@pulumi/pulumi";
import { isPlainObject } from "../input/json";
import type { WaitResult } from "./failure";
import { UNKNOWN } from "./unknown";

// The SDK exports all three, but leaves them out of its typings.
const { unknown: SDK_UNKNOWN } = pulumi as unknown as { unknown: object };
interface OutputInternals {
  promise(withUnknowns: true): Promise<unknown>;
  isKnown: Promise<boolean>;
}

async function resolveTree(value: unknown, resolveOutput: (output: OutputInternals) => unknown): Promise<unknown> {
  // Outputs are told apart first: awaiting one would lift `then` into another output.
  if (pulumi.Output.isInstance(value)) {
    return resolveTree(await resolveOutput(value as unknown as OutputInternals), resolveOutput);
  }
  if (value instanceof Promise) return resolveTree(await value, resolveOutput);
  if (value === SDK_UNKNOWN) return UNKNOWN;
  if (Array.isArray(value)) return Promise.all(value.map((item) => resolveTree(item, resolveOutput)));
  if (!isPlainObject(value)) return value;
  const entries = Object.entries(value).map(async ([key, child]) => [key, await resolveTree(child, resolveOutput)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** The plain value, with `UNKNOWN` for each part that a preview cannot know. It loses its secret marks. */
export function resolveInputs<T>(input: pulumi.Input<T>): Promise<T | typeof UNKNOWN> {
  return resolveTree(input, async (output) => {
    const value = await output.promise(true);
    return value === undefined && !(await output.isKnown) ? UNKNOWN : value;
  }) as Promise<T | typeof UNKNOWN>;
}

/** The value as the checks know it: promises are awaited, and outputs, which may wait for the checks, are `UNKNOWN`. */
export function resolveWithoutOutputs<T>(input: pulumi.Input<T>): Promise<T | typeof UNKNOWN> {
  return resolveTree(input, () => UNKNOWN) as Promise<T | typeof UNKNOWN>;
}

/** An output that a preview shows as unknown while there is no value, and not as removed. */
export function unknownInPreview<T>(value: Promise<T | undefined>): pulumi.Output<T | undefined> {
  const orUnknown = value.then((known) => known ?? (pulumi.runtime.isDryRun() ? SDK_UNKNOWN : undefined));
  return pulumi.output(orUnknown) as pulumi.Output<T | undefined>;
}

/** A part of what a wait has seen, for a resource that the same wait gates. */
export function fromWaitResult<T, V>(
  waitResult: Promise<WaitResult<T>>,
  read: (seen: T) => V | undefined,
): pulumi.Output<V> {
  return unknownInPreview(
    waitResult.then(({ seen }) => (seen === undefined ? undefined : read(seen))),
  ) as pulumi.Output<V>;
}

/** Resolves once the program has declared everything that it declares without waiting. */
export function afterDeclarations(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
