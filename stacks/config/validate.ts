import { oneOf } from "../../components/input/fields";
import { Invalid, listProblems } from "../../components/input/invalid";
import type { JsonObject } from "../../components/input/json";
import { problemsOf } from "../../components/input/schema";
import { PLATFORM_NAMES, PLATFORMS, type PlatformStack } from "../platforms";

export const CONFIG_PREFIX = "hypershift:";

export interface ValidStack {
  readonly platform: PlatformStack;
  readonly config: unknown;
}

/** Checks a stack's keys, given without their prefix. Throws one `Invalid` that lists everything that is wrong. */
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
  const platform = PLATFORMS[chosen.data]();
  const { data, error } = platform.schema.safeParse(values);
  if (error) throw new Invalid(listProblems(`${title} has`, problemsOf(error)));
  return { platform, config: data };
}
