import { show } from "../input/invalid";
import { groupBy } from "../input/lists";

// Rules that send images from one repository to another, as containers-registries.conf(5) applies them.

const LABEL = "[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?";

export const REPOSITORY = new RegExp(`^${LABEL}(\\.${LABEL})*(:\\d+)?(/[a-z0-9]+((\\.|__?|-+)[a-z0-9]+)*)*$`);
export const ANY_SUBDOMAIN = new RegExp(`^\\*(\\.${LABEL})+$`);

export function notARepository(value: unknown): string {
  return (
    `${show(value)} is not a repository. Write one such as registry.example:8443/team/name: its path in lower case, ` +
    "and with no scheme, tag, digest or last slash."
  );
}

export interface ImageSource {
  source: string;
  mirrors: string[];
}

/** Keeps `own` in its order, and adds the sources and mirrors of `more` that it lacks. */
export function mergeSources(own: readonly ImageSource[], more: readonly ImageSource[]): ImageSource[] {
  const merged = own.map(({ source, mirrors }) => ({ source, mirrors: [...mirrors] }));
  const bySource = groupBy(merged, ({ source }) => source);
  const listed = new Set(own.flatMap(({ source, mirrors }) => mirrors.map((mirror) => `${source} ${mirror}`)));
  for (const { source, mirrors } of more) {
    const [entry = { source, mirrors: [] }] = bySource.get(source) ?? [];
    if (!bySource.has(source)) merged.push(entry);
    bySource.set(source, [entry]);
    for (const mirror of mirrors) {
      if (!listed.has(`${source} ${mirror}`)) entry.mirrors.push(mirror);
      listed.add(`${source} ${mirror}`);
    }
  }
  return merged;
}

export function registryOf(repository: string): string {
  return repository.replace(/\/.*/, "");
}

/** Splits an image's name into its repository and what follows it, such as `:v4.20` or `@sha256:...`. */
export function splitImage(image: string): [repository: string, reference: string] {
  const repository = image.replace(/@.*/, "").replace(/:[^/]*$/, "");
  return [repository, image.slice(repository.length)];
}

/** The rest of a repository's path below a source, or nothing if the source does not cover it. */
export function pathBelow(source: string, repository: string): string | undefined {
  const registry = registryOf(repository);
  const prefix = source.startsWith("*.") && registry.endsWith(source.slice(1)) ? registry : source;
  return `${repository}/`.startsWith(`${prefix}/`) ? repository.slice(prefix.length) : undefined;
}

/** Where a repository's images are, in the order to try. Only the longest source that covers it counts. */
export function mirrorsOf(sources: readonly ImageSource[], repository: string): string[] {
  const [longest] = sources
    .filter(({ source }) => pathBelow(source, repository) !== undefined)
    .sort((a, b) => b.source.length - a.source.length);
  return sources
    .filter(({ source }) => source === longest?.source)
    .flatMap(({ source, mirrors }) => mirrors.map((mirror) => mirror + pathBelow(source, repository)));
}
