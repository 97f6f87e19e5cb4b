import type { z } from "zod";
import { isWritten, overDefaults } from "../input/defaults";
import { listProblems } from "../input/invalid";
import type { JsonObject } from "../input/json";
import { problemsOf } from "../input/schema";
import { failure } from "../run/failure";
import type { PoolSettings } from "./settings";

interface WithDefaults {
  readonly key: string;
  readonly settings: { readonly nodePoolDefaults?: JsonObject };
}

/** Parses a NodePool's arguments over its cluster's `nodePoolDefaults`. A wrong default is reported at its own key. */
export function parsePoolArgs(
  schema: z.ZodType<PoolSettings>,
  args: JsonObject,
  key: string,
  cluster: WithDefaults,
): PoolSettings {
  const { nodePoolDefaults: defaults } = cluster.settings;
  // In a program, an argument that is `undefined` is not set.
  const own = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== undefined));
  const { data, error } = schema.safeParse(overDefaults(schema, defaults, defaults ? own : args));
  if (!error) return data;
  const problems = problemsOf(error).map(({ key: path, message }) => {
    const isInherited = isWritten(defaults, path) && !isWritten(own, path);
    return { key: [isInherited ? `${cluster.key}.nodePoolDefaults` : key, path].filter(Boolean).join("."), message };
  });
  throw failure(listProblems(`The arguments of ${key} have`, problems));
}
