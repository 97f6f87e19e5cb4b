import type { Kind, KubeObject } from "../kubernetes/objects";
import { DONE, failed, failing, type Progress, waiting } from "../management/progress";

// What is read of pkg/apis/velero/v1 in Velero, and of api/v1alpha1 in openshift/oadp-operator.
// `status` reads this file too, so it must not load Pulumi.

const VELERO = "velero.io/v1";

export const BACKUP: Kind = { apiVersion: VELERO, kind: "Backup" };
export const RESTORE: Kind = { apiVersion: VELERO, kind: "Restore" };
export const SCHEDULE: Kind = { apiVersion: VELERO, kind: "Schedule" };
export const LOCATION: Kind = { apiVersion: VELERO, kind: "BackupStorageLocation" };
export const APPLICATION: Kind = { apiVersion: "oadp.openshift.io/v1alpha1", kind: "DataProtectionApplication" };

/** Velero puts it on each object that it restores. */
export const RESTORE_NAME_LABEL = "velero.io/restore-name";

interface JobStatus {
  readonly phase?: string;
  readonly validationErrors?: readonly string[];
  readonly failureReason?: string;
  readonly errors?: number;
  readonly completionTimestamp?: string | null;
  readonly backupItemOperationsCompleted?: number;
  readonly volumeSnapshotsCompleted?: number;
  readonly progress?: {
    readonly totalItems?: number;
    readonly itemsBackedUp?: number;
    readonly itemsRestored?: number;
  };
}

/** A Backup or a Restore. */
export type Job = KubeObject<
  {
    includedNamespaces?: readonly string[] | null;
    excludedNamespaces?: readonly string[] | null;
    storageLocation?: string;
  },
  JobStatus
>;

export type LiveSchedule = KubeObject<
  { template?: { storageLocation?: string } },
  Pick<JobStatus, "phase" | "validationErrors">
>;

export type Location = KubeObject<
  { accessMode?: string; objectStorage?: { bucket?: string; prefix?: string }; config?: Record<string, string> },
  { phase?: string; message?: string; lastSyncedTime?: string }
>;

export type Application = KubeObject<{
  configuration?: {
    nodeAgent?: { enable?: boolean };
    velero?: { defaultPlugins?: readonly string[]; customPlugins?: readonly { name?: string; image?: string }[] };
  };
}>;

export function isCompleted(job: Job | undefined): boolean {
  return job?.status?.phase === "Completed";
}

export function hasFailed({ status }: Job): boolean {
  return ["PartiallyFailed", "Failed", "FailedValidation"].includes(status?.phase ?? "");
}

/** Whether Velero is done with it, for better or worse. */
export function hasEnded(job: Job): boolean {
  return isCompleted(job) || hasFailed(job) || job.status?.phase === "Deleting";
}

/** Whether Velero is working on it, as opposed to having it in its queue. */
export function isRunning({ status }: Job): boolean {
  return /^(InProgress|WaitingForPluginOperations|Finalizing)/.test(status?.phase ?? "");
}

/** Velero takes `*`, `?` and `[a-z]` in a list of namespaces. */
function matcherOf(patterns: readonly string[]): (namespace: string) => boolean {
  const expressions = patterns.flatMap((pattern) => {
    if (!/[*?[]/.test(pattern)) return [];
    try {
      return new RegExp(`^${pattern.replace(/\*+/g, ".*").replaceAll("?", ".")}$`);
    } catch {
      // Velero refuses such a pattern too.
      return [];
    }
  });
  return (namespace) => patterns.includes(namespace) || expressions.some((one) => one.test(namespace));
}

/** Tells which namespaces a backup was told to take. One that names none takes them all. */
export function namespaceMatcher({ spec }: Job): (namespace: string) => boolean {
  const includes = matcherOf(spec?.includedNamespaces?.length ? spec.includedNamespaces : ["*"]);
  const excludes = matcherOf(spec?.excludedNamespaces ?? []);
  return (namespace) => includes(namespace) && !excludes(namespace);
}

export function holdsNamespace(backup: Job, namespace: string): boolean {
  return namespaceMatcher(backup)(namespace);
}

export function assessJob(verb: "backup" | "restore", job: Job): Progress {
  const { name, namespace } = job.metadata;
  const { phase = "New", validationErrors = [], failureReason, errors, progress } = job.status ?? {};
  if (isCompleted(job)) return DONE;
  if (!hasEnded(job)) {
    const done = progress?.itemsBackedUp ?? progress?.itemsRestored ?? 0;
    const count = progress?.totalItems ? `, ${done} of ${progress.totalItems} objects` : "";
    return waiting(`the ${verb} ${name} is ${phase}${count}`, `see the pod velero in the namespace ${namespace}`);
  }
  const causes = [...validationErrors, failureReason, errors && `errors: ${errors}`].filter(Boolean).join("; ");
  // A job that fails its validation never starts, and so has no log.
  const log = validationErrors.length > 0 ? "" : ` See \`velero ${verb} logs ${name} --namespace ${namespace}\`.`;
  return failed(`the ${verb} ${name} ended as ${phase}${causes && ` (${causes})`}.${log}`);
}

export function assessSchedule({ status }: LiveSchedule): Progress {
  if (status?.phase === "Enabled") return DONE;
  return status?.phase === "FailedValidation"
    ? failing(`Velero refuses it: ${status.validationErrors?.join("; ")}. Correct the schedule.`)
    : waiting("Velero has not seen it yet");
}

export function assessLocation(location: Location): Progress {
  const { phase, message = "it gives no reason" } = location.status ?? {};
  if (phase === "Available") return DONE;
  return phase === "Unavailable"
    ? failing(`the location ${location.metadata.name} is unavailable: ${message}`)
    : waiting(`Velero has not tried the location ${location.metadata.name} yet`);
}
