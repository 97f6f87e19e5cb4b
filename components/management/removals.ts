import * as pulumi from "@pulumi/pulumi";
import { wouldTakeOthers } from "../hypershift/namespaces";
import type { LivePool } from "../hypershift/node-pool-api";
import type { Problem } from "../input/invalid";
import { type AnyObject, HOSTED_CLUSTER, type Kind, NODE_POOL, qualifiedName } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Report } from "../run/scope";
import { hasFailed, isInline } from "../run/this-run";
import type { Declarations } from "./declarations";
import { isOwnedBy, isReleased, isRetained, ownerOf, type StackMarks } from "./marks";
import type { Summary } from "./summary";
import type { Removal } from "./summary-text";

type IsDeclared = (kind: Kind, object: AnyObject) => boolean;

function fateOf(cluster: AnyObject, marks: StackMarks): string {
  if (!isOwnedBy(cluster, marks))
    return "has this stack's owner, but is not in this state. This run leaves it alone. Declare it to take it back.";
  if (isRetained(cluster))
    return "is no longer declared, and is let go: it keeps running with all that it uses, whatever the rows above say.";
  return (
    "is no longer declared, and WILL BE DELETED with its nodes, its volumes and all its data. If you only renamed its " +
    `key, give it \`name: ${cluster.metadata.name}\`. To keep it, restore it and run \`up\` once with \`onRemove: retain\`.`
  );
}

interface Live {
  readonly clusters: readonly AnyObject[];
  readonly pools: readonly LivePool[];
}

function clusterIdOf({ metadata, spec }: LivePool): string {
  return qualifiedName({ ...metadata, name: String(spec?.clusterName) });
}

/** The program cannot read its state, so it finds what is no longer declared among the live objects, by their marks. */
function undeclared({ clusters, pools }: Live, marks: StackMarks, isDeclared: IsDeclared): Live {
  const dropped = clusters.filter((cluster) => !isDeclared(HOSTED_CLUSTER, cluster));
  const staying = dropped.filter((cluster) => isRetained(cluster) || !isOwnedBy(cluster, marks));
  const stayingIds = new Set(staying.map(({ metadata }) => qualifiedName(metadata)));
  return {
    clusters: dropped.filter((cluster) => ownerOf(cluster) === marks.owner && !isReleased(cluster)),
    pools: pools.filter(
      (pool) => isOwnedBy(pool, marks) && !isDeclared(NODE_POOL, pool) && !stayingIds.has(clusterIdOf(pool)),
    ),
  };
}

/** Warns of the clusters and pools that are no longer declared. */
export function removalWarnings(live: Live, marks: StackMarks, isDeclared: IsDeclared): Problem[] {
  const { clusters, pools } = undeclared(live, marks, isDeclared);
  return [
    ...clusters.map((cluster) => ({
      key: `HostedCluster ${qualifiedName(cluster.metadata)}`,
      message: fateOf(cluster, marks),
    })),
    ...pools.map(({ metadata }) => ({
      key: `NodePool ${qualifiedName(metadata)}`,
      message: `is no longer declared, and WILL BE DELETED with its nodes. If you only renamed its key, give it \`name: ${metadata.name}\`.`,
    })),
  ];
}

function removalsIn(live: Live, marks: StackMarks, isDeclared: IsDeclared): Removal[] {
  const { clusters, pools } = undeclared(live, marks, isDeclared);
  return [
    ...clusters
      .filter((cluster) => isOwnedBy(cluster, marks))
      .map((cluster) => ({ id: qualifiedName(cluster.metadata), isLetGo: isRetained(cluster) })),
    ...pools.map((pool) => ({
      id: clusterIdOf(pool),
      pool: { name: pool.metadata.name, nodes: pool.status?.replicas ?? 0 },
    })),
  ];
}

export async function checkRemovals(
  live: Snapshot,
  marks: StackMarks,
  declarations: Declarations,
  report: Report,
  summary?: Summary,
): Promise<void> {
  const [clusters, pools] = await Promise.all([live.list(HOSTED_CLUSTER), live.list(NODE_POOL)]);
  const isDeclared: IsDeclared = (kind, { metadata: { namespace, name } }) =>
    declarations.has({ ...kind, namespace, name });
  const warnings = (): Problem[] => removalWarnings({ clusters, pools }, marks, isDeclared);
  summary?.addRemovals(() => removalsIn({ clusters, pools }, marks, isDeclared));
  if (!declarations.atOnce && isInline()) {
    for (const { key, message } of warnings()) report.warn(key, `unless it follows an \`await\`, it ${message}`);
    return;
  }
  if (!declarations.atOnce) {
    // Warn at exit, since the program may declare more after an `await`. The engine deletes nothing before then.
    process.once("beforeExit", () => {
      if (!hasFailed()) for (const { key, message } of warnings()) void pulumi.log.warn(`${key}: ${message}`);
    });
    return;
  }
  for (const { key, message } of warnings()) report.warn(key, message);
  for (const cluster of clusters) {
    const leaves = isOwnedBy(cluster, marks) && !isDeclared(HOSTED_CLUSTER, cluster) && !isRetained(cluster);
    const problem = leaves && wouldTakeOthers(cluster, clusters);
    if (problem)
      report.error(`HostedCluster ${qualifiedName(cluster.metadata)}`, `is no longer declared, but ${problem}`);
  }
}
