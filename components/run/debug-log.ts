import * as pulumi from "@pulumi/pulumi";

// The SDK's runtime/resource.js and runtime/invoke.js end these messages with a whole response, or with all arguments.
const RESPONSE = /^(\w+(?: Invoke)? RPC finished: .*?), resp: .*/s;
const ARGUMENTS = /^, obj=/;

let isFiltered = false;

/**
 * The SDK logs what each resource and function is given and gives back, secrets included, and `pulumi up --json` and
 * `--debug` print that. This cuts the values from those messages for the whole process, and leaves all others alone.
 */
export function keepValuesOutOfDebugLog(): void {
  if (isFiltered) return;
  isFiltered = true;
  const { debug } = pulumi.log;
  const filtered: typeof debug = (message, ...rest) =>
    ARGUMENTS.test(message) ? Promise.resolve() : debug(String(message).replace(RESPONSE, "$1"), ...rest);
  // The SDK's own modules look the function up at each call. `set` does not throw where a later SDK forbids this.
  Reflect.set(pulumi.log, "debug", filtered);
}
