import * as pulumi from "@pulumi/pulumi";

// The SDK has these, but leaves them out of its typings.
interface RuntimeState {
  getStore(): { readonly terminated?: boolean };
  getLocalStore(): unknown;
}
const state = require("@pulumi/pulumi/runtime/state") as RuntimeState;

/** An inline program of the Automation API shares its process with other runs, so that process's end says nothing. */
export function isInline(): boolean {
  return state.getLocalStore() !== undefined;
}

/** Whether the program has failed so far, in which case the engine deletes nothing. */
export function hasFailed(): boolean {
  return Boolean(process.exitCode || pulumi.log.hasErrors() || state.getStore().terminated);
}

/** In place of a module's variable, which an inline program would still see in its next run. */
export function perRun<T>(create: () => T): () => T {
  const values = new WeakMap<object, T>();
  return () => {
    const run = state.getStore();
    const value = values.get(run) ?? create();
    values.set(run, value);
    return value;
  };
}
