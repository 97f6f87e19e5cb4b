import type { AnyObject, Kind, KubeObject } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { storageClass } from "../management/requirements";
import type { Report } from "../run/scope";
import { type ClusterName, controlPlaneOf, ETCD_VOLUMES_ANNOTATION } from "./names";
import type { Job } from "./velero";

// Velero skips a volume that it cannot snapshot, and still calls the backup Completed. See `validatePVCandPV` in its
// pkg/backup/actions/csi. A restore then makes the volume anew, and etcd is empty.

const VOLUME_CLAIM: Kind = { apiVersion: "v1", kind: "PersistentVolumeClaim" };
const SNAPSHOT_CLASS: Kind = { apiVersion: "snapshot.storage.k8s.io/v1", kind: "VolumeSnapshotClass" };
const CHOSEN_LABEL = "velero.io/csi-volumesnapshot-class";

type VolumeClaim = KubeObject<{ storageClassName?: string }>;
type StorageClass = AnyObject & { readonly provisioner?: string };
type SnapshotClass = AnyObject & { readonly driver?: string };

/** The claims of etcd's StatefulSets, whose template is called `data`. */
export async function etcdVolumes(live: Snapshot, cluster: ClusterName): Promise<VolumeClaim[]> {
  const claims = await live.list<VolumeClaim>({ ...VOLUME_CLAIM, namespace: controlPlaneOf(cluster) });
  return claims.filter(({ metadata }) => metadata.name.startsWith("data-etcd-"));
}

/** Moving a CSI snapshot to the bucket is one operation. A cloud's own snapshots are counted apart. */
export function volumesTaken({ status }: Job): number {
  return (status?.backupItemOperationsCompleted ?? 0) + (status?.volumeSnapshotsCompleted ?? 0);
}

/** Why a completed backup cannot hold etcd. `seen` is how many volumes of etcd the caller has found. */
export function lackOfEtcd(backup: Job, seen = 0): string | undefined {
  const needed = Number(backup.metadata.annotations?.[ETCD_VOLUMES_ANNOTATION]) || seen;
  const taken = volumesTaken(backup);
  return taken < needed
    ? `the backup ${backup.metadata.name} lacks etcd's data: it took ${taken} volumes, and etcd has ${needed}. Velero skips a volume that has no CSI driver.`
    : undefined;
}

/** After `GetVolumeSnapshotClassForStorageClass` in Velero, which does not choose among equals. */
function hasChoice(classes: readonly SnapshotClass[]): boolean {
  const isChosen = ({ metadata: { labels = {}, annotations = {} } }: SnapshotClass): boolean =>
    CHOSEN_LABEL in labels || "snapshot.storage.kubernetes.io/is-default-class" in annotations;
  return classes.length === 1 || classes.some(isChosen);
}

export interface EtcdStorage {
  readonly key: string;
  readonly cluster: ClusterName;
  /** The class that the cluster asks for. Without one, it gets the default. */
  readonly storageClassName?: string;
}

/** Checks that Velero can snapshot etcd. It only warns while etcd has no volume, and so no data to lose. */
export async function checkSnapshots(
  live: Snapshot,
  { key, cluster, storageClassName }: EtcdStorage,
  report: Report,
): Promise<void> {
  const [volumes, snapshotClasses] = await Promise.all([
    etcdVolumes(live, cluster),
    live.list<SnapshotClass>(SNAPSHOT_CLASS),
  ]);
  const names = volumes.length > 0 ? volumes.map(({ spec }) => spec?.storageClassName) : [storageClassName];
  for (const name of new Set(names)) {
    const storage: StorageClass | undefined = await storageClass(live, name);
    // The cluster's own checks report a class that is missing.
    if (!storage || hasChoice(snapshotClasses.filter(({ driver }) => driver === storage.provisioner))) continue;
    report[volumes.length > 0 ? "error" : "warn"](
      key,
      `no backup can hold its etcd, since Velero finds no VolumeSnapshotClass for the StorageClass ${storage.metadata.name}. ` +
        `Give the driver ${storage.provisioner} one with the label ${CHOSEN_LABEL}. If it has no CSI snapshots, remove \`backup\`.`,
    );
  }
}
