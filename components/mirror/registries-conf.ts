import type { MirrorSets } from "./oc-mirror";
import { mirrorsOf } from "./sources";

/** Every source of these sets, once and in order. */
export function sourcesOf({ byDigest, byTag }: MirrorSets): string[] {
  return [...new Set([...byDigest, ...byTag].map(({ source }) => source))].sort();
}

/**
 * The text of a containers-registries.conf(5) for these sources. Only the longest matching table applies to an image,
 * so each table also has the mirrors that its source gets from a shorter one of the other set.
 */
export function registriesConf(sets: MirrorSets, sources: readonly string[] = sourcesOf(sets)): string {
  // A JSON string is a TOML string too.
  const quoted = (text: string): string => JSON.stringify(text);
  const tables = sources.flatMap((source) => [
    `[[registry]]\n${source.startsWith("*.") ? "prefix" : "location"} = ${quoted(source)}\n`,
    ...Object.entries({ "digest-only": sets.byDigest, "tag-only": sets.byTag }).flatMap(([use, set]) =>
      mirrorsOf(set, source).map(
        (mirror) => `[[registry.mirror]]\nlocation = ${quoted(mirror)}\npull-from-mirror = ${quoted(use)}\n`,
      ),
    ),
  ]);
  return tables.join("\n");
}
