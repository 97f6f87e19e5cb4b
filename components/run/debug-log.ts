import * as pulumi from "@pulumi/pulumi";

// These match the messages of the SDK's runtime/resource.js and runtime/invoke.js that hold a response or arguments.
const RESPONSE = /^(\w+(?: Invoke)? RPC finished: .*?), resp: .*/s;
const ARGUMENTS = /^, obj=/;

let isFiltered = false;

/**
 * The SDK logs the inputs and outputs of each resource and function, secrets included, and `pulumi up --json` and
 * `--debug` print them. This cuts the values from those messages for the whole process, and leaves other messages
 * alone.
 */
export function keepValuesOutOfDebugLog(): void {
  if (isFiltered) return;
  isFiltered = true;
  const { debug } = pulumi.log;
  const filtered: typeof debug = (message, ...rest) =>
    ARGUMENTS.test(message) ? Promise.resolve() : debug(String(message).replace(RESPONSE, "$1"), ...rest);
  // The SDK looks `debug` up at each call. `Reflect.set` does not throw if a later SDK makes it read-only.
  Reflect.set(pulumi.log, "debug", filtered);
}
