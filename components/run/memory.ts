import { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import { PENDING } from "./pending";
import type { Scope } from "./scope";
import { laterOutput, settled } from "./values";

/**
 * The first value that a stack ever gave under this name. The program cannot read its state, but a command that
 * does nothing and ignores changes echoes it. It does not wait for the checks, so that a check can compare with it.
 */
export function firstValue(
  name: string,
  scope: Scope,
  value: Promise<string | undefined>,
  parent?: pulumi.Resource,
  aliases?: pulumi.ResourceOptions["aliases"],
): pulumi.Output<string> {
  const checked = scope.checked();
  // With no value, either the checks are about to fail, or a preview cannot know it yet.
  // Their failure goes through `dependsOn`, since the SDK puts a prefix on an error that comes through an input.
  const dependsOn = value.then((known) => (known === undefined ? checked : undefined)).then(() => []);
  const VALUE = laterOutput(value) as pulumi.Output<string>;
  const memory = new Command(
    name,
    { environment: { VALUE } },
    { parent, aliases, dependsOn, ignoreChanges: ["environment"] },
  );
  return memory.environment.apply((environment) => environment?.VALUE ?? "");
}

/**
 * Keeps a value in the state, encrypted. No refresh drops it. With `store` it takes the place of what was there.
 * Otherwise what was there stays, and a state that has nothing yet gets `unlessStored`. Gives what the state then has,
 * which in a preview may be nothing for a value that is yet to be written.
 */
export function secretMemory<T>(
  name: string,
  { store, unlessStored }: { store?: T; unlessStored?: T },
  opts: pulumi.CustomResourceOptions,
): { memory: pulumi.Resource; value: Promise<T | undefined> } {
  const memory = new Command(
    name,
    { environment: pulumi.secret({ VALUE: JSON.stringify(store ?? unlessStored ?? null) }) },
    { ...opts, ignoreChanges: store === undefined ? ["environment"] : [], additionalSecretOutputs: ["environment"] },
  );
  const value = settled(memory.environment).then((environment) => {
    const text = environment === PENDING ? undefined : environment?.VALUE;
    return text && text !== PENDING ? ((JSON.parse(text) as T | null) ?? undefined) : undefined;
  });
  return { memory, value };
}

export const FORGET_HINT = "If this stack has made nothing yet, `pulumi destroy` makes it forget.";
