import * as pulumi from "@pulumi/pulumi";

// The SDK has these, but leaves them out of its typings.
interface RuntimeState {
  getStore(): { readonly terminated?: boolean };
  getLocalStore(): unknown;
}
const state = require("@pulumi/pulumi/runtime/state") as RuntimeState;

/** Whether this is an inline Automation API program. Runs then share a process, so its exit is not this run's end. */
export function isInline(): boolean {
  return state.getLocalStore() !== undefined;
}

/** Whether the program has failed so far, in which case the engine deletes nothing. */
export function hasFailed(): boolean {
  return Boolean(process.exitCode || pulumi.log.hasErrors() || state.getStore().terminated);
}

/** Caches a value for one run. A module-level variable would leak into the next run of an inline program. */
export function perRun<T>(create: () => T): () => T {
  const values = new WeakMap<object, T>();
  return () => {
    const run = state.getStore();
    const value = values.get(run) ?? create();
    values.set(run, value);
    return value;
  };
}
