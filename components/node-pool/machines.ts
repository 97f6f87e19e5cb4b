import { nodeCount } from "../changes/forecast";
import { CLUSTER_API } from "../hypershift/cluster-api";
import { controlPlaneNamespace } from "../hypershift/names";
import type { LivePool } from "../hypershift/node-pool-api";
import { messageOf } from "../input/invalid";
import { type Kind, type KubeObject, type ObjectRef, qualifiedName } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { DONE, failing, type Progress, waiting } from "../management/progress";
import { hasStatus } from "../run/http";
import type { Report } from "../run/scope";
import type { PoolPlan } from "./manifest";
import { CURRENT_CONFIG } from "./status";

// A pool's conditions miss some rolls altogether. Cluster API's objects show them all.

const TARGET_CONFIG = "hypershift.openshift.io/nodePoolTargetConfigVersion";
const UPDATE_PROGRESS = "hypershift.openshift.io/nodePoolUpgradeInProgressTrue";
const UPDATE_FAILURE = "hypershift.openshift.io/nodePoolUpgradeInProgressFalse";

/** The Cluster API object that holds a pool's machines: a MachineDeployment, or under `InPlace` a MachineSet. */
export type MachineGroup = KubeObject<
  {
    replicas?: number;
    strategy?: { type?: string };
    template?: {
      spec?: { bootstrap?: { dataSecretName?: string }; infrastructureRef?: { name?: string }; failureDomain?: string };
    };
  },
  {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    availableReplicas?: number;
    v1beta2?: { upToDateReplicas?: number };
  }
>;

export function machineGroupRef({ manifest: { metadata, spec } }: PoolPlan): ObjectRef {
  return {
    apiVersion: CLUSTER_API,
    kind: spec.management?.upgradeType === "InPlace" ? "MachineSet" : "MachineDeployment",
    acrossNamespaces: true,
    namespace: controlPlaneNamespace(metadata.namespace ?? "", String(spec.clusterName)),
    name: metadata.name,
  };
}

/** Lists across all namespaces, because each cluster has its own and would otherwise need its own request. */
export async function findMachineGroup(
  live: Snapshot,
  ref: ObjectRef,
  report: Report,
): Promise<MachineGroup | undefined> {
  const kind: Kind = { apiVersion: ref.apiVersion, kind: ref.kind };
  try {
    const groups = await live.once(`${ref.kind}s by name`, async () => {
      const all = await live.api.list<MachineGroup>(kind);
      return new Map(all.map((group) => [qualifiedName(group.metadata), group]));
    });
    return groups.get(qualifiedName(ref));
  } catch (error) {
    const cause = hasStatus(error, 403) ? "this identity may not list them in all namespaces" : messageOf(error);
    report.note(
      "management",
      `skipped Cluster API's ${ref.kind}s: ${cause}. Rolls are judged by the pools' conditions, which can end a wait early.`,
    );
    return undefined;
  }
}

/** Whether the operator has changed the machine template since `before` in a way that rolls the nodes. */
export function targetChanged(group: MachineGroup, before: MachineGroup, inPlace: boolean): boolean {
  const target = ({ spec }: MachineGroup): string => {
    const { bootstrap, infrastructureRef, failureDomain } = spec?.template?.spec ?? {};
    return [bootstrap?.dataSecretName, ...(inPlace ? [] : [infrastructureRef?.name, failureDomain])].join(" ");
  };
  return target(group) !== target(before);
}

/**
 * Whether the pool's annotation still has the old config hash. The operator updates it a moment after the last node.
 */
export function operatorLags(pool: LivePool, { spec }: MachineGroup): boolean {
  const hash = /^user-data-.*-([0-9a-f]{8})$/.exec(spec?.template?.spec?.bootstrap?.dataSecretName ?? "")?.[1];
  return hash !== undefined && hash !== pool.metadata.annotations?.[CURRENT_CONFIG];
}

function upToDate({ status }: MachineGroup): number {
  // After a conversion from v1beta2, `updatedReplicas` can run ahead of `upToDateReplicas`.
  return Math.min(status?.updatedReplicas ?? 0, status?.v1beta2?.upToDateReplicas ?? Infinity);
}

/** Whether some nodes are not yet what the operator asks for. */
export function isRolling(group: MachineGroup, inPlace: boolean): boolean {
  const { annotations = {} } = group.metadata;
  return inPlace
    ? annotations[CURRENT_CONFIG] !== annotations[TARGET_CONFIG]
    : (group.status?.updatedReplicas ?? 0) < (group.status?.replicas ?? 0);
}

/** Done once no old machine is left. An autoscaled pool may always be adding a machine, so it need not be complete. */
export function assessMachines(group: MachineGroup, inPlace: boolean, autoscaled: boolean): Progress {
  const { generation = 0, annotations = {} } = group.metadata;
  if (inPlace) {
    if (!isRolling(group, inPlace)) return DONE;
    const failure = annotations[UPDATE_FAILURE];
    if (failure) return failing(`its update in place failed: ${failure}`);
    return waiting(annotations[UPDATE_PROGRESS] ?? "updating its nodes in place");
  }
  const { observedGeneration = 0, replicas = 0, availableReplicas = 0 } = group.status ?? {};
  const wanted = group.spec?.replicas ?? 0;
  if (observedGeneration < generation) return waiting("waiting for Cluster API to take up the change");
  if (isRolling(group, inPlace)) {
    const old = replicas - (group.status?.updatedReplicas ?? 0);
    const byHand = group.spec?.strategy?.type === "OnDelete" ? ", which under OnDelete you must delete yourself" : "";
    return waiting(`${upToDate(group)} of ${wanted} new machines made, ${old} old left${byHand}`);
  }
  const complete = [upToDate(group), replicas, availableReplicas].every((count) => count === wanted);
  return complete || (autoscaled && upToDate(group) >= replicas)
    ? DONE
    : waiting(`${availableReplicas} of ${nodeCount(wanted)} ready`);
}
