import { isOlder, minorOf, minorsBetween } from "../input/release";

const MOST_MINORS_BEHIND = 3;

/** `started` is the newest version that began to roll out, and `completed` the newest that finished. */
export function upgradeProblem(wanted: string, started: string, completed = started): string | undefined {
  if (isOlder(wanted, started)) {
    return `cannot go back from ${started} to ${wanted}: OpenShift has no downgrades. Restore ${started}, or choose a later release.`;
  }
  if (minorsBetween(completed, wanted) > 1) {
    return `cannot go from ${completed} to ${wanted}, which skips a minor release. Upgrade to the one after ${minorOf(completed)} first, and let it complete.`;
  }
  return undefined;
}

export function skewProblem(pool: string | undefined, controlPlane: string | undefined): string | undefined {
  if (!pool || !controlPlane) return undefined;
  if (isOlder(controlPlane, pool)) {
    return `${pool} is ahead of its control plane's ${controlPlane}. Raise the cluster's release first.`;
  }
  if (minorsBetween(pool, controlPlane) > MOST_MINORS_BEHIND) {
    return `${pool} is more than ${MOST_MINORS_BEHIND} minor releases behind its control plane's ${controlPlane}. Raise the pool's release.`;
  }
  return undefined;
}
