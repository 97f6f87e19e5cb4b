import { Output, output } from "./output";
import { ComponentResource, CustomResource, mergeOptions, ProviderResource, Resource } from "./resource";

class StringAsset {
  constructor(readonly text: string) {}
}

function ignore(): void {}

/** The state of the current run. The product also keeps what it knows of a run under this object. */
let run = { project: "", stack: "" };

export function startRun(project: string, stack: string): void {
  run = { project, stack };
}

const runtime = {
  isDryRun: () => false,
  allConfig: () => ({}),
  invoke: async () => ({}),
  registerResourceModule: ignore,
  registerResourcePackage: ignore,
};

/** The modules of the SDK, with the members that the product and the providers' classes use, by their import path. */
export const SDK_MODULES: Readonly<Record<string, object>> = {
  "@pulumi/pulumi": {
    ...{ Resource, CustomResource, ProviderResource, ComponentResource, mergeOptions, Output, runtime },
    RunError: Error,
    unknown: {},
    asset: { StringAsset },
    getProject: () => run.project,
    getStack: () => run.stack,
    output: (input: unknown) => output(input),
    all: (inputs: unknown) => output(inputs),
    secret: (input: unknown) => output(input, true),
    unsecret: (secret: Output) => new Output(secret.promise().then((value) => ({ value, isSecret: false }))),
    isSecret: async (one: Output) => (await Output.settled(one)).isSecret,
    jsonStringify: (input: unknown) => output(input).apply((value) => JSON.stringify(value)),
    interpolate: (literals: readonly string[], ...inputs: unknown[]) =>
      output(inputs).apply((values) => String.raw({ raw: literals }, ...(values as unknown[]))),
    log: {
      debug: async () => undefined,
      info: async (message: string) => console.error(`info: [runtime] ${message}`),
      warn: async (message: string) => console.error(`warning: [runtime] ${message}`),
      hasErrors: () => false,
    },
  },
  "@pulumi/pulumi/runtime": runtime,
  "@pulumi/pulumi/runtime/state": { getStore: () => run, getLocalStore: ignore },
};
