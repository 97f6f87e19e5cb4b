import * as pulumi from "@pulumi/pulumi";
import type { z } from "zod";
import { isLate } from "../input/outputs";
import { parseSettings } from "./component";
import { failure } from "./failure";
import type { Scope } from "./scope";
import { UNKNOWN } from "./unknown";
import { resolveInputs } from "./values";

// Some arguments take the output of another resource. The checks cannot wait for one, since resources wait for them.

/** Arguments of which these may also be outputs. */
export type WithInputs<Args, Keys extends keyof Args> = Omit<Args, Keys> & {
  readonly [Key in keyof Pick<Args, Keys>]: pulumi.Input<NonNullable<Args[Key]>>;
};

/** The value for a schema to see: `standIn` for an output, which `parseInput` checks later. */
export function plainOr<T, StandIn>(input: pulumi.Input<T>, standIn: StandIn): T | StandIn {
  return isLate(input) ? standIn : (input as T);
}

/** Checks a plain value now, and an output once its value is known. */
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
 * Declares something from a value: at once from a plain one, and from an output once it is known. The checks that
 * `declare` adds then form a round of their own. A preview that cannot know the value declares nothing.
 */
export async function whenKnown<T>(
  input: pulumi.Input<string>,
  declare: (value: string) => T,
): Promise<Awaited<T> | []> {
  const value = typeof input === "string" ? input : await resolveInputs(input);
  if (value !== UNKNOWN) return await declare(value);
  // To declare nothing in an update would delete what an earlier run made.
  if (!pulumi.runtime.isDryRun())
    throw failure("An argument is the output of a resource that this run left out. Target that too.");
  return [];
}
