export type StepAction = "apply" | "remove";

/**
 * Work that no provider does. It runs in a process of its own, without Pulumi. What it throws is
 * shown to the user, so it must hold no secret. For `remove`, "already gone" is a success.
 */
export type Step<Args> = { readonly [A in StepAction]?: (args: Args) => Promise<unknown> };

/** A step with the name that the state records for it. Only the process that runs the step loads its code. */
export interface NamedStep<Args> {
  readonly name: string;
  readonly load: () => Step<Args>;
}

export type StepList = Readonly<Record<string, NamedStep<never>>>;

type ArgsOf<Load> = Load extends () => Step<infer Args> ? Args : never;

/**
 * Gives steps their names. A later release runs the steps that an earlier one stored in the state, so the names and the
 * steps' arguments must never change.
 */
export function stepList<Loaders extends Record<string, () => Step<never>>>(
  loaders: Loaders,
): { readonly [Name in keyof Loaders]: NamedStep<ArgsOf<Loaders[Name]>> } {
  return Object.fromEntries(Object.entries(loaders).map(([name, load]) => [name, { name, load }])) as never;
}
