import { distance } from "fastest-levenshtein";
import type { Problem } from "../../components/input/invalid";
import { fixedKeys } from "../../components/input/walk";
import type { Platform } from "../../components/platform/platform";
import { stackSchema } from "../schema/stack";
import { CONFIG_PREFIX } from "./validate";

export interface KeyPlaces {
  /** The keys under `config:`, with their prefixes. */
  readonly inConfig: readonly string[];
  /** The keys beside `config:`, which Pulumi ignores. */
  readonly outside: readonly string[];
}

/** A key that nothing reads, as its prefix is mistyped or it is outside `config:`. `meant` is the key left unset. */
export interface StrayKey extends Problem {
  readonly meant: string;
}

export function strayKeys(platform: Platform, { inConfig, outside }: KeyPlaces): StrayKey[] {
  const unset = fixedKeys(stackSchema(platform)).filter((name) => !inConfig.includes(CONFIG_PREFIX + name));
  const stray = (key: string, message: (wanted: string) => string): StrayKey[] => {
    const meant = key.slice(key.lastIndexOf(":") + 1);
    return unset.includes(meant) ? [{ key, meant, message: message(CONFIG_PREFIX + meant) }] : [];
  };
  const isNear = (key: string): boolean =>
    distance(key.slice(0, key.indexOf(":") + 1).toLowerCase(), CONFIG_PREFIX) <= 2;
  return [
    ...inConfig.filter(isNear).flatMap((key) => stray(key, (wanted) => `is ignored. Did you mean ${wanted}?`)),
    // Any other key outside `config:` may be the user's own, such as one that holds a YAML anchor.
    ...outside
      .filter((key) => key === "clusters" || key.startsWith(CONFIG_PREFIX))
      .flatMap((key) =>
        stray(key, (wanted) => `is outside \`config:\`, so it is ignored. Indent it under \`config:\`, as ${wanted}.`),
      ),
  ];
}
