import { isPaused } from "../hosted-cluster/settings";
import { HOSTED_CLUSTER, NAMESPACE, NODE_POOL } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { clusterIdentity } from "../management/steps";
import type { Report } from "../run/scope";
import { etcdVolumes, lackOfEtcd, volumesTaken } from "./etcd-volumes";
import { controlPlaneOf, MAKER_ANNOTATION, MANAGEMENT_ANNOTATION } from "./names";
import { leadsTo } from "./oadp";
import { type Attempt, attemptOf, type RestorePlan } from "./restore-plan";
import { BACKUP, holdsNamespace, isCompleted, type Job, LOCATION, type Location, RESTORE } from "./velero";

const MOST_BACKUPS_NAMED = 3;

export interface CheckedRestore extends RestorePlan {
  /** The key that names the backup, such as `clusters.web.restoreFrom`. */
  readonly key: string;
  readonly madeBy: string;
}

/** Whether Velero has listed the bucket. On a new management cluster, the Backups appear only then. */
export function hasListedBucket(locations: readonly Location[], { settings: { s3 } }: RestorePlan): boolean {
  return locations.some((location) => location.status?.lastSyncedTime && (!s3 || leadsTo(location, s3)));
}

function alternatives(backups: readonly Job[], { cluster }: RestorePlan, etcd: number): string {
  const endOf = ({ status }: Job): string => status?.completionTimestamp ?? "";
  const names = backups
    .filter((backup) => isCompleted(backup) && holdsNamespace(backup, controlPlaneOf(cluster)))
    .filter((backup) => !lackOfEtcd(backup, etcd))
    .sort((a, b) => endOf(b).localeCompare(endOf(a)))
    .slice(0, MOST_BACKUPS_NAMED)
    .map(({ metadata }) => metadata.name);
  return names.length > 0
    ? `Name another. The newest of this cluster: ${names.join(", ")}.`
    : "Velero knows no completed backup of this cluster. To make a new, empty cluster, remove `restoreFrom`.";
}

function backupProblem(
  backup: Job | undefined,
  { backupName, cluster, settings }: RestorePlan,
  etcd: number,
): string | undefined {
  if (!backup)
    return `there is no Backup ${backupName} in the namespace ${settings.namespace}, where Velero lists the bucket once a minute.`;
  const lacking = [controlPlaneOf(cluster), cluster.namespace].find((namespace) => !holdsNamespace(backup, namespace));
  if (lacking) {
    const what = lacking === cluster.namespace ? "its keys" : "its control plane and etcd";
    return `the backup ${backupName} lacks the namespace ${lacking}, which has ${what}.`;
  }
  return isCompleted(backup)
    ? lackOfEtcd(backup, etcd)
    : `the backup ${backupName} is ${backup.status?.phase ?? "New"}, not Completed.`;
}

/** Checks that the named backup can bring this cluster back. `etcd` is how many volumes a live etcd has. */
export async function checkBackup(live: Snapshot, plan: CheckedRestore, report: Report, etcd = 0): Promise<void> {
  const { key, backupName, settings, platform, madeBy } = plan;
  const backups = await live.list<Job>({ ...BACKUP, namespace: settings.namespace });
  const backup = backups.find(({ metadata }) => metadata.name === backupName);
  const problem = backupProblem(backup, plan, etcd);
  if (problem) return report.error(key, `${problem} ${alternatives(backups, plan, etcd)}`);
  // A Schedule is made before etcd has volumes, so its backups do not say how many to expect. The restore finds out.
  if (backup && volumesTaken(backup) === 0)
    report.warn(
      key,
      `the backup ${backupName} took no volume. If etcd had any, its data is lost and the restore stops.`,
    );
  const { [MAKER_ANNOTATION]: maker, [MANAGEMENT_ANNOTATION]: origin } = backup?.metadata.annotations ?? {};
  if (maker && maker !== madeBy)
    report.error(key, `the stack ${maker} made the cluster in this backup. Set \`madeBy: ${maker}\` beside this key.`);
  if (!origin || origin === (await live.once("identity", () => clusterIdentity(live.api)))) return;
  const fact = `the backup ${backupName} was taken on another management cluster`;
  if (platform.staysOnManagement)
    report.error(
      key,
      `${fact}, and HyperShift restores this platform only to the same one. Make a new cluster instead.`,
    );
  else report.warn(key, `${fact}. That one must no longer run this cluster, and its hostnames must now lead here.`);
}

/** Checks the backup while the cluster still exists, so that nobody deletes it for a backup that cannot bring it back. */
export async function checkBackupAhead(live: Snapshot, plan: CheckedRestore, report: Report): Promise<void> {
  const { length: etcd } = await etcdVolumes(live, plan.cluster);
  const warnings: Report = {
    error: (key, message) => report.warn(key, `a restore would fail. Do not delete the cluster: ${message}`),
    warn: (key, message) => report.warn(key, message),
    note: (key, message) => report.note(key, message),
  };
  await checkBackup(live, plan, warnings, etcd);
}

/** Builds of HyperShift's plugin from before March 2026 clear `pausedUntil` in each namespace that a Restore names. */
async function checkPauses(
  live: Snapshot,
  { key, cluster: { namespace } }: CheckedRestore,
  report: Report,
): Promise<void> {
  const paused: string[] = [];
  for (const kind of [HOSTED_CLUSTER, NODE_POOL])
    for (const { metadata, spec } of await live.list({ ...kind, namespace }))
      if (isPaused(spec?.pausedUntil)) paused.push(`${kind.kind} ${metadata.name}`);
  if (paused.length === 0) return;
  report.warn(
    key,
    `HyperShift's plugin, if it is from before March 2026, lifts the pause of these neighbours during a restore: ${paused.join(", ")}. ` +
      "Update OADP first, or pause them again afterwards.",
  );
}

/** Finds the attempt to go on with, and checks that nothing else has left the control plane's namespace behind. */
export async function checkAttempt(live: Snapshot, plan: CheckedRestore, report: Report): Promise<Attempt> {
  const { key, cluster, settings, backupName } = plan;
  const name = controlPlaneOf(cluster);
  const restores = await live.list<Job>({ ...RESTORE, namespace: settings.namespace });
  const namespace = await live.find({ ...NAMESPACE, name });
  const isThere = namespace !== undefined && !namespace.metadata.deletionTimestamp;
  const attempt = attemptOf(cluster, backupName, restores, isThere);
  if (namespace && !isThere) {
    // Velero would wait for it, and give up after ten minutes.
    report.error(
      key,
      `the namespace ${name} is still being deleted. Wait until it is gone. \`kubectl describe namespace ${name}\` says what holds it.`,
    );
  } else if (isThere && !attempt.hasControlPlane) {
    report.error(
      key,
      `the namespace ${name} is left from the old cluster or from a restore that failed, and Velero overwrites no volume. ` +
        "Deleting it as it is can hang, or delete nodes that still run. If you need nothing in it, run " +
        `\`kubectl scale deployment --all --replicas=0 --namespace ${name}\` and wait until those pods are gone, ` +
        `clear the finalizers of its HostedControlPlane and its Cluster API objects, and then run \`kubectl delete namespace ${name}\`.`,
    );
  }
  return attempt;
}

/** What can be checked before the run. The restore checks it again, since this very run may install OADP. */
export async function checkRestore(live: Snapshot, plan: CheckedRestore, report: Report): Promise<void> {
  const { key, backupName, settings, platform } = plan;
  report.note(key, `the cluster is gone, and is restored from the backup ${backupName}. ${platform.nodesAfterRestore}`);
  await checkAttempt(live, plan, report);
  await checkPauses(live, plan, report);
  if (!settings.s3 && !(await live.serves(BACKUP.apiVersion)))
    return report.error(key, "the management cluster has no OADP. Install it, or name the bucket in `backup.s3`.");
  const locations = await live.list<Location>({ ...LOCATION, namespace: settings.namespace });
  if (locations.length > 0 && !(await live.serves(HOSTED_CLUSTER.apiVersion))) {
    report.error(
      key,
      "Velero runs already and HyperShift does not. Velero would skip its kinds, since it looks for new ones only every " +
        "five minutes. Run `pulumi up` once with no clusters, restart Velero's pod, and then restore.",
    );
  }
  const isThere = await live.find({ ...BACKUP, namespace: settings.namespace, name: backupName });
  if (isThere || hasListedBucket(locations, plan) || (!settings.s3 && locations.length === 0))
    await checkBackup(live, plan, report);
  else report.note(key, "the backup is checked once Velero has listed the bucket.");
}
