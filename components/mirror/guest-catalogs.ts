import { parseRelease } from "../input/release";
import type { Manifest } from "../kubernetes/objects";
import { catalogsFor, homeOfDefaults, standInsFor, withoutDefaults } from "./catalogs";
import type { Mirror } from "./mirror";

export const CATALOG_REGISTRY_ANNOTATION = "hypershift.openshift.io/olm-catalogs-is-registry-overrides";

interface CatalogSettings {
  readonly release: string;
  readonly olmCatalogPlacement?: string;
  readonly olmDisableDefaultSources?: boolean;
}

/** How one hosted cluster gets its operator catalogs. */
export interface GuestCatalogs {
  /** The HostedCluster's annotations that make its control plane serve the default catalogs from the mirror. */
  readonly annotations: Record<string, string>;
  /** The cluster's `olmDisableDefaultSources`, with the default that the mirror gives it. */
  readonly olmDisableDefaultSources?: boolean;
  /** The CatalogSources that belong inside the cluster. */
  readonly manifests: Manifest[];
  /** The catalog to name in a Subscription in place of `source`, which may be `source` itself. */
  sourceFor(source: string): string;
}

/**
 * A mirror with all four default catalogs needs only an annotation. With fewer, the default ones are turned off, since
 * they could never start, and the mirror's own CatalogSources go inside the cluster.
 */
export function guestCatalogs(
  mirror: Mirror | undefined,
  { release, olmCatalogPlacement, olmDisableDefaultSources }: CatalogSettings,
): GuestCatalogs {
  const { version } = parseRelease(release);
  const catalogs = catalogsFor(mirror?.catalogs ?? [], version);
  const home = olmDisableDefaultSources
    ? undefined
    : homeOfDefaults(catalogs, version, olmCatalogPlacement === "guest");
  const inside = home ? withoutDefaults(catalogs) : catalogs;
  return {
    annotations: home ? { [CATALOG_REGISTRY_ANNOTATION]: `registry.redhat.io/redhat=${home}` } : {},
    olmDisableDefaultSources: olmDisableDefaultSources ?? ((!home && catalogs.length > 0) || undefined),
    manifests: inside.map(({ manifest }) => manifest),
    sourceFor: (source) => (home ? undefined : standInsFor(inside, source)[0]?.name) ?? source,
  };
}
