import type { OperatorCrds } from "../crds/operator-crds";
import type { PlacedCluster } from "../hypershift/namespaces";
import { valueAt } from "../input/json";
import { minorOf, minorsBetween } from "../input/release";
import { CONFIG_MAP, type Metadata } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Ready } from "../run/component";

/** A running HyperShift operator, whoever installs it. */
export interface Operator {
  /** The resources that a cluster depends on. It resolves when the operator runs. */
  readonly ready: Ready;
  /** The releases that it supports, for the checks. It is `undefined` if they are unknown until the operator runs. */
  readonly releases: Promise<SupportedReleases | undefined>;
  /** The CRDs that the clusters' specs are checked against. Without it, the management cluster's live CRDs are used. */
  readonly crds?: OperatorCrds;
  /** Adds a cluster to the operator's checks. `HostedCluster` calls this while it is declared. */
  addCluster?(cluster: PlacedCluster): void;
}

/** A range of minor releases, such as 4.14 to 5.1. */
export interface SupportedReleases {
  readonly oldest?: string;
  readonly newest: string;
}

export async function releasesOfRunning(live: Snapshot, namespace: string): Promise<SupportedReleases | undefined> {
  const listing = await live.get({ ...CONFIG_MAP, namespace, name: "supported-versions" });
  const versions = valueAt(JSON.parse(listing?.data?.["supported-versions"] ?? "{}"), "versions") as
    string[] | undefined;
  const [newest, ...older] = (versions ?? []).toSorted(minorsBetween);
  return newest ? { newest, oldest: older.at(-1) ?? newest } : undefined;
}

/** The `hypershift` CLI annotates the Deployment with its newest supported release, so that is known before it runs. */
export function releasesOfRendered({ annotations }: Pick<Metadata, "annotations">): SupportedReleases | undefined {
  const note = annotations?.["hypershift.openshift.io/install-cli-version"] ?? "";
  const newest = /Latest supported OCP: (\d+\.\d+)/.exec(note)?.[1];
  return newest ? { newest } : undefined;
}

export function unsupportedRelease(version: string, { oldest, newest }: SupportedReleases): string | undefined {
  if (minorsBetween(newest, version) > 0) {
    return `the operator supports releases up to ${newest}, not ${minorOf(version)}. Upgrade the operator, or choose an older release.`;
  }
  if (oldest && minorsBetween(oldest, version) < 0) {
    return `the operator supports ${oldest} to ${newest}, not ${minorOf(version)}. Choose a newer release.`;
  }
  return undefined;
}
