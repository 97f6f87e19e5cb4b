import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import type { LivePool } from "../hypershift/node-pool-api";
import type { KubeApi } from "../kubernetes/api";
import { HOSTED_CLUSTER, NODE_POOL } from "../kubernetes/objects";
import { diagnose } from "./diagnose";
import type { PlatformDiagnosis } from "./facts";
import { Reader } from "./reader";
import type { Limits } from "./time";

/** What a wait that timed out was about. */
export interface Stuck {
  readonly namespace: string;
  readonly cluster: string;
  /** For a pool's wait. The cluster's other pools are then left out. */
  readonly pool?: string;
  readonly limits: Limits;
  readonly platform?: PlatformDiagnosis;
}

/** The lines that `status` would print for the cluster. */
export async function diagnoseLive(api: KubeApi, stuck: Stuck): Promise<string[]> {
  const { namespace, limits, platform } = stuck;
  const reader = new Reader(api);
  const [cluster, all] = await Promise.all([
    api.get<LiveCluster>({ ...HOSTED_CLUSTER, namespace, name: stuck.cluster }),
    reader.list<LivePool>({ ...NODE_POOL, namespace }),
  ]);
  if (!cluster) return [];
  const pools = all?.filter(
    ({ metadata, spec }) => spec?.clusterName === stuck.cluster && (!stuck.pool || metadata.name === stuck.pool),
  );
  const details = await reader.details(cluster, pools ?? [], platform);
  const findings = diagnose({ cluster, pools, ...details }, { now: Date.now(), limits });
  return [...findings.map(({ subject, message }) => `${subject}: ${message}`), ...reader.notes];
}
