import type { Backups } from "../components/backup/backups";
import { NO_SCHEDULE } from "../components/backup/settings";
import type { Management } from "../components/management/management";
import type { Operator } from "../components/operator/operator";
import type { ClusterConfig, StackConfig } from "../components/platform/config";
import type { FleetRun } from "../components/platform/driver";

/** Gives a cluster's `backups`, if it has any. */
export type BackupsOf = (cluster: ClusterConfig) => Backups | undefined;

/** Declares the stack's `backup`. Without that key, a cluster with `restoreFrom` uses the OADP that runs already. */
export function declareBackups(
  { backup, clusters }: StackConfig,
  management: Management,
  operator: Operator | undefined,
  { nameOf, opts }: FleetRun,
): BackupsOf {
  const needs = ({ restoreFrom }: ClusterConfig): boolean => Boolean(backup ?? restoreFrom);
  if (!backup && !Object.values(clusters).some(needs)) return () => undefined;
  const settings = backup ?? { schedule: NO_SCHEDULE, beforeUpgrade: false };
  // A stack with no backups does not load their code.
  const code = require("../components/backup/backups") as typeof import("../components/backup/backups");
  const backups = new code.Backups(nameOf("backup"), { ...settings, management, operator, configKey: "backup" }, opts);
  return (cluster) => (needs(cluster) ? backups : undefined);
}
