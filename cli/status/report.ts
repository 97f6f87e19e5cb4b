import { atMost, type Finding } from "../../components/diagnosis/finding";
import { roughly } from "../../components/diagnosis/time";
import { qualifiedName } from "../../components/kubernetes/objects";
import { isNearItsEnd } from "./certificates";
import type { ClusterStatus } from "./cluster-status";
import type { PoolStatus } from "./pool-status";
import type { FleetStatus } from "./survey";

/** What the plain text and the Markdown both say, before either gives it a form. */
export interface Report {
  readonly headline: string;
  /** The first row has the headings. */
  readonly table: readonly (readonly string[])[];
  readonly sections: readonly { readonly title: string; readonly findings: readonly Finding[] }[];
  readonly notes: readonly string[];
}

const HEADINGS = ["CLUSTER", "POOL", "STATUS", "VERSION", "WANTED", "NODES", "ROLLING", "CERTIFICATES", "BACKUP"];

/** For each cluster of a fleet. One cluster alone gets all its findings. */
const MOST_FINDINGS = 3;

/** What a cell shows if its value could not be read. */
const UNKNOWN = "?";

function titleOf(cluster: ClusterStatus): string {
  const { key, name } = cluster;
  return key === undefined ? qualifiedName(cluster) : key === name ? key : `${key} (${name})`;
}

function nodesCell(pools: readonly PoolStatus[]): string {
  const [ready, min, max] = (["ready", "min", "max"] as const).map((count) =>
    pools.reduce((sum, { nodes }) => sum + (nodes?.[count] ?? 0), 0),
  );
  return `${ready}/${min === max ? min : `${min}-${max}`}`;
}

function certificatesCell({ certificates }: ClusterStatus): string {
  const [first, ...more] = certificates.filter(isNearItsEnd);
  if (!first) return certificates.some(({ expires }) => !expires) ? UNKNOWN : certificates.length > 0 ? "ok" : "-";
  const { purpose, daysLeft = 0 } = first;
  return `${purpose} ${daysLeft < 0 ? "expired" : `${daysLeft}d left`}${more.length > 0 ? `, +${more.length}` : ""}`;
}

function backupCell({ lastBackup }: ClusterStatus, now: number): string {
  if (lastBackup === undefined) return UNKNOWN;
  return lastBackup ? `${roughly(now - Date.parse(lastBackup.completed))} ago` : "none";
}

function rowsOf(cluster: ClusterStatus, now: number): string[][] {
  const cells = (one: ClusterStatus | PoolStatus, pools: readonly PoolStatus[]): string[] => [
    one.state,
    one.version ?? "-",
    one.wantedVersion ?? "-",
    one.state === "missing" ? "-" : nodesCell(pools),
    one.rolling ?? "-",
  ];
  return [
    [titleOf(cluster), "", ...cells(cluster, cluster.pools), certificatesCell(cluster), backupCell(cluster, now)],
    ...cluster.pools.map((pool) => ["", pool.name, ...cells(pool, [pool]), "", ""]),
  ];
}

function headlineOf({ clusters }: FleetStatus): string {
  if (clusters.length === 0) return "There are no hosted clusters.";
  const states = [...clusters].sort((a, b) => Number(a.healthy) - Number(b.healthy)).map(({ state }) => state);
  const counts = [...new Set(states)].map((state) => `${states.filter((one) => one === state).length} ${state}`);
  return `${clusters.length} ${clusters.length === 1 ? "cluster" : "clusters"}: ${counts.join(", ")}.`;
}

/** In a fleet, a cluster shows its first faults, and then its warnings. */
function mainFindings({ findings }: ClusterStatus): Finding[] {
  const main = ["fault", "warning"].flatMap((wanted) => findings.filter(({ level }) => level === wanted));
  return atMost(MOST_FINDINGS, "findings", main);
}

/** `isDetailed` says that the user has named one cluster. */
export function reportOf(status: FleetStatus, isDetailed: boolean): Report {
  const { clusters, notes } = status;
  const hasMore = !isDetailed && clusters.some(({ state }) => state === "unhealthy");
  return {
    headline: headlineOf(status),
    table: clusters.length > 0 ? [HEADINGS, ...clusters.flatMap((one) => rowsOf(one, Date.parse(status.time)))] : [],
    sections: [...clusters]
      .sort((a, b) => Number(a.healthy) - Number(b.healthy))
      .map((one) => ({ title: titleOf(one), findings: isDetailed ? one.findings : mainFindings(one) }))
      .filter(({ findings }) => findings.length > 0),
    notes: [...notes, ...(hasMore ? ["Add a cluster's name to the command to see its pods and machines."] : [])],
  };
}
