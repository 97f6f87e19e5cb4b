import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { plainConditions } from "../agent/engine";
import { CSV, OPERATOR_GROUP, SUBSCRIPTION } from "../agent/engine-kinds";
import { schemalessCrd } from "../cluster/crds";
import { type KubeObject, qualifiedName, refOf } from "../common/kubernetes";
import { shortHash } from "../simulator/objects";
import { type Conditions, ownedBy, STARTED_AT } from "../simulator/world";
import { answers, packagesIn } from "./catalogs";
import { createOnce, type Inside } from "./inside";
import { CATALOG_SOURCE, INSTALL_PLAN, MARKETPLACE } from "./kinds";
import { csvName, describe, isCsvOf, type Package } from "./packages";

// OLM's catalog operator, after pkg/controller/operators/catalog and registry/resolver of operator-lifecycle-manager.

type Subscription = KubeObject<
  Partial<Record<"name" | "channel" | "source" | "sourceNamespace" | "startingCSV" | "installPlanApproval", string>>,
  { currentCSV?: string; installedCSV?: string }
>;

interface Bundle {
  readonly found: Package;
  readonly version: string;
}

function sourceOf({ spec }: Subscription, visible: KubeObject[]): KubeObject | undefined {
  return visible.find(({ metadata }) => metadata.name === spec?.source && metadata.namespace === spec.sourceNamespace);
}

function health(subscription: Subscription, visible: KubeObject[]): Conditions[string] {
  const { source, sourceNamespace } = subscription.spec ?? {};
  return sourceOf(subscription, visible)
    ? [false, "AllCatalogSourcesHealthy", "all available catalogsources are healthy"]
    : [true, "UnhealthyCatalogSourceFound", `targeted catalogsource ${sourceNamespace}/${source} missing`];
}

/** The bundle at the head of the channel, or why there is none. */
async function resolve(subscription: Subscription, visible: KubeObject[], inside: Inside): Promise<Bundle | string> {
  const { metadata, spec = {}, status } = subscription;
  const none = (where: string): string =>
    `no operators found ${where} referenced by subscription ${metadata.name}, subscription ${metadata.name} exists`;
  const source = sourceOf(subscription, visible);
  if (!source) return none(`from catalog ${spec.source} in namespace ${spec.sourceNamespace}`);
  const found = packagesIn(source, inside).find(({ name }) => name === spec.name);
  if (!found) return none(`in package ${spec.name} in the catalog`);
  const channel = spec.channel || found.defaultChannel;
  const version = found.channels[channel];
  const inChannel = `in channel ${channel} of package ${found.name} in the catalog`;
  if (!version) return none(inChannel);
  if (status?.currentCSV) return { found, version };
  if (spec.startingCSV && spec.startingCSV !== csvName(found, version))
    return none(`with name ${spec.startingCSV} ${inChannel}`);
  // Deleting a Subscription leaves its CSV, and a new Subscription does not adopt that.
  const csvs = await inside.world.all({ ...CSV, namespace: metadata.namespace, acrossNamespaces: true });
  const orphan = csvs.find((csv) => isCsvOf(found, csv.metadata.name))?.metadata.name;
  return orphan
    ? `clusterserviceversion ${orphan} exists and is not referenced by a subscription, subscription ${metadata.name} exists`
    : { found, version };
}

async function unpack(
  { found, version }: Bundle,
  { metadata: { namespace }, status }: Subscription,
  inside: Inside,
): Promise<void> {
  const { world, layout } = inside;
  const owned = [];
  for (const kind of found.kinds) {
    const crd = schemalessCrd(kind, { namespaced: !kind.clusterScoped });
    const [plural, ...group] = crd.metadata.name.split(".");
    const upstream = join(layout.guestCrds, `${group.join(".")}_${plural}.yaml`);
    await world.api.apply(
      refOf(crd),
      existsSync(upstream) ? readFileSync(upstream, "utf8") : JSON.stringify(crd),
      "catalog",
    );
    owned.push({ name: crd.metadata.name, kind: kind.kind, version: kind.apiVersion.split("/")[1] });
  }
  const { annotations, ...spec } = describe(found, version);
  const labels = { [`operators.coreos.com/${`${found.name}.${namespace}`.slice(0, 63).replace(/[-.]+$/, "")}`]: "" };
  await world.apply({
    ...CSV,
    metadata: { name: csvName(found, version), namespace, annotations, labels },
    spec: {
      ...spec,
      displayName: found.name,
      replaces: status?.installedCSV,
      customresourcedefinitions: { owned },
      install: { strategy: "deployment" },
    },
  });
}

/** Takes the installation one step further, and gives what the Subscription then reports. */
async function install(bundle: Bundle, subscription: Subscription, inside: Inside): Promise<[object, Conditions]> {
  const { world, nodes, elapsed } = inside;
  const {
    metadata: { namespace, uid },
    spec,
    status,
  } = subscription;
  const currentCSV = csvName(bundle.found, bundle.version);
  if (status?.installedCSV === currentCSV) return [{ state: "AtLatestKnown" }, {}];
  // A Job unpacks the bundle, and that needs a node.
  if (nodes === 0 || !elapsed(subscription, `unpack ${currentCSV}`))
    return [{}, { BundleUnpacking: [true, "UnpackingInProgress"] }];

  const ref = { name: `install-${shortHash(uid, currentCSV).slice(0, 5)}`, namespace };
  const approval = spec?.installPlanApproval ?? "Automatic";
  await createOnce(world, {
    ...INSTALL_PLAN,
    metadata: { ...ref, ...ownedBy(SUBSCRIPTION, subscription) },
    spec: { approval, approved: approval !== "Manual", clusterServiceVersionNames: [currentCSV] },
  });
  const plan = await world.get({ ...INSTALL_PLAN, ...ref });
  const pending = { currentCSV, state: "UpgradePending", installPlanRef: { ...INSTALL_PLAN, ...ref } };
  if (!plan || status?.currentCSV !== currentCSV) return [pending, {}];
  if (!plan.spec?.approved) {
    await world.setStatus(INSTALL_PLAN, plan, { phase: "RequiresApproval" });
    return [pending, { InstallPlanPending: [true, "RequiresApproval"] }];
  }
  await unpack(bundle, subscription, inside);
  await world.setStatus(INSTALL_PLAN, plan, { phase: "Complete" });
  if (status.installedCSV) await world.remove(CSV, { name: status.installedCSV, namespace });
  return [{ installedCSV: currentCSV, state: "AtLatestKnown" }, {}];
}

/** A namespace is resolved as a whole, so one Subscription that fails is reported on all, and holds them all. */
async function resolveNamespace(namespace: string | undefined, all: Subscription[], inside: Inside): Promise<void> {
  const { world } = inside;
  const visible = (await world.all(CATALOG_SOURCE)).filter(({ metadata }) =>
    [MARKETPLACE, namespace].includes(metadata.namespace),
  );
  const groups = await world.all({ ...OPERATOR_GROUP, namespace, acrossNamespaces: true });
  const outcomes = await Promise.all(all.map((subscription) => resolve(subscription, visible, inside)));
  const silent = visible.find((source) => !answers(source, inside));
  const unsatisfied = outcomes.find((outcome) => typeof outcome === "string");
  const failure: Conditions[string] = silent
    ? [
        true,
        "ErrorPreventedResolution",
        `error using catalogsource ${qualifiedName(silent.metadata)}: connection refused`,
      ]
    : unsatisfied === undefined
      ? undefined
      : [true, "ConstraintsNotSatisfiable", `constraints not satisfiable: ${unsatisfied}`];

  for (const [index, subscription] of all.entries()) {
    const bundle = outcomes[index];
    let [fields, more]: [object, Conditions] = [{}, {}];
    // `syncResolvingNamespace` gives up unless there is exactly one OperatorGroup, and says so only in its own log.
    if (groups.length === 1 && failure) more = { ResolutionFailed: failure };
    else if (groups.length === 1 && typeof bundle === "object")
      [fields, more] = await install(bundle, subscription, inside);
    const conditions = plainConditions(subscription, {
      CatalogSourcesUnhealthy: health(subscription, visible),
      ...more,
    });
    await world.setStatus(SUBSCRIPTION, subscription, { ...fields, lastUpdated: STARTED_AT, conditions });
  }
}

export async function subscriptions(inside: Inside): Promise<void> {
  const all = (await inside.world.all<Subscription>(SUBSCRIPTION)).filter(
    ({ metadata }) => !metadata.deletionTimestamp,
  );
  const namespaces = [...new Set(all.map(({ metadata }) => metadata.namespace))];
  await Promise.all(
    namespaces.map((namespace) =>
      resolveNamespace(
        namespace,
        all.filter(({ metadata }) => metadata.namespace === namespace),
        inside,
      ),
    ),
  );
}
