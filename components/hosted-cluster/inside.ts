import type { Resource } from "@pulumi/pulumi";
import { GuestCluster } from "../guest/guest-cluster";
import { objectsIn, planGuest } from "../guest/plan";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import type { KubernetesObject } from "../kubernetes/resource";
import { guestCatalogs } from "../mirror/guest-catalogs";
import { apartFromParent } from "../run/deadlocks";
import type { WaitResult } from "../run/failure";
import type { CheckedCluster } from "./checks";
import { lastCompleted } from "./status";

/** What the work inside a cluster waits for. */
interface Outside {
  readonly object: KubernetesObject;
  readonly before: Promise<{ readonly object: LiveCluster; readonly nodes: number } | undefined>;
  /** Starts a wait until the control plane answers. It does not wait for an upgrade to complete. */
  available(): Promise<WaitResult<LiveCluster>>;
  /** `seen` says whether the cluster has any node. */
  readonly pools: Promise<WaitResult<boolean>>;
}

interface Inside {
  readonly networkPlugin: Promise<WaitResult>;
  readonly complete: Promise<WaitResult>;
  countWrites(): Promise<number>;
}

const NOTHING: Promise<WaitResult> = Promise.resolve({ ok: true });
const EMPTY: Inside = { networkPlugin: NOTHING, complete: NOTHING, countWrites: async () => 0 };

/** Declares all that goes inside a cluster. A cluster with nothing to put there is never contacted. */
export function declareInside(
  cluster: CheckedCluster,
  parent: Resource,
  { object, before, available, pools }: Outside,
): Inside {
  const { management, key, settings, platform, resourceName } = cluster;
  const plan = planGuest(settings, guestCatalogs(management.mirror, settings));
  if (objectsIn(plan).length === 0 && !platform.exposeRouter) return EMPTY;
  const isInstalled = before.then((found) => lastCompleted(found?.object) !== undefined);
  // An upgrade may be stuck for lack of ingress or of an operator, so the nodes that a cluster has are enough to go on.
  const nodes = Promise.all([pools, before]).then(([result, found]): WaitResult<boolean> =>
    !result.ok && found?.nodes ? { ok: true, seen: true } : result,
  );
  const args = {
    management,
    key,
    plan,
    controlPlane: available(),
    isInstalled,
    nodes,
    hostedCluster: object,
    adopt: settings.adopt,
  };
  // It waits for the pools, so whatever a pool depends on must not wait for it.
  const guest = apartFromParent(new GuestCluster(`${resourceName}-guest`, args, { parent }));
  const results = Promise.all([guest.complete.done, platform.exposeRouter?.(guest) ?? NOTHING]);
  return {
    // The pools of a running cluster go on whatever its guest does, since scaling may be what mends that.
    networkPlugin: isInstalled.then((is) => (is || plan.beforeNodes.length === 0 ? NOTHING : guest.beforeNodes.done)),
    complete: results.then((all) => all.find(({ ok }) => !ok) ?? NOTHING),
    countWrites: () => guest.remote.countWrites(),
  };
}
