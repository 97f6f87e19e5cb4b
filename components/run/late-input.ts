import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { isLate } from "../input/outputs";
import { parseSettings } from "./component";
import { failure } from "./failure";
import { appliesChanges } from "./operation";
import type { Scope } from "./scope";
import { UNKNOWN } from "./unknown";
import { resolveInputs } from "./values";

// Some arguments accept another resource's output. The checks cannot await it, since resources wait for the checks.

/** `Args`, where the arguments named in `Keys` also accept outputs. */
export type WithInputs<Args, Keys extends keyof Args> = Omit<Args, Keys> & {
  readonly [Key in keyof Pick<Args, Keys>]: pulumi.Input<NonNullable<Args[Key]>>;
};

/** The value for a schema to parse. An output is replaced by `standIn`, and `parseInput` parses it later. */
export function plainOr<T, StandIn>(input: pulumi.Input<T>, standIn: StandIn): T | StandIn {
  return isLate(input) ? standIn : (input as T);
}

/** Parses a plain value now, and an output once its value is known. */
export function parseInput(
  scope: Scope,
  field: z.ZodType<string>,
  input: pulumi.Input<string>,
  key: string,
): string | pulumi.Output<string> {
  if (!isLate(input)) return parseSettings(field, input, key);
  void scope.check(key, "its value", async (report) =>
    report.note(key, "is an output, so its checks are skipped until its value is known, which may be in `pulumi up`."),
  );
  return pulumi.output(input).apply((value) => parseSettings(field, value, key));
}

/**
 * Calls `declare` with the value: at once for a plain value, and for an output once it is known. In that case the
 * checks that `declare` adds form a round of their own. A preview that cannot know the value declares nothing.
 */
export async function whenKnown<T>(
  input: pulumi.Input<string>,
  declare: (value: string) => T,
): Promise<Awaited<T> | []> {
  const value = typeof input === "string" ? input : await resolveInputs(input);
  if (value !== UNKNOWN) return await declare(value);
  // Declaring nothing in an update would make Pulumi delete what an earlier run made.
  if (appliesChanges())
    throw failure("An argument is the output of a resource that this run left out. Target that too.");
  return [];
}

/** The same value, which now also depends on the resource that gave `source`, so that it is deleted before that. */
export function dependingOn<T>(value: pulumi.Input<T>, source: pulumi.Input<string>): pulumi.Input<T> {
  return isLate(source) ? (pulumi.all([source, value]).apply(([, same]) => same) as pulumi.Output<T>) : value;
}
