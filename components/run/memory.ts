import { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import { UNKNOWN } from "./unknown";
import { resolveInputs } from "./values";

/**
 * Keeps a value in the state, encrypted, where no refresh drops it. `store` overwrites the stored value. Without it the
 * stored value stays, and a state that has none yet gets `unlessStored`. The result is the value that the state then
 * holds. In a preview it may be `undefined` if the value has not been written yet.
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
