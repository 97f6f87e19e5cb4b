import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { namespacesOf, type PlacedCluster, placeOfLive } from "../hypershift/namespaces";
import { type Concern, isBelow, refusedIfNew } from "../input/concerns";
import { type AnyObject, HOSTED_CLUSTER, NAMESPACE, qualifiedName } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { reportConcerns } from "../run/concerns";
import type { Report } from "../run/scope";
import { clusterNameConcerns, klusterletNamespace, takenForKlusterlet, takenNamespace } from "./cluster-names";
import { MANAGED_CLUSTER } from "./manifests";
import type { MceSettings } from "./settings";

const RETAINED = "open-cluster-management.io/retain-namespace";
const IMPORTED = "cluster.open-cluster-management.io/managedCluster";
const DEPLOY_MODE = "import.open-cluster-management.io/klusterlet-deploy-mode";

function isRetained(namespace: AnyObject | undefined): boolean {
  return RETAINED in (namespace?.metadata.annotations ?? {});
}

function howToRetain(namespace: string): string {
  return `keep the namespace with \`kubectl annotate namespace ${namespace} ${RETAINED}=\``;
}

function createdAt(object: AnyObject): number {
  return Date.parse(object.metadata.creationTimestamp ?? "");
}

/** Why MCE should not take over the namespace that has this cluster's name. `own` is the live cluster, if it exists. */
async function namespaceProblem(live: Snapshot, name: string, own: AnyObject | undefined): Promise<string | undefined> {
  const namespace = await live.find({ ...NAMESPACE, name });
  if (!namespace || namespace.metadata.deletionTimestamp) return undefined;
  if (own) {
    // MCE makes the namespace after the cluster, so an older namespace was made for something else.
    if (isRetained(namespace) || createdAt(namespace) >= createdAt(own)) return undefined;
    return `${takenNamespace(name, "is older than the cluster")} If you need it, ${howToRetain(name)}.`;
  }
  if (namespace.metadata.labels?.[IMPORTED]) {
    // The namespace of a hosted cluster that was just deleted lingers for a while, and belongs to MCE already.
    const managed = await live.find({ ...MANAGED_CLUSTER, name });
    if (!managed || managed.metadata.annotations?.[DEPLOY_MODE] === "Hosted") return undefined;
    return `the engine manages another cluster under the name ${name}. Give this one another name.`;
  }
  if (isRetained(namespace)) return undefined;
  return `${takenNamespace(name, "exists")} Give the cluster another name, or ${howToRetain(name)}.`;
}

/** Finds clashes over klusterlet namespaces between a cluster and live clusters that the program does not declare. */
function klusterletConcerns(cluster: PlacedCluster, others: readonly PlacedCluster[]): Concern[] {
  const { key, name } = cluster;
  return others.flatMap((other) => {
    const holds = namespacesOf(other).some(([, namespace]) => namespace === klusterletNamespace(name));
    const inside = namespacesOf(cluster).filter(([, namespace]) => namespace === klusterletNamespace(other.name));
    return [
      ...(holds
        ? [refusedIfNew(key, `${takenForKlusterlet(name, `is in use by ${other.key}`)} Give the cluster another name.`)]
        : []),
      ...inside.map(([field]) =>
        refusedIfNew(`${key}.${field}`, `${takenForKlusterlet(other.name, "is not free")} Choose another.`),
      ),
    ];
  });
}

/** Checks the names of a stack's clusters against each other, and against the live clusters and namespaces. */
export async function checkImports(
  live: Snapshot,
  clusters: readonly PlacedCluster[],
  settings: MceSettings,
  report: Report,
): Promise<void> {
  const byName = new Map<string, LiveCluster[]>();
  for (const found of await live.list<LiveCluster>(HOSTED_CLUSTER))
    byName.set(found.metadata.name, [...(byName.get(found.metadata.name) ?? []), found]);
  const amongThemselves = clusterNameConcerns(clusters, settings);
  const declared = new Set(clusters.map(qualifiedName));
  const others = [...byName.values()]
    .flat()
    .filter(({ metadata }) => !declared.has(qualifiedName(metadata)))
    .map((found) => placeOfLive(found, "the hosted cluster"));

  for (const cluster of clusters) {
    const { key, name } = cluster;
    const own = byName.get(name)?.find(({ metadata }) => metadata.namespace === cluster.namespace);
    const namesake = byName.get(name)?.find((found) => found !== own);
    const concerns = amongThemselves.filter((concern) => isBelow(key, concern));
    const problem = namesake
      ? `the hosted cluster ${qualifiedName(namesake.metadata)} has this name too. The engine knows clusters by name alone, so deleting either one detaches the other. Give the cluster another name.`
      : concerns.length === 0 && (await namespaceProblem(live, name, own));
    if (problem) concerns.push(refusedIfNew(key, problem));

    for (const [field, namespace] of namespacesOf(cluster)) {
      const [taker] = namespace === name ? [] : (byName.get(namespace) ?? []);
      if (!taker || isRetained(await live.find({ ...NAMESPACE, name: namespace }))) continue;
      const taken = takenNamespace(namespace, `has the name of the hosted cluster ${qualifiedName(taker.metadata)}`);
      concerns.push(refusedIfNew(`${key}.${field}`, `${taken} Choose another, or ${howToRetain(namespace)}.`));
    }
    reportConcerns([...concerns, ...klusterletConcerns(cluster, others)], !own, report);
  }
}
