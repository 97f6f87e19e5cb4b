import { isDeepStrictEqual } from "node:util";
import { causeOf, rollingCauses } from "../changes/forecast";
import type { Review } from "../changes/review";
import { NO_HOLD } from "../hosted-cluster/hold";
import type { AnyHostedCluster } from "../hosted-cluster/hosted-cluster";
import type { NamedAttachment } from "../hosted-cluster/manifest";
import { lastCompleted, lastStarted } from "../hosted-cluster/status";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { isOlder, isSameRelease, type Release } from "../input/release";
import type { WaitResult } from "../run/failure";
import type { PoolBefore } from "./live-pool";

/** Which parts of a pool wait for its cluster's turn in a rollout. */
export interface PoolHold {
  /** Whether the stack has a change that rolls its nodes. The NodePool then waits, with any new size. */
  readonly rolls: Promise<boolean>;
  /** Whether it is only made or scaled, and so is written although its HostedCluster waits. */
  readonly goesAhead: Promise<boolean>;
  turnOf(configMap: NamedAttachment): Promise<WaitResult>;
}

const NO = Promise.resolve(false);
const NO_POOL_HOLD: PoolHold = { rolls: NO, goesAhead: NO, turnOf: () => NO_HOLD.turn };

/** Whether the cluster, as it runs now, can have nodes of this release. */
function supports(cluster: LiveCluster | undefined, { image, version }: Release): boolean {
  const completed = lastCompleted(cluster)?.version;
  if (version && completed) return !isOlder(completed, version);
  return isSameRelease(cluster?.spec?.release?.image, image) && lastStarted(cluster) !== undefined;
}

export function poolHold(
  cluster: AnyHostedCluster,
  release: Release,
  review: Review,
  before: Promise<PoolBefore | undefined>,
): PoolHold {
  const { hold } = cluster;
  if (hold === NO_HOLD) return NO_POOL_HOLD;
  const findRoll = async (): Promise<boolean> => {
    const { object, change } = (await before) ?? {};
    if (!object || !change) return false;
    const late = [...(await cluster.lateCauses), ...(await review.onceKnown(object)).map(({ rule }) => causeOf(rule))];
    return rollingCauses({ ...change, causes: [...change.causes, ...late] }).length > 0;
  };
  // An output that fails hides what it would change, so the pool is held to be safe.
  const rolls = findRoll().catch(() => true);
  const findWay = async (): Promise<boolean> => {
    const change = (await before)?.change;
    if (!change || isDeepStrictEqual(change.live?.size, change.size) || !(await hold.holdsObject)) return false;
    // Nodes that boot before a change that rolls every pool would roll too, and nothing would wait for that.
    return !(await hold.rollsAllPools) && !(await rolls) && supports((await cluster.before)?.object, release);
  };
  return {
    rolls,
    goesAhead: findWay(),
    turnOf: ({ name }) =>
      hold.turnIf(
        before.then((found) => Boolean(found && rollingCauses(found.change).some((one) => one.content?.name === name))),
      ),
  };
}
