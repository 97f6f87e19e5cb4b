import { valueAt } from "../input/json";
import { refOf } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { ownerOf } from "../management/marks";
import { type Catalog, CATALOG_NAMESPACE, standInsFor } from "../mirror/catalogs";
import type { Mirror } from "../mirror/mirror";
import { SUBSCRIPTION } from "../olm/subscription";
import type { Report } from "../run/scope";
import { PACKAGE } from "./manifests";
import type { MceSettings } from "./settings";
import type { Survey } from "./survey";

/** The mirror's catalogs that the engine's `source` may mean. */
export function engineCatalogs(mirror: Mirror | undefined, { source, sourceNamespace }: MceSettings): Catalog[] {
  return mirror && sourceNamespace === CATALOG_NAMESPACE ? standInsFor(mirror.catalogs, source) : [];
}

/**
 * Checks the mirror's catalog for a Subscription that this stack writes. Gives true if somebody else has applied that
 * CatalogSource, which is then used as it is.
 */
export async function surveyCatalog(
  live: Snapshot,
  catalogs: readonly Catalog[],
  { key, owner, settings }: Survey,
  report: Report,
): Promise<boolean> {
  const [catalog] = catalogs;
  if (!catalog) return false;
  if (catalogs.length > 1) {
    const names = catalogs.map(({ name }) => name).join(", ");
    report.error(`${key}.mce.source`, `could mean any of ${names}. Name the one of the management cluster's release.`);
    return false;
  }
  const [existing, subscription] = await Promise.all([
    live.get(refOf(catalog.manifest)),
    live.get({ ...SUBSCRIPTION, namespace: settings.targetNamespace, name: PACKAGE }),
  ]);
  const earlier = subscription?.spec?.source;
  if (earlier && earlier !== catalog.name) {
    report.warn(
      `${key}.mce.source`,
      `the engine moves from the catalog ${String(earlier)} to ${catalog.name}. If that has a newer version in its channel, OLM upgrades the engine.`,
    );
  }
  if (!existing || ownerOf(existing) === owner) return false;
  const image = valueAt(existing, "spec.image");
  if (image !== catalog.image) {
    report.warn(
      "mirror.catalogSource",
      `the management cluster's CatalogSource ${catalog.name}, which this stack did not make, serves ${String(image)} ` +
        `and not ${catalog.image}. To change that, run \`oc apply -f <catalogSourceFile>\`.`,
    );
  }
  return true;
}
