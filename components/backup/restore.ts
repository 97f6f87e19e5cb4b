import * as pulumi from "@pulumi/pulumi";
import { clusterRef } from "../hosted-cluster/claim-problems";
import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { type Manifest, NAMESPACE, type ObjectRef, refOf, SECRET } from "../kubernetes/objects";
import { Snapshot } from "../kubernetes/snapshot";
import { DONE, waiting } from "../management/progress";
import { failure, gate } from "../run/failure";
import type { Report } from "../run/scope";
import { etcdVolumes, lackOfEtcd } from "./etcd-volumes";
import { jobCompleted, type JobSite, startJob } from "./jobs";
import { CLUSTER_LABEL, controlPlaneOf } from "./names";
import { checkAttempt, checkBackup, type CheckedRestore, hasListedBucket } from "./restore-checks";
import { marksManifest, type Part, restoreManifests } from "./restore-plan";
import { BACKUP, type Job, LOCATION, type Location, RESTORE, RESTORE_NAME_LABEL } from "./velero";

/** The Restore that brought a live cluster back, if one did. */
export function restoreOf(cluster: LiveCluster | undefined, namespace: string): ObjectRef | undefined {
  const name = cluster?.metadata.labels?.[RESTORE_NAME_LABEL];
  return name ? { ...RESTORE, namespace, name } : undefined;
}

/** A report for a check that runs in the middle of the run, where its first error ends the restore. */
const STOP_AT_ERROR: Report = {
  error(key, message) {
    throw failure(`${key}: ${message}`);
  },
  warn: (key, message) => void pulumi.log.warn(`${key}: ${message}`),
  note: () => undefined,
};

function bucketListed({ management, subject, shownOn }: JobSite, plan: CheckedRestore): Promise<void> {
  const { namespace } = plan.settings;
  const waitResult = management.until<Job>({
    subject,
    shownOn,
    of: { ...BACKUP, namespace, name: plan.backupName },
    related: { ...LOCATION, namespace },
    timeout: { key: "timeouts.backup", duration: management.timeouts.backup },
    assess: ([backup], locations) =>
      backup || hasListedBucket(locations as Location[], plan) ? DONE : waiting("Velero is listing the bucket"),
  });
  return gate(waitResult, undefined);
}

/** A Restore that finds nothing to restore completes too, so this looks at what it should have brought. */
async function lackOf(
  { api }: JobSite,
  { cluster }: CheckedRestore,
  [part, restore]: [Part, Manifest],
  objects: readonly ObjectRef[],
): Promise<string | undefined> {
  const label = `with the label ${CLUSTER_LABEL}, which a cluster gets from the key \`backup\``;
  if (part === "control-plane")
    return (await api.get({ ...NAMESPACE, name: controlPlaneOf(cluster) }))
      ? undefined
      : "control plane of this cluster";
  if (part === "cluster") return (await api.get(clusterRef(cluster))) ? undefined : `HostedCluster ${label}`;
  const secrets = { ...SECRET, namespace: cluster.namespace };
  const hasSecrets = objects.some(({ kind, namespace }) => kind === secrets.kind && namespace === secrets.namespace);
  if (part !== "keys" || !hasSecrets) return undefined;
  const query = `?labelSelector=${encodeURIComponent(`${RESTORE_NAME_LABEL}=${restore.metadata.name}`)}`;
  return (await api.list(secrets, query)).length > 0 ? undefined : `Secret of this cluster ${label}`;
}

/** A backup holds the claims of etcd's volumes even if it skipped their data, so those that came back tell what it needed. */
async function confirmEtcd({ api }: JobSite, { cluster, settings, backupName, key }: CheckedRestore): Promise<void> {
  const backup = await api.get<Job>({ ...BACKUP, namespace: settings.namespace, name: backupName });
  const { length: volumes } = await etcdVolumes(new Snapshot(api), cluster);
  const lack = backup ? lackOfEtcd(backup, volumes) : `the backup ${backupName} was deleted.`;
  if (lack) throw failure(`${lack} Name another in ${key}.`);
}

/** Restores a cluster, or goes on with the restore of a killed run. `objects` are those that the stack declares for it. */
export async function restoreCluster(
  site: JobSite,
  plan: CheckedRestore,
  objects: readonly ObjectRef[],
): Promise<void> {
  const { api, management } = site;
  const { namespace } = plan.settings;
  await bucketListed(site, plan);
  // The Restores are read before the cluster. One that ends in between then shows as under way, or its cluster is seen.
  const live = new Snapshot(api);
  await live.list({ ...RESTORE, namespace });
  const present = await api.get<LiveCluster>(clusterRef(plan.cluster));
  if (present) {
    const last = restoreOf(present, namespace);
    if (!last) throw failure("somebody has created it during this run.");
    await jobCompleted(site, last);
    return;
  }

  await checkBackup(live, plan, STOP_AT_ERROR);
  const attempt = await checkAttempt(live, plan, STOP_AT_ERROR);
  const marks = marksManifest(plan, attempt.name, await management.writer);
  await api.apply(refOf(marks), JSON.stringify(marks), "pulumi-hypershift");
  for (const [part, restore] of restoreManifests(plan, attempt.name)) {
    await startJob(site, restore);
    await jobCompleted(site, refOf(restore));
    const lack = await lackOf(site, plan, [part, restore], objects);
    if (lack) throw failure(`the backup ${plan.backupName} holds no ${lack}. Name another in ${plan.key}.`);
    if (part === "control-plane") await confirmEtcd(site, plan);
  }
  await api.delete(refOf(marks));
}
