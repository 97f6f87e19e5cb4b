import * as pulumi from "@pulumi/pulumi";
import { isPlainObject, mapValues } from "../input/json";
import type { WaitResult } from "./failure";
import { UNKNOWN } from "./unknown";

// The SDK exports all three, but leaves them out of its typings.
const { unknown: SDK_UNKNOWN } = pulumi as unknown as { unknown: object };
interface OutputInternals {
  promise(withUnknowns: true): Promise<unknown>;
  isKnown: Promise<boolean>;
}

/** A copy of the value, or a promise of one. A manifest is mostly plain, and its plain parts get no promise. */
function resolveTree(value: unknown, resolveOutput: (output: OutputInternals) => unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const resolve = (child: unknown): unknown => resolveTree(child, resolveOutput);
  // Test for an output first: awaiting one would read its `then` property, which Pulumi lifts into another output.
  if (pulumi.Output.isInstance(value)) return resolve(resolveOutput(value as unknown as OutputInternals));
  if (value instanceof Promise) return value.then(resolve);
  if (value === SDK_UNKNOWN) return UNKNOWN;
  if (Array.isArray(value)) {
    const items = value.map(resolve);
    return items.some(isPromise) ? Promise.all(items) : items;
  }
  if (!isPlainObject(value)) return value;
  const copy = mapValues(value, resolve);
  const late = Object.keys(copy).filter((key) => isPromise(copy[key]));
  if (late.length === 0) return copy;
  return Promise.all(late.map((key) => copy[key])).then((children) => {
    late.forEach((key, index) => (copy[key] = children[index]));
    return copy;
  });
}

const isPromise = (value: unknown): boolean => value instanceof Promise;

/** Resolves inputs to a plain value, with `UNKNOWN` for each part that a preview cannot know. Secrets become plain. */
export async function resolveInputs<T>(input: pulumi.Input<T>): Promise<T | typeof UNKNOWN> {
  return resolveTree(input, async (output) => {
    const value = await output.promise(true);
    return value === undefined && !(await output.isKnown) ? UNKNOWN : value;
  }) as Promise<T | typeof UNKNOWN>;
}

/** Resolves inputs for a check. Promises are awaited, but outputs become `UNKNOWN`: they may wait for the checks. */
export async function resolveWithoutOutputs<T>(input: pulumi.Input<T>): Promise<T | typeof UNKNOWN> {
  return resolveTree(input, () => UNKNOWN) as Promise<T | typeof UNKNOWN>;
}

/** Makes an output of a promise. If it gives no value, a preview shows the output as unknown and not as removed. */
export function unknownInPreview<T>(value: Promise<T | undefined>): pulumi.Output<T | undefined> {
  const orUnknown = value.then((known) => known ?? (pulumi.runtime.isDryRun() ? SDK_UNKNOWN : undefined));
  return pulumi.output(orUnknown) as pulumi.Output<T | undefined>;
}

/**
 * An output that `read` takes from what a wait saw. It ignores a failed wait, so the resource that uses it must also
 * depend on that wait through `gate`.
 */
export function fromWaitResult<T, V>(
  waitResult: Promise<WaitResult<T>>,
  read: (seen: T) => V | undefined,
): pulumi.Output<V> {
  return unknownInPreview(
    waitResult.then(({ seen }) => (seen === undefined ? undefined : read(seen))),
  ) as pulumi.Output<V>;
}

/** Resolves on the next turn of the event loop, when the program has made all of its synchronous declarations. */
export function afterDeclarations(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
