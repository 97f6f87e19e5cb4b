import { parseRelease } from "../input/release";
import type { Catalog } from "./catalogs";
import { type MirrorSets, readCatalogs, readMirrorSets } from "./oc-mirror";
import type { MirrorSettings } from "./settings";
import { mergeSources, mirrorsOf, registryOf, splitImage } from "./sources";

/** What the key `mirror` says, with its files read. */
export interface Mirror extends MirrorSets {
  readonly caCert?: string;
  readonly catalogs: readonly Catalog[];
}

export function mirrorOf(settings: MirrorSettings | undefined): Mirror | undefined {
  if (!settings?.imageDigestMirrorSet) return undefined;
  const { imageDigestMirrorSet, imageTagMirrorSet, caCert, catalogSource } = settings;
  const first = readMirrorSets(imageDigestMirrorSet, "byDigest");
  const second = imageTagMirrorSet ? readMirrorSets(imageTagMirrorSet, "byTag") : undefined;
  return {
    byDigest: mergeSources(first.byDigest, second?.byDigest ?? []),
    byTag: mergeSources(first.byTag, second?.byTag ?? []),
    caCert,
    catalogs: catalogSource ? readCatalogs(catalogSource) : [],
  };
}

/** Every repository or namespace on the mirror that images are pulled from. */
export function repositoriesOf({ byDigest, byTag, catalogs }: Mirror): string[] {
  const ofSets = [...byDigest, ...byTag].flatMap(({ mirrors }) => mirrors);
  return [...new Set([...ofSets, ...catalogs.map(({ image }) => splitImage(image)[0])])];
}

export function registriesOf(mirror: Mirror): string[] {
  return [...new Set(repositoriesOf(mirror).map(registryOf))].sort();
}

/** Where the mirror has an image's repository, if it has it. */
export function placeOf({ byTag, byDigest }: Mirror, image: string): string | undefined {
  const [repository] = splitImage(image);
  return mirrorsOf(byTag, repository)[0] ?? mirrorsOf(byDigest, repository)[0];
}

/**
 * A release at the mirror's address. A node asks a digest mirror only for digests, so a tag must name the mirror
 * itself, where oc-mirror keeps the tag. A digest needs no other address.
 */
export function mirroredRelease(mirror: Mirror, release: string): string {
  const { image } = parseRelease(release);
  const place = placeOf(mirror, image);
  return place && !image.includes("@") ? place + splitImage(image)[1] : release;
}
