import type { z } from "zod";
import { oneOf } from "../../components/input/fields";
import { Invalid, listProblems, type Problem } from "../../components/input/invalid";
import type { JsonObject } from "../../components/input/json";
import { problemsOf } from "../../components/input/schema";
import { schemaUnder } from "../../components/input/walk";
import type { StackConfig } from "../../components/platform/config";
import type { Platform } from "../../components/platform/platform";
import { PLATFORM_NAMES, platformNamed } from "../../platforms";
import { stackSchema } from "../schema/stack";
import { atItsSource, sizeProblems, withClusterDefaults } from "./cluster-defaults";

export const CONFIG_PREFIX = "hypershift:";

export interface ValidStack {
  readonly platform: Platform;
  readonly config: StackConfig;
}

/** Validates a stack's keys, given without their prefix. Throws one `Invalid` that lists everything that is wrong. */
export function validateStack(values: JsonObject, title: string): ValidStack {
  const chosen = oneOf(PLATFORM_NAMES).safeParse(values.platform);
  if (chosen.error) {
    const missing = [
      { key: "platform", message: `is required. Set ${CONFIG_PREFIX}platform to one of ${PLATFORM_NAMES.join(", ")}.` },
    ];
    throw new Invalid(
      listProblems(`${title} has`, values.platform === undefined ? missing : problemsOf(chosen.error, "platform")),
    );
  }
  const platform = platformNamed(chosen.data);
  const { config, problems } = parseConfig(platform, values);
  if (!config) throw new Invalid(listProblems(`${title} has`, problems));
  return { platform, config };
}

export function clusterSchemaOf(platform: Platform): z.core.$ZodType | undefined {
  return schemaUnder(schemaUnder(stackSchema(platform), "clusters"), "");
}

export function parseConfig(platform: Platform, values: JsonObject): { config?: StackConfig; problems: Problem[] } {
  const merged = withClusterDefaults(values, clusterSchemaOf(platform));
  const tooLarge = sizeProblems(merged);
  if (tooLarge.length > 0) return { problems: tooLarge };
  const { data, error } = stackSchema(platform).safeParse(merged);
  return { config: data, problems: error ? problemsOf(error).map((problem) => atItsSource(problem, values)) : [] };
}
