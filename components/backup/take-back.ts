import * as pulumi from "@pulumi/pulumi";
import type { BackedUpCluster } from "../hosted-cluster/backups";
import { clusterRef, strayPool } from "../hosted-cluster/claim-problems";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { isSameRelease } from "../input/release";
import { type Manifest, NODE_POOL, type ObjectRef, refOf } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { annotated, FIELD_MANAGER_ANNOTATION, fieldManagerOf } from "../management/ownership";
import { failure } from "../run/failure";
import { unknownInPreview } from "../run/values";
import type { ClusterName } from "./names";
import { RESTORE_NAME_LABEL } from "./velero";

/**
 * The uid of a HostedCluster that Velero restored, on each of its objects. The engine writes an object only when its
 * inputs change, and this changes them once after each restore. So the stack wins over an older backup.
 */
const RESTORED_ANNOTATION = "pulumi-hypershift/restored-as";

/** The cluster as the stack finds it when it may write. */
export type Found =
  /** A preview of a restore. */
  | { readonly state: "pending" }
  | { readonly state: "untouched"; readonly cluster?: LiveCluster }
  | { readonly state: "restored"; readonly cluster?: LiveCluster; readonly live: Snapshot };

function restoredAs(cluster: LiveCluster | undefined): string | undefined {
  return cluster?.metadata.labels?.[RESTORE_NAME_LABEL] ? cluster.metadata.uid : undefined;
}

/** Makes the engine write over an object that was restored, under the field manager that the backup has. */
export function takenBack(manifest: Manifest, finding: Promise<Found>): Manifest {
  const restoredCopy = finding.then((found) =>
    found.state === "restored" ? found.live.get(refOf(manifest)) : undefined,
  );
  const mark = finding.then(async (found): Promise<pulumi.Input<string | undefined>> => {
    // With an unknown input, the provider does not try to update an object that is gone.
    if (found.state === "pending") return unknownInPreview<string>(Promise.resolve(undefined));
    // For the same reason, what the backup lacks is left as it is in the state. Its wait reports it as missing.
    return found.state === "restored" && !(await restoredCopy) ? undefined : restoredAs(found.cluster);
  });
  const usualManager = manifest.metadata.annotations?.[FIELD_MANAGER_ANNOTATION];
  return annotated(manifest, {
    [RESTORED_ANNOTATION]: pulumi.output(mark) as pulumi.Output<string | undefined>,
    [FIELD_MANAGER_ANNOTATION]: restoredCopy.then((copy) => fieldManagerOf(copy) ?? usualManager),
  });
}

/**
 * Throws if the stack must not be written over what came back. The checks ran while the cluster was gone, so they have
 * not compared the two. Those of the next run will.
 */
export async function compareRestored(
  live: Snapshot,
  name: ClusterName,
  { release, review }: Pick<BackedUpCluster, "release" | "review">,
  objects: readonly ObjectRef[],
): Promise<void> {
  const cluster = await live.get<LiveCluster>(clusterRef(name));
  const image = cluster?.spec?.release?.image;
  if (!isSameRelease(image, release.image)) {
    throw failure(
      `it is restored with the release ${image}, and the stack says ${release.image}. ` +
        "Set its `release` to the restored one to stay there, or leave it to upgrade.",
    );
  }
  await review.beforeWriting(Promise.resolve(cluster));
  const pools = await live.list({ ...NODE_POOL, namespace: name.namespace });
  const stray = pools.find(
    ({ spec, metadata }) =>
      spec?.clusterName === name.name &&
      !objects.some((ref) => ref.kind === NODE_POOL.kind && ref.name === metadata.name),
  );
  if (stray) throw failure(`it is restored, but ${strayPool(stray)}`);
}
