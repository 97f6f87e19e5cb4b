import { type Finding, finding } from "../../components/diagnosis/finding";
import type { Reader } from "../../components/diagnosis/reader";
import type { Listing } from "../../components/kubernetes/api";
import type { Kind, KubeObject } from "../../components/kubernetes/objects";
import { hasStatus } from "../../components/run/http";

const BACKUP: Kind = { apiVersion: "velero.io/v1", kind: "Backup" };

/** The phases in which Velero leaves a backup that did not succeed. */
const FAILED = ["Failed", "PartiallyFailed", "FailedValidation"];

export type Backup = KubeObject<
  { includedNamespaces?: string[] | null },
  { phase?: string; completionTimestamp?: string | null }
>;

/** The backups that have ended, newest first, by each namespace that they name. */
export type Backups = ReadonlyMap<string, readonly Backup[]>;

/** A backup that fails validation never starts, and so has no time of completion. */
export function endOf({ metadata, status }: Backup): string {
  return status?.completionTimestamp ?? metadata.creationTimestamp ?? "";
}

function byNamespace(backups: readonly Backup[]): Backups {
  const index = new Map<string, Backup[]>();
  const ended = backups.filter(({ status }) => ["Completed", ...FAILED].includes(status?.phase ?? ""));
  for (const backup of ended.sort((a, b) => Date.parse(endOf(b)) - Date.parse(endOf(a)))) {
    for (const namespace of backup.spec?.includedNamespaces ?? []) {
      if (!index.has(namespace)) index.set(namespace, []);
      index.get(namespace)?.push(backup);
    }
  }
  return index;
}

/** Gives nothing if the backups cannot be read. A management cluster without Velero has none. */
export async function readBackups(reader: Reader): Promise<Backups | undefined> {
  try {
    return byNamespace((await reader.api.requestFor<Listing<Backup>>(BACKUP)).items);
  } catch (error) {
    if (hasStatus(error, 404)) return new Map();
    reader.couldNotRead(BACKUP, error);
    return undefined;
  }
}

export function lastCompletedBackup(backups: readonly Backup[]): Backup | undefined {
  return backups.find(({ status }) => status?.phase === "Completed");
}

/** Warns if the newest of a cluster's backups has failed. */
export function backupFindings([newest]: readonly Backup[]): Finding[] {
  const phase = newest?.status?.phase ?? "";
  return newest && FAILED.includes(phase)
    ? [finding("warning", `backup ${newest.metadata.name}`, `is the newest, and ended as ${phase}`)]
    : [];
}
