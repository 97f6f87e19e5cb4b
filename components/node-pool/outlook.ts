import { isDeepStrictEqual } from "node:util";
import { objectsOf, standingOf } from "../changes/confirm-written";
import { sortCauses } from "../changes/due";
import type { Cause, PoolChange } from "../changes/forecast";
import { hasDrifted } from "../changes/standing";
import type { KubernetesObject } from "../kubernetes/resource";

/** How a pool differs from the stack, as the checks found it. */
export interface PoolCauses {
  readonly change: PoolChange;
  /** The causes in `change` that are changes to the pool's cluster. */
  readonly clusterCauses: readonly Cause[];
  /** The causes in `change` that are changes to the pool itself. */
  readonly ownCauses: readonly Cause[];
}

export interface PoolOutlook {
  /** What this run does. Absent for a pool that does not exist and that this run does not make. */
  readonly now?: PoolChange;
  /** What a run with `--refresh` would do, if it would do more than this run because of an edit by hand. */
  readonly afterRefresh?: PoolChange;
}

/**
 * Resolves once the engine has dealt with the pool. Without `mayWrite`, the pool never reaches the engine. `cluster` is
 * absent for a pool that is written ahead of its HostedCluster.
 */
export async function poolOutlook(
  { change, clusterCauses, ownCauses }: PoolCauses,
  pool: KubernetesObject,
  cluster: KubernetesObject | undefined,
  mayWrite: boolean,
): Promise<PoolOutlook> {
  // In `up`, the pools of a cluster that has drifted are not written. A preview goes on, but must forecast the same.
  const isStopped = (await Promise.all((cluster ? objectsOf(cluster) : []).map(standingOf))).some(hasDrifted);
  const standing = mayWrite && !isStopped ? await standingOf(pool) : undefined;
  const ofSpec = ownCauses.filter(({ content }) => !content);
  const sorted = [
    ...(cluster ? [await sortCauses(clusterCauses, cluster)] : []),
    await sortCauses(standing ? ownCauses : ownCauses.filter(({ content }) => content), pool),
    { due: [], afterRefresh: isStopped ? ofSpec : [] },
  ];
  const earlier = change.causes.filter((cause) => !clusterCauses.includes(cause) && !ownCauses.includes(cause));
  const due = [...sorted.flatMap((causes) => causes.due), ...earlier];
  const held = sorted.flatMap((causes) => causes.afterRefresh);

  const { live } = change;
  const now =
    standing?.state === "written" ? { ...change, causes: due } : live && { ...change, size: live.size, causes: due };
  const isHeld = isStopped || (standing !== undefined && hasDrifted(standing));
  const size = isHeld ? change.size : now?.size;
  const doesMore = held.length > 0 || !isDeepStrictEqual(size, now?.size);
  return { now, afterRefresh: doesMore && size ? { ...change, size, causes: [...due, ...held] } : undefined };
}
