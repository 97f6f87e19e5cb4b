import { valueAt } from "../common/json";
import type { KubeObject } from "../common/kubernetes";
import { isUnreachable } from "../simulator/deployments";
import { createOnce, enforce, type Inside } from "./inside";
import { CATALOG_SOURCE, MARKETPLACE, PACKAGE_MANIFEST } from "./kinds";
import { csvName, describe, type Package, packagesFor } from "./packages";

// After `reconcileOLM` and olm/catalogs.go in HyperShift's hostedclusterconfigoperator, at v0.1.81.

const RED_HAT = "redhat-operators";
const DEFAULT_SOURCES = [RED_HAT, "certified-operators", "redhat-marketplace", "community-operators"];

/** A catalog with an image is a pod in the guest. One with an address runs in the control plane. */
export function answers({ spec }: KubeObject, { nodes }: Inside): boolean {
  return spec?.image ? nodes > 0 && !isUnreachable(String(spec.image)) : Boolean(spec?.address);
}

/** Any catalog that a user adds is taken for a mirror of Red Hat's. The other default ones are empty. */
export function packagesIn({ metadata: { name } }: KubeObject, { cluster }: Inside): Package[] {
  return name === RED_HAT || !DEFAULT_SOURCES.includes(name) ? packagesFor(cluster) : [];
}

async function defaultSources({ world, cluster }: Inside): Promise<void> {
  const isDisabled = valueAt(cluster.spec, "configuration.operatorHub.disableAllDefaultSources") === true;
  const inGuest = valueAt(cluster.spec, "olmCatalogPlacement") === "guest";
  for (const name of DEFAULT_SOURCES) {
    const metadata = { name, namespace: MARKETPLACE };
    const place = inGuest ? { image: `sandbox.example/${name}-index` } : { address: `${name}:50051` };
    const source = { ...CATALOG_SOURCE, metadata, spec: { sourceType: "grpc", publisher: "Red Hat", ...place } };
    if (!isDisabled) await enforce(world, source, ...Object.keys(source.spec).map((key) => `spec.${key}`));
    else if (await world.get({ ...CATALOG_SOURCE, ...metadata })) await world.remove(CATALOG_SOURCE, metadata);
  }
}

/** The real package server computes these, and shows them in every namespace. Here only the marketplace has them. */
async function listPackages(inside: Inside, sources: KubeObject[]): Promise<void> {
  const { world, cluster } = inside;
  const source = sources.find(
    (one) => one.metadata.namespace === MARKETPLACE && answers(one, inside) && packagesIn(one, inside).length > 0,
  );
  for (const found of packagesFor(cluster)) {
    const metadata = { name: found.name, namespace: MARKETPLACE };
    const live = await world.get({ ...PACKAGE_MANIFEST, ...metadata });
    if (live && live.metadata.labels?.catalog !== source?.metadata.name) await world.remove(PACKAGE_MANIFEST, metadata);
    if (!source) continue;
    const labels = { catalog: source.metadata.name, "catalog-namespace": MARKETPLACE };
    await createOnce(world, { ...PACKAGE_MANIFEST, metadata: { ...metadata, labels } });
    if (!live) continue;
    await world.setStatus(PACKAGE_MANIFEST, live, {
      catalogSource: source.metadata.name,
      catalogSourceNamespace: MARKETPLACE,
      packageName: found.name,
      defaultChannel: found.defaultChannel,
      channels: Object.entries(found.channels).map(([name, version]) => ({
        name,
        currentCSV: csvName(found, version),
        currentCSVDesc: describe(found, version),
      })),
    });
  }
}

export async function catalogs(inside: Inside): Promise<void> {
  await defaultSources(inside);
  const sources = await inside.world.all(CATALOG_SOURCE);
  for (const source of sources) {
    const lastObservedState = answers(source, inside) ? "READY" : "TRANSIENT_FAILURE";
    await inside.world.setStatus(CATALOG_SOURCE, source, { connectionState: { lastObservedState } });
  }
  await listPackages(inside, sources);
}
