import { type Finding, finding } from "../../components/diagnosis/finding";
import type { Reader } from "../../components/diagnosis/reader";
import type { Listing } from "../../components/kubernetes/api";
import type { Kind, KubeObject } from "../../components/kubernetes/objects";
import { hasStatus } from "../../components/run/http";

const BACKUP: Kind = { apiVersion: "velero.io/v1", kind: "Backup" };

/** The phases in which Velero leaves a backup that did not succeed. */
const FAILED = ["Failed", "PartiallyFailed", "FailedValidation"];

export type Backup = KubeObject<
  { includedNamespaces?: string[] | null; excludedNamespaces?: string[] | null },
  { phase?: string; completionTimestamp?: string | null }
>;

/** Gives the backups of a namespace that have ended, newest first. */
export type Backups = (namespace: string) => readonly Backup[];

/** A backup that fails validation never starts, and so has no time of completion. */
export function endOf({ metadata, status }: Backup): string {
  return status?.completionTimestamp ?? metadata.creationTimestamp ?? "";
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

function byNamespace(backups: readonly Backup[]): Backups {
  const ended = backups
    .filter(({ status }) => ["Completed", ...FAILED].includes(status?.phase ?? ""))
    .sort((a, b) => Date.parse(endOf(b)) - Date.parse(endOf(a)))
    .map((backup) => {
      const { includedNamespaces, excludedNamespaces } = backup.spec ?? {};
      // A backup that names no namespace takes them all.
      const includes = matcherOf(includedNamespaces?.length ? includedNamespaces : ["*"]);
      return { backup, includes, excludes: matcherOf(excludedNamespaces ?? []) };
    });
  return (namespace) =>
    ended.filter(({ includes, excludes }) => includes(namespace) && !excludes(namespace)).map(({ backup }) => backup);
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
  return backups.find(({ status }) => status?.phase === "Completed");
}

/** Warns if the newest of a cluster's backups has failed. */
export function backupFindings([newest]: readonly Backup[]): Finding[] {
  const phase = newest?.status?.phase ?? "";
  return newest && FAILED.includes(phase)
    ? [finding("warning", `backup ${newest.metadata.name}`, `is the newest, and ended as ${phase}`)]
    : [];
}
