import { sha256 } from "../input/digest";
import type { JsonObject } from "../input/json";
import { CONFIG_MAP, type Manifest } from "../kubernetes/objects";
import { RELEASED_ANNOTATION, STACK_ID_ANNOTATION, type StackMarks } from "../management/marks";
import { STACK_LABEL } from "../run/mark";
import { type BackupPlan, CLUSTER_RESOURCES } from "./manifests";
import { clusterLabel, type ClusterName, controlPlaneOf, lastNumber, shortened } from "./names";
import { hasEnded, isCompleted, type Job, RESTORE } from "./velero";

// `hypershift create oadp-restore` makes one Restore of whole namespaces, which would overwrite or revive the cluster's
// neighbours. A label selector holds for all namespaces of a Restore, and the operator's objects lack our label. So a
// cluster comes back in parts, each with a Restore of its own.

/** The parts, in their order. The HostedCluster comes last, so the operator finds etcd's data and the keys in place. */
export type Part = "keys" | "hosts" | "control-plane" | "cluster";

/** What upstream never restores. */
const NEVER_RESTORED = [
  ...["nodes", "events", "events.events.k8s.io", "backups.velero.io", "restores.velero.io"],
  ...["resticrepositories.velero.io", "csinodes.storage.k8s.io", "volumeattachments.storage.k8s.io"],
  "backuprepositories.velero.io",
];

export interface RestorePlan extends BackupPlan {
  readonly backupName: string;
}

/** One try at restoring a cluster. Its Restores are named `<name>-<part>`. */
export interface Attempt {
  readonly name: string;
  /** Whether it has got as far as the control plane, whose namespace may then exist. */
  readonly hasControlPlane: boolean;
}

/** The attempt that a killed run left unfinished, or else a new one. */
export function attemptOf(
  cluster: ClusterName,
  backupName: string,
  restores: readonly Job[],
  hasNamespace: boolean,
): Attempt {
  const stem = `${shortened(controlPlaneOf(cluster), 37)}-${sha256(backupName).slice(0, 6)}`;
  const number = lastNumber(
    stem,
    restores.map(({ metadata }) => metadata.name),
  );
  const name = `${stem}-${number}`;
  const begun = restores.filter(({ metadata }) => metadata.name.startsWith(`${name}-`));
  const part = (which: Part): Job | undefined => begun.find(({ metadata }) => metadata.name === `${name}-${which}`);
  const isOver =
    begun.length === 0 ||
    begun.some((restore) => hasEnded(restore) && !isCompleted(restore)) ||
    isCompleted(part("cluster")) ||
    (isCompleted(part("control-plane")) && !hasNamespace);
  return isOver
    ? { name: `${stem}-${number + 1}`, hasControlPlane: false }
    : { name, hasControlPlane: part("control-plane") !== undefined };
}

function scopes({ cluster, platform: { namespaces = [] } }: RestorePlan): [Part, JsonObject][] {
  const own = { matchLabels: clusterLabel(cluster) };
  const labelled = { includedNamespaces: [cluster.namespace], labelSelector: own };
  const shared = namespaces.filter((one) => one.shared || one.name === cluster.namespace);
  const whole = namespaces.filter((one) => !shared.includes(one)).map(({ name }) => name);
  const members = shared.flatMap(({ memberLabel }) =>
    memberLabel ? [{ matchLabels: { [memberLabel]: controlPlaneOf(cluster) } }] : [],
  );
  const excludedResources = [...NEVER_RESTORED, ...CLUSTER_RESOURCES];
  const hosts = {
    includedNamespaces: shared.map(({ name }) => name),
    orLabelSelectors: [own, ...members],
    excludedResources,
    // A host that this cluster had may be a neighbour's by now.
    existingResourcePolicy: "none",
  };
  return [
    ["keys", { ...labelled, includedResources: ["secrets", "configmaps"] }],
    ...(shared.length > 0 ? [["hosts", hosts] satisfies [Part, JsonObject]] : []),
    ["control-plane", { includedNamespaces: [controlPlaneOf(cluster), ...whole], excludedResources }],
    ["cluster", { ...labelled, includedResources: CLUSTER_RESOURCES }],
  ];
}

/** The Restores of one attempt, to be run one after the other. */
export function restoreManifests(plan: RestorePlan, attempt: string): [Part, Manifest][] {
  const common = {
    backupName: plan.backupName,
    excludedResources: NEVER_RESTORED,
    existingResourcePolicy: "update",
    preserveNodePorts: true,
    restorePVs: true,
    resourceModifier: { kind: "configmap", name: attempt },
  };
  return scopes(plan).map(([part, scope]) => {
    const metadata = { name: `${attempt}-${part}`, namespace: plan.settings.namespace };
    return [part, { ...RESTORE, metadata, spec: { ...common, ...scope } }];
  });
}

/**
 * Has Velero give the cluster's objects this state's marks as it restores them. After a lost state they would else
 * belong to another, and a run that was killed could not go on.
 */
export function marksManifest({ cluster, settings }: RestorePlan, attempt: string, marks: StackMarks): Manifest {
  const annotations = { [STACK_ID_ANNOTATION]: marks.stackId, [RELEASED_ANNOTATION]: null };
  const rule = {
    conditions: { groupResource: "**", labelSelector: { matchLabels: clusterLabel(cluster) } },
    mergePatches: [
      { patchData: JSON.stringify({ metadata: { labels: { [STACK_LABEL]: marks.owner }, annotations } }) },
    ],
  };
  return {
    ...CONFIG_MAP,
    metadata: { name: attempt, namespace: settings.namespace },
    data: { "modifiers.yaml": JSON.stringify({ version: "v1", resourceModifierRules: [rule] }) },
  };
}
