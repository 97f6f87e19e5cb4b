import { controlPlaneNamespace } from "../hypershift/names";
import { valueAt } from "../input/json";
import { type AnyObject, HOSTED_CLUSTER, SECRET } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { ownerOf } from "../management/marks";
import { hasStatus } from "../run/http";
import { type Entries, ETCD_KEY, type KeyKind } from "./kinds";

export interface KeyPlace {
  readonly kind: KeyKind;
  readonly namespace: string;
  readonly clusterName: string;
  /** The Secret that this run writes. A run that was killed before it made the cluster may have left it behind. */
  readonly secretName: string;
  /** For a `secretName` that is only the default name: the Secret counts only if it has this owner's mark. */
  readonly ifOwnedBy?: string;
}

/** A cluster names a Secret that is gone. */
export interface LostKey {
  readonly state: "lost";
  readonly cluster: AnyObject;
  readonly secretName: string;
  /** The control plane's copy of one entry, if it has one that this identity may read. */
  readonly copy?: string;
}

export type LiveKey = { readonly state: "present"; readonly entries: Entries } | { readonly state: "unused" } | LostKey;

/** Where the operator keeps its copy of the key. */
export function copyRef(
  { kind, namespace, clusterName }: KeyPlace,
  secretName: string,
): { namespace: string; name: string } {
  return { namespace: controlPlaneNamespace(namespace, clusterName), name: kind.copy.secret ?? secretName };
}

/**
 * Looks for a generated key on the management cluster. The Secret that the HostedCluster names comes first, since this
 * run may be renaming it.
 */
export async function findKey(live: Snapshot, place: KeyPlace): Promise<LiveKey> {
  const { kind, namespace, clusterName, secretName, ifOwnedBy } = place;
  const cluster = await live.find({ ...HOSTED_CLUSTER, namespace, name: clusterName });
  const named = valueAt(cluster?.spec, kind.field) as string | undefined;
  const inUse = named ? (await live.find({ ...SECRET, namespace, name: named }))?.data : undefined;
  if (cluster && named && !inUse?.[kind.copy.of]) {
    const copy = await live.get({ ...SECRET, ...copyRef(place, named) }).catch((error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
    });
    return { state: "lost", cluster, secretName: named, copy: copy?.data?.[kind.copy.entry] };
  }
  const own = await live.find({ ...SECRET, namespace, name: secretName });
  const leftBehind = !ifOwnedBy || ownerOf(own) === ifOwnedBy ? own?.data : undefined;
  // After a rotation the cluster names a second Secret, but etcd needs the first key for data not yet rewritten.
  const candidates = kind === ETCD_KEY && named !== secretName ? [leftBehind] : [inUse, leftBehind];
  // A Secret with only a public SSH key holds one that the user gave. This run replaces it with a generated pair.
  const whole = candidates.find((data) => kind.entries.every((entry) => data?.[entry]));
  if (!whole) return { state: "unused" };
  return { state: "present", entries: Object.fromEntries(kind.entries.map((entry) => [entry, whole[entry] ?? ""])) };
}
