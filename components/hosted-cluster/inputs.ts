import type * as pulumi from "@pulumi/pulumi";
import { certificates } from "../input/credentials";
import { domain } from "../input/fields";
import { isLate } from "../input/outputs";
import { parseInput, plainOr } from "../run/late-input";
import type { Scope } from "../run/scope";
import type { ClusterSettings } from "./settings";

/** The arguments of a HostedCluster that another resource may supply. */
export interface ClusterInputs {
  readonly baseDomain: pulumi.Input<string>;
  readonly additionalTrustBundle?: pulumi.Input<string>;
}

/** The settings that a manifest is built from. */
export type ClusterValues = Omit<ClusterSettings, keyof ClusterInputs> & ClusterInputs;

/** The placeholders that the schema and the checks see for arguments that are outputs. */
export function standInsFor({ baseDomain, additionalTrustBundle }: Partial<ClusterInputs>): Partial<ClusterSettings> {
  return {
    baseDomain: baseDomain && plainOr(baseDomain, "unknown.invalid"),
    additionalTrustBundle: additionalTrustBundle && plainOr(additionalTrustBundle, undefined),
  };
}

/** Returns the arguments that are outputs, and parses each once its value is known. */
export function parseInputs(scope: Scope, args: Partial<ClusterInputs>, key: string): Partial<ClusterInputs> {
  const parsed = Object.entries({ baseDomain: domain, additionalTrustBundle: certificates }).flatMap(
    ([name, field]) => {
      const input = args[name as keyof ClusterInputs];
      return input && isLate(input) ? [[name, parseInput(scope, field, input, `${key}.${name}`)]] : [];
    },
  );
  return Object.fromEntries(parsed);
}
