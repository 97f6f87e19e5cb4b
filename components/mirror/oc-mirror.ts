import { dedent } from "../input/credentials";
import { imageReference, objectName } from "../input/fields";
import { Invalid, show } from "../input/invalid";
import { isPlainObject, type JsonObject, valueAt } from "../input/json";
import { listAt } from "../input/lists";
import { documentsOf } from "../input/yaml-documents";
import { type Catalog, CATALOG_NAMESPACE, CATALOG_SOURCE, DEFAULT_CATALOGS } from "./catalogs";
import { ANY_SUBDOMAIN, type ImageSource, mergeSources, notARepository, REPOSITORY } from "./sources";

// Reads the files that oc-mirror writes. Version 1 writes them in pkg/cli/mirror/manifests.go, and version 2 in
// internal/pkg/clusterresources/clusterresources.go.

/** Where each kind of mirror set has its list. */
const LISTS: Record<string, string> = {
  ImageDigestMirrorSet: "spec.imageDigestMirrors",
  ImageContentSourcePolicy: "spec.repositoryDigestMirrors",
  ImageTagMirrorSet: "spec.imageTagMirrors",
};

export const DIGEST_KINDS = ["ImageDigestMirrorSet", "ImageContentSourcePolicy"];
export const TAG_KINDS = ["ImageTagMirrorSet"];

/** The objects of a text, which must all be of these kinds. `wanted` names the file that would be right. */
function objectsIn(text: string, kinds: string[], wanted: string): JsonObject[] {
  const objects = documentsOf(dedent(text.replaceAll("\r\n", "\n")))
    .filter((document) => document !== null)
    .flatMap((document) => (valueAt(document, "kind") === "List" ? listAt(document, "items") : [document]));
  if (objects.length === 0) throw new Invalid(`is empty. Give ${wanted}.`);
  return objects.map((object) => {
    const kind = valueAt(object, "kind");
    if (isPlainObject(object) && kinds.includes(String(kind))) return object;
    throw new Invalid(`holds ${kind ? `the kind ${show(kind)}` : "something with no `kind`"}. Give ${wanted}.`);
  });
}

/** The entries of a mirror set, from a file or from a cluster, without any check. */
export function entriesOf(kind: string, object: unknown): ImageSource[] {
  return listAt(object, LISTS[kind] ?? "").map((entry) => ({
    source: String(valueAt(entry, "source") ?? ""),
    mirrors: listAt(entry, "mirrors").map(String),
  }));
}

/** oc-mirror writes its entries in another order each time. They are sorted, since a new order would roll nodes. */
function sourcesIn(objects: JsonObject[], kinds: string[]): ImageSource[] {
  const entries = objects
    .filter(({ kind }) => kinds.includes(String(kind)))
    .flatMap((object) => entriesOf(String(object.kind), object));
  for (const { source, mirrors } of entries) {
    const wrong = [...(ANY_SUBDOMAIN.test(source) ? [] : [source]), ...mirrors].find((one) => !REPOSITORY.test(one));
    if (wrong !== undefined) throw new Invalid(notARepository(wrong));
  }
  return mergeSources([], entries)
    .filter(({ mirrors }) => mirrors.length > 0)
    .sort((a, b) => (a.source < b.source ? -1 : 1));
}

export interface MirrorSets {
  /** The mirrors of images that are named by digest, as all of a release's and an operator's are. */
  readonly byDigest: ImageSource[];
  readonly byTag: ImageSource[];
}

/** Reads a text that must have mirrors of the kind that `needed` names. It may have the other kind too. */
export function readMirrorSets(text: string, needed: keyof MirrorSets): MirrorSets {
  const wanted =
    needed === "byTag"
      ? "oc-mirror's itms-oc-mirror.yaml"
      : "oc-mirror's idms-oc-mirror.yaml, or the imageContentSourcePolicy.yaml of its version 1";
  const objects = objectsIn(text, [...DIGEST_KINDS, ...TAG_KINDS], wanted);
  const sets = { byDigest: sourcesIn(objects, DIGEST_KINDS), byTag: sourcesIn(objects, TAG_KINDS) };
  if (sets[needed].length > 0) return sets;
  throw new Invalid(`lists no mirror for ${needed === "byTag" ? "tags" : "digests"}. Give ${wanted}.`);
}

/** These change with each run of oc-mirror, or belong to the cluster that an object was read from. */
const PASSING_ANNOTATIONS = /^(createdAt|createdBy|oc-mirror_version|kubectl\.kubernetes\.io\/.*)$/;

function catalogOf(object: JsonObject): Catalog {
  const name = objectName.safeParse(valueAt(object, "metadata.name")).data;
  if (!name) throw new Invalid("has a CatalogSource with no valid `metadata.name`. Give it one.");
  if (name in DEFAULT_CATALOGS) {
    throw new Invalid(
      `has a CatalogSource named ${name}, which a hosted control plane would overwrite or delete. Keep oc-mirror's name.`,
    );
  }
  const image = imageReference.safeParse(valueAt(object, "spec.image")).data;
  if (!image) throw new Invalid(`has the CatalogSource ${name} with no valid \`spec.image\`. Give it one.`);
  const textsAt = (path: string): Record<string, string> | undefined => {
    const map = valueAt(object, path);
    const kept = Object.entries(isPlainObject(map) ? map : {}).filter(([key]) => !PASSING_ANNOTATIONS.test(key));
    return kept.length > 0 ? Object.fromEntries(kept.map(([key, value]) => [key, String(value)])) : undefined;
  };
  const [labels, annotations] = [textsAt("metadata.labels"), textsAt("metadata.annotations")];
  // Only a catalog in this namespace serves Subscriptions in all others, so oc-mirror always writes it.
  const metadata = {
    name,
    namespace: CATALOG_NAMESPACE,
    ...(labels && { labels }),
    ...(annotations && { annotations }),
  };
  return { name, image, manifest: { ...CATALOG_SOURCE, metadata, spec: object.spec } };
}

export function readCatalogs(text: string): Catalog[] {
  const wanted = "oc-mirror's cs-*.yaml, or the catalogSource-*.yaml of its version 1";
  const catalogs = objectsIn(text, [CATALOG_SOURCE.kind], wanted).map(catalogOf);
  const twice = catalogs.find(({ name }, index) => catalogs.findIndex((other) => other.name === name) < index);
  if (twice) throw new Invalid(`has two CatalogSources named ${twice.name}. Remove or rename one.`);
  return catalogs.sort((a, b) => (a.name < b.name ? -1 : 1));
}
