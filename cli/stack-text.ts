import { Document, isScalar, visit } from "yaml";
import type { Problem } from "../components/input/invalid";
import type { JsonObject } from "../components/input/json";
import { problemsOf } from "../components/input/schema";
import type { WrittenStack } from "../components/platform/cli";
import { type PlatformName, platformNamed } from "../platforms";
import { stackConcerns } from "../stacks/concerns";
import { CONFIG_PREFIX } from "../stacks/config/validate";
import { stackSchema } from "../stacks/schema/stack";
import { refusedOffline } from "./check";

/** Turns pools by NodePool name into a cluster's `nodePools` map, such that every NodePool keeps its name. */
export function keyedPools(cluster: string, pools: ReadonlyMap<string, JsonObject>): Record<string, JsonObject> {
  const suffixOf = (name: string): string | undefined =>
    name.startsWith(`${cluster}-`) && name[cluster.length + 1] !== "-" ? name.slice(cluster.length + 1) : undefined;
  const taken = new Set([...pools.keys()].map(suffixOf));
  const freeKey = (key: string): string => (taken.has(key) ? freeKey(`${key}-pool`) : (taken.add(key), key));
  return Object.fromEntries(
    [...pools].map(([name, pool]) => {
      const suffix = suffixOf(name);
      return suffix ? [suffix, pool] : [freeKey(name === cluster ? "default" : name), { name, ...pool }];
    }),
  );
}

/** What the schema refuses. */
export function problemsIn(config: JsonObject): Problem[] {
  const { error } = stackSchema(platformNamed(config.platform as PlatformName)).safeParse(config);
  return error ? problemsOf(error) : [];
}

/** What `check` would refuse. */
export function refusalsOf(config: JsonObject): Problem[] {
  const platform = platformNamed(config.platform as PlatformName);
  const { data, error } = stackSchema(platform).safeParse(config);
  return error ? problemsOf(error) : refusedOffline(stackConcerns(platform, data), data);
}

export function stackText(config: JsonObject): string {
  const prefixed = Object.fromEntries(Object.entries(config).map(([key, value]) => [CONFIG_PREFIX + key, value]));
  // Pulumi reads YAML 1.1, where `on` and `0123` need quotes, and `check` reads 1.2.
  const document = new Document({ config: prefixed }, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, { Seq: (_, list) => void (list.flow = list.items.every(isScalar)) });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** The file goes to standard output, and all else to standard error. */
export function printStack({ config, notes }: WrittenStack): void {
  process.stdout.write(stackText(config));
  for (const note of new Set(notes)) console.error(`note: ${note}`);
  for (const { key, message } of refusalsOf(config)) console.error(`to fill in: ${key}: ${message}`);
}
