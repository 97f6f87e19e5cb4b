import { randomUUID } from "node:crypto";
import { Command } from "@pulumi/command/local/command";
import * as pulumi from "@pulumi/pulumi";
import { mergeOptions } from "./options";
import type { NamedStep, StepAction } from "./step-definition";

export interface StepOptions<Args> {
  readonly step: NamedStep<Args>;
  /** Sent as JSON on standard input and kept in state. One secret in it makes all of it secret. */
  readonly args: { readonly [K in keyof NoInfer<Args>]: pulumi.Input<NoInfer<Args>[K]> };
  /** `apply` runs on create and on each change of `args`, and must be safe to run again. */
  readonly actions: readonly StepAction[];
  /** Changing one of these values replaces the step: the new one is applied, and the old is removed as the run ends. */
  readonly identity?: readonly pulumi.Input<unknown>[];
  /** `apply` runs on create alone, and never because `args` change. */
  readonly once?: boolean;
  readonly secretResult?: boolean;
  /** Forces `apply` in this run even if `args` are unchanged. A step that ever sets it must pass it in every run. */
  readonly again?: boolean;
}

/**
 * The SDK makes an output, with some thirty promises, of each property that a class lists, even if it is unset. A command
 * lists sixteen, and half of a fleet's resources are steps. Unset inputs are not sent, so the engine sees no difference.
 */
const withoutUnusedOutputs: pulumi.ResourceTransformation = ({ props, opts }) => ({
  props: Object.fromEntries(Object.entries(props).filter(([key, value]) => value !== undefined || key === "stdout")),
  opts,
});

/** A command resource that runs one of this package's steps. What the step returns is its `stdout`, as JSON. */
export function step<Args>(
  name: string,
  { step: { name: stepName }, args, actions, identity, once, secretResult, again }: StepOptions<Args>,
  opts: pulumi.CustomResourceOptions,
): Command {
  const script = (action: StepAction): string | undefined =>
    actions.includes(action) ? `node -e "require('pulumi-hypershift/step')" ${action}` : undefined;
  return new Command(
    name,
    {
      create: script("apply"),
      update: once ? "exit 0" : undefined,
      delete: script("remove"),
      stdin: pulumi.jsonStringify({ step: stepName, args }),
      triggers: identity && [...identity],
      // A new random value forces an update. Runs with `again: false` ignore `environment`, so they see no change.
      environment: again ? { RUN: randomUUID() } : undefined,
      addPreviousOutputInEnv: false,
      logging: secretResult ? "stderr" : undefined,
    },
    mergeOptions(opts, {
      additionalSecretOutputs: secretResult ? ["stdout"] : [],
      transformations: [withoutUnusedOutputs],
      ...(again === false && { ignoreChanges: ["environment"] }),
    }),
  );
}
