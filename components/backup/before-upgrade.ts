import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { sha256 } from "../input/digest";
import type { Release } from "../input/release";
import { type ObjectRef, refOf } from "../kubernetes/objects";
import { Snapshot } from "../kubernetes/snapshot";
import { annotated } from "../management/ownership";
import { failure } from "../run/failure";
import { unlessMissing } from "../run/http";
import { etcdVolumes, lackOfEtcd } from "./etcd-volumes";
import { jobCompleted, type JobSite, startJob } from "./jobs";
import { backupManifest, type BackupPlan } from "./manifests";
import {
  CLUSTER_LABEL,
  clusterLabel,
  type ClusterName,
  controlPlaneOf,
  ETCD_VOLUMES_ANNOTATION,
  lastNumber,
  shortened,
} from "./names";
import { BACKUP, hasEnded, isCompleted, type Job } from "./velero";

/** How long a backup serves the upgrade that it was taken for, if the run that took it got no further. */
const FRESH_MS = 3_600_000;

export interface Upgrade {
  readonly live: LiveCluster;
  readonly release: Release;
  /** The objects that serve the cluster. */
  readonly objects: readonly ObjectRef[];
  readonly annotations: Record<string, string>;
}

/** The name of this upgrade's backup: one that is under way or fresh, or else the next in its series. */
export function upgradeBackupName(
  cluster: ClusterName,
  { live, release }: Pick<Upgrade, "live" | "release">,
  backups: readonly Job[],
): string {
  const target = (release.version ?? "upgrade").replace(/[^a-z0-9]+/g, "-");
  const series = sha256(`${live.metadata.uid} ${release.image}`).slice(0, 6);
  const stem = `${shortened(`${controlPlaneOf(cluster)}-before-${target}`, 51)}-${series}`;
  const number = lastNumber(
    stem,
    backups.map(({ metadata }) => metadata.name),
  );
  const last = backups.find(({ metadata }) => metadata.name === `${stem}-${number}`);
  const isFresh = isCompleted(last) && Date.now() - Date.parse(last?.status?.completionTimestamp ?? "") < FRESH_MS;
  return `${stem}-${last && (!hasEnded(last) || (isFresh && !lackOfEtcd(last))) ? number : number + 1}`;
}

/** If one run both turns backups on and upgrades, the backup comes before the write that would bring the label. */
async function labelObjects({ api }: JobSite, cluster: ClusterName, objects: readonly ObjectRef[]): Promise<void> {
  const body = JSON.stringify({ metadata: { labels: clusterLabel(cluster) } });
  const details = { method: "PATCH", contentType: "application/merge-patch+json", body };
  for (const ref of objects) await unlessMissing(api.requestFor(ref, "?fieldManager=pulumi-hypershift", details));
}

/** Takes the backup and gives its name, or throws. */
export async function backUpBefore(site: JobSite, plan: BackupPlan, upgrade: Upgrade): Promise<string> {
  if (!upgrade.live.metadata.labels?.[CLUSTER_LABEL]) await labelObjects(site, plan.cluster, upgrade.objects);
  const backups = await site.api.list<Job>({ ...BACKUP, namespace: plan.settings.namespace });
  const name = upgradeBackupName(plan.cluster, upgrade, backups);
  const { length: volumes } = await etcdVolumes(new Snapshot(site.api), plan.cluster);
  const annotations = { ...upgrade.annotations, [ETCD_VOLUMES_ANNOTATION]: String(volumes) };
  const manifest = annotated(backupManifest(plan, name), annotations);
  await startJob(site, manifest);
  await jobCompleted(site, refOf(manifest));
  const backup = await site.api.get<Job>(refOf(manifest));
  const lack = backup ? lackOfEtcd(backup, volumes) : `the backup ${name} was deleted.`;
  if (lack) throw failure(lack);
  return name;
}
