import { counted } from "../input/counted";
import type { Problem } from "../input/invalid";

/** What a run does to one declared cluster. */
export interface ClusterOutline {
  /** The key under which messages report it, such as `clusters.web`. */
  readonly key: string;
  /** `<namespace>/<name>` of its HostedCluster. */
  readonly id: string;
  readonly isNew: boolean;
  /** What happens to it, as the parts of one line. It is empty if nothing does. */
  readonly effects: readonly string[];
  /** Why the run would stop at this cluster, if the checks did not say so already. */
  readonly refusal?: string;
  readonly replacedNodes: number;
  readonly nodesUpdatedInPlace: number;
  readonly untouchedPools: number;
}

/** A live cluster or pool that is no longer declared. */
export interface Removal {
  /** `<namespace>/<name>` of the HostedCluster, or of the pool's. */
  readonly id: string;
  readonly pool?: { readonly name: string; readonly nodes: number };
  /** A retained cluster keeps running. */
  readonly isLetGo?: boolean;
}

export interface RunOutline {
  readonly clusters: readonly ClusterOutline[];
  readonly removals: readonly Removal[];
  readonly errors: readonly Problem[];
  /** The lines of a rollout's plan. */
  readonly plan: readonly string[];
}

/** What the summary calls a cluster: its key in the stack file, or its resource's name in a program. */
export function labelOf(key: string): string {
  return key.replace(/^clusters\./, "");
}

/** Sorts the keys of the errors by the cluster that they are under. Those of no cluster are under "". */
function refusedKeys({ clusters, errors }: RunOutline): Map<string, Set<string>> {
  const known = new Set(clusters.map(({ key }) => key));
  const byCluster = new Map<string, Set<string>>();
  for (const { key } of errors) {
    const above = key.split(".").map((_, index, parts) => parts.slice(0, index + 1).join("."));
    const cluster = above.find((prefix) => known.has(prefix)) ?? "";
    byCluster.set(cluster, (byCluster.get(cluster) ?? new Set<string>()).add(key));
  }
  return byCluster;
}

function describeRemoval({ id, pool, isLetGo }: Removal, label = id.replace(/.*\//, "")): string {
  if (pool) return `${label}: its pool ${pool.name} WILL BE DELETED with ${counted(pool.nodes, "node")}`;
  if (isLetGo) return `${label}: leaves the stack, and keeps running`;
  return `${label}: WILL BE DELETED with its nodes, its volumes and all its data`;
}

/**
 * The lines that a preview begins with. The workflows find them by the first and the last line, and never cut off one
 * that is marked with `!`.
 */
export function summaryText(run: RunOutline): string {
  const { clusters, removals, plan } = run;
  const refused = refusedKeys(run);
  const labels = new Map(clusters.map(({ id, key }) => [id, labelOf(key)]));
  const leaving = removals.filter(({ pool }) => !pool);
  const droppedPools = removals.filter(({ pool, id }) => pool && labels.has(id));
  const losesPool = new Set(droppedPools.map(({ id }) => id));
  const refusalOf = ({ key, refusal }: ClusterOutline): string | undefined =>
    refusal ?? (refused.has(key) ? `see the errors for ${[...(refused.get(key) ?? [])].join(", ")}` : undefined);
  const accepted = clusters.filter((cluster) => !refusalOf(cluster));
  const existing = accepted.filter(({ isNew }) => !isNew);
  const changed = existing.filter(({ effects, id }) => effects.length > 0 || losesPool.has(id));
  const sum = (of: (cluster: ClusterOutline) => number): number => accepted.reduce((all, one) => all + of(one), 0);

  const totals = Object.entries({
    deleted: leaving.filter(({ isLetGo }) => !isLetGo).length,
    "let go": leaving.filter(({ isLetGo }) => isLetGo).length,
    refused: clusters.length - accepted.length,
    new: accepted.length - existing.length,
    changed: changed.length,
    untouched: existing.length - changed.length,
  }).flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : []));
  const [replaced, inPlace] = [sum((one) => one.replacedNodes), sum((one) => one.nodesUpdatedInPlace)];
  const untouched = sum((one) => one.untouchedPools);
  const headline = [
    `Summary: ${counted(clusters.length + leaving.length, "cluster")}: ${totals.join(", ")}.`,
    droppedPools.length > 0 && `Deletes ${counted(droppedPools.length, "pool")}.`,
    replaced > 0 && `Replaces ${counted(replaced, "node")}.`,
    inPlace > 0 && `Updates ${counted(inPlace, "node")} in place.`,
    refused.size > 0 && "Nothing is applied until the errors are mended.",
  ];
  const urgent = [
    ...[...leaving, ...droppedPools].map((removal) => describeRemoval(removal, labels.get(removal.id))),
    ...clusters.flatMap((one) => (refusalOf(one) ? `${labelOf(one.key)}: REFUSED: ${refusalOf(one)}` : [])),
    ...(refused.has("") ? [`the stack: REFUSED: see the errors for ${[...(refused.get("") ?? [])].join(", ")}`] : []),
  ];
  const changes = accepted
    .filter(({ effects }) => effects.length > 0)
    .map(({ key, effects }) => `${labelOf(key)}: ${effects.join(", ")}`);
  return [
    headline.filter(Boolean).join(" "),
    ...urgent.map((line) => `  ! ${line}`),
    ...[...changes, ...plan].map((line) => `  * ${line}`),
    ...(untouched > 0 ? [`  = ${counted(untouched, "pool")} ${untouched === 1 ? "is" : "are"} untouched`] : []),
    "End of summary.",
  ].join("\n");
}
