import { BACKUP, hasFailed, isCompleted, type Job as Backup, namespaceMatcher } from "../../components/backup/velero";
import { type Finding, finding } from "../../components/diagnosis/finding";
import type { Reader } from "../../components/diagnosis/reader";
import type { Listing } from "../../components/kubernetes/api";
import { hasStatus } from "../../components/run/http";

/** Gives the backups of a namespace that have ended, newest first. */
export type Backups = (namespace: string) => readonly Backup[];

/** A backup that fails validation never starts, and so has no time of completion. */
export function endOf({ metadata, status }: Backup): string {
  return status?.completionTimestamp ?? metadata.creationTimestamp ?? "";
}

function byNamespace(backups: readonly Backup[]): Backups {
  const ended = backups
    .filter((backup) => isCompleted(backup) || hasFailed(backup))
    .sort((a, b) => Date.parse(endOf(b)) - Date.parse(endOf(a)))
    .map((backup) => ({ backup, holds: namespaceMatcher(backup) }));
  return (namespace) => ended.filter(({ holds }) => holds(namespace)).map(({ backup }) => backup);
}

/** Gives nothing if the backups cannot be read. A management cluster without Velero has none. */
export async function readBackups(reader: Reader): Promise<Backups | undefined> {
  try {
    return byNamespace((await reader.api.requestFor<Listing<Backup>>(BACKUP)).items);
  } catch (error) {
    if (hasStatus(error, 404)) return () => [];
    reader.couldNotRead(BACKUP, error);
    return undefined;
  }
}

export function lastCompletedBackup(backups: readonly Backup[]): Backup | undefined {
  return backups.find(isCompleted);
}

/** Warns if the newest of a cluster's backups has failed. */
export function backupFindings([newest]: readonly Backup[]): Finding[] {
  const phase = newest?.status?.phase ?? "";
  return newest && hasFailed(newest)
    ? [finding("warning", `backup ${newest.metadata.name}`, `is the newest, and ended as ${phase}`)]
    : [];
}
