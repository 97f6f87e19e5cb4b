import { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import { UNKNOWN } from "./unknown";
import { resolveInputs } from "./values";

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
  const value = resolveInputs(memory.environment).then((environment) => {
    const text = environment === UNKNOWN ? undefined : environment?.VALUE;
    return text && text !== UNKNOWN ? ((JSON.parse(text) as T | null) ?? undefined) : undefined;
  });
  return { memory, value };
}
