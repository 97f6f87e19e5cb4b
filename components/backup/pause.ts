import type { Excuse } from "../changes/until-object";
import { type ClusterName, controlPlaneOf } from "./names";
import { BACKUP, holdsNamespace, isRunning, type Job } from "./velero";

/** From December 2025 on, the plugin put this on what it paused. */
const PAUSED_BY_ANNOTATION = "oadp.openshift.io/paused-by";

/**
 * Builds of openshift/hypershift-oadp-plugin from before March 2026 pause a cluster and its pools during a backup. They
 * pause its neighbours too, since `updateHypershiftResource` takes all in the namespace. A neighbour's backup excuses
 * only a pause that the plugin has signed.
 */
export function pauseExcuse(cluster: ClusterName, oadpNamespace: string): Excuse {
  return {
    of: { ...BACKUP, namespace: oadpNamespace },
    reason(fault, object, backups) {
      if (!fault.includes("ReconciliationActive=False")) return undefined;
      const isSigned = object.metadata.annotations?.[PAUSED_BY_ANNOTATION] !== undefined;
      const namespace = isSigned ? cluster.namespace : controlPlaneOf(cluster);
      const running = (backups as Job[]).find((backup) => isRunning(backup) && holdsNamespace(backup, namespace));
      return running && `paused while the backup ${running.metadata.name} runs`;
    },
  };
}
