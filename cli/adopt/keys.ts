import type { SpecKeys } from "../../components/changes/key-table";
import { CLEANUP_ANNOTATION } from "../../components/hosted-cluster/manifest";
import { CLUSTER_KEYS } from "../../components/hosted-cluster/spec-keys";
import type { LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import type { LivePool } from "../../components/hypershift/node-pool-api";
import { deepMerge, type JsonObject, valueAt } from "../../components/input/json";
import type { KubeObject } from "../../components/kubernetes/objects";
import { isOutsider, isPulumi, makerOf, ownerOf } from "../../components/management/marks";
import { POOL_KEYS } from "../../components/node-pool/spec-keys";

// Derives from live objects the keys that every platform has. Whatever those keys miss goes into `overrides` later.

/** Labels and annotations that tools keep for themselves. kubectl's may hold a whole spec, with a proxy's password. */
const BOOKKEEPING =
  /^(kubectl\.kubernetes\.io\/|pulumi-hypershift\/|pulumi\.com\/|velero\.io\/|hypershift\.openshift\.io\/(auto-created-for-infra|HasBeenAvailable|cleanup-cloud-resources|restored-from-backup)$)/;

/** The labels or annotations that people gave an object, by hand or in a stack, as opposed to its controller. */
function ownMetadata({ metadata }: KubeObject, kind: "labels" | "annotations"): JsonObject {
  const byController = (metadata.managedFields ?? [])
    .filter((writer) => !isOutsider(writer) && !isPulumi(writer))
    .flatMap(({ fieldsV1 }) => Object.keys(valueAt(fieldsV1, `f:metadata.f:${kind}`) ?? {}));
  const entries = Object.entries(metadata[kind] ?? {});
  return Object.fromEntries(entries.filter(([key]) => !BOOKKEEPING.test(key) && !byController.includes(`f:${key}`)));
}

/** The keys of a cluster's entry, and the keys that the cluster needs at the top of its stack file. */
export function clusterKeys(live: LiveCluster, ofPlatform: SpecKeys): { cluster: JsonObject; stack: JsonObject } {
  const { spec = {}, metadata } = live;
  const { own, stack } = ofPlatform.read(spec);
  const ofSpec = deepMerge(CLUSTER_KEYS.read(spec).own, own);
  const from = ownerOf(live);
  const cluster = {
    adopt: from ? { from } : true,
    madeBy: makerOf(live),
    namespace: metadata.namespace,
    ...ofSpec,
    labels: ownMetadata(live, "labels"),
    annotations: ownMetadata(live, "annotations"),
    cleanupCloudResources: metadata.annotations?.[CLEANUP_ANNOTATION] === "false" ? false : undefined,
    // Without `false`, the cluster would inherit an SSH key that its stack gets later, which would roll its nodes.
    sshKey: spec.sshKey?.name ? undefined : false,
    // The stack takes over only the etcd key, which must be deleted with the cluster. The rest stay the user's.
    suppliedObjects: Object.keys(ofSpec.objectNames ?? {}).filter((role) => role !== "etcdKey"),
  };
  return { cluster, stack };
}

export function poolKeys({ spec = {} }: LivePool, ofPlatform: SpecKeys, clusterRelease: unknown): JsonObject {
  const keys = { ...POOL_KEYS.read(spec).own, ...ofPlatform.read(spec).own };
  return keys.release === clusterRelease ? { ...keys, release: undefined } : keys;
}
