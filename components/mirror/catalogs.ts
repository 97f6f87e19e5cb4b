import { minorsBetween } from "../input/release";
import type { Kind, Manifest } from "../kubernetes/objects";
import { splitImage } from "./sources";

export const CATALOG_SOURCE: Kind = { apiVersion: "operators.coreos.com/v1alpha1", kind: "CatalogSource" };
export const CATALOG_NAMESPACE = "openshift-marketplace";

/** The catalogs that OpenShift has by default, each with the name of its image. */
export const DEFAULT_CATALOGS: Readonly<Record<string, string>> = {
  "redhat-operators": "redhat-operator-index",
  "certified-operators": "certified-operator-index",
  "community-operators": "community-operator-index",
  "redhat-marketplace": "redhat-marketplace-index",
};

/** An operator catalog on the mirror. */
export interface Catalog {
  readonly name: string;
  readonly image: string;
  readonly manifest: Manifest;
}

/** `redhat-operator-index` for `registry.example/redhat/redhat-operator-index:v4.20`. */
function indexOf({ image }: Catalog): string {
  return splitImage(image)[0].replace(/.*\//, "");
}

/** `4.20` for an image with the tag `v4.20`. */
function releaseOf({ image }: Catalog): string | undefined {
  return /^:v(\d+\.\d+)$/.exec(splitImage(image)[1])?.[1];
}

function isDefault(catalog: Catalog): boolean {
  return Object.values(DEFAULT_CATALOGS).includes(indexOf(catalog));
}

/**
 * The catalogs that may stand in for a Subscription's `source`. A mirror's only catalog stands in for
 * `redhat-operators` under any name, since oc-mirror's `targetCatalog` renames the image.
 */
export function standInsFor(catalogs: readonly Catalog[], source: string): Catalog[] {
  const copies = catalogs.filter((catalog) => catalog.name === source || indexOf(catalog) === DEFAULT_CATALOGS[source]);
  const isOneRenamed = new Set(catalogs.map(indexOf)).size === 1 && !catalogs.some(isDefault);
  return source === "redhat-operators" && isOneRenamed ? [...catalogs] : copies;
}

/**
 * A mirror may hold one catalog for several releases. Of those, this keeps the newest that is not ahead of `version`,
 * or else the oldest. With no version it keeps the newest.
 */
export function catalogsFor(catalogs: readonly Catalog[], version: string | undefined): Catalog[] {
  return catalogs.filter((catalog) => {
    const own = releaseOf(catalog);
    if (!own) return true;
    const releases = catalogs
      .filter((other) => indexOf(other) === indexOf(catalog))
      .flatMap((other) => releaseOf(other) ?? [])
      .sort(minorsBetween);
    return own === (releases.find((one) => !version || minorsBetween(one, version) >= 0) ?? releases.at(-1));
  });
}

/** The control plane looks for a default catalog of its own release, and then of the three before it. */
const RELEASES_SEARCHED = 4;

/**
 * The namespace on the mirror that has all four default catalogs under their own names and tags. Only then can the
 * control plane serve them from there: see `computeCatalogImages` in HyperShift's support/catalogs/images.go. For catalogs
 * that run in the guest it does not search, and names the tag of its own release whether that exists or not.
 */
export function homeOfDefaults(
  catalogs: readonly Catalog[],
  version: string | undefined,
  inGuest: boolean,
): string | undefined {
  const searched = inGuest ? 1 : RELEASES_SEARCHED;
  const usable = catalogsFor(catalogs, version).filter((catalog) => {
    const release = releaseOf(catalog);
    const behind = release && version ? minorsBetween(release, version) : 0;
    return isDefault(catalog) && release && behind >= 0 && behind < searched;
  });
  const [home, ...others] = new Set(usable.map(({ image }) => image.replace(/\/[^/]*$/, "")));
  const hasAll = new Set(usable.map(indexOf)).size === Object.keys(DEFAULT_CATALOGS).length;
  return hasAll && others.length === 0 ? home : undefined;
}

export function withoutDefaults(catalogs: readonly Catalog[]): Catalog[] {
  return catalogs.filter((catalog) => !isDefault(catalog));
}
