import type { LiveCluster } from "../hypershift/hosted-cluster-api";
import { controlPlaneNamespace } from "../hypershift/names";
import type { LivePool } from "../hypershift/node-pool-api";
import type { AnyObject, Collection } from "../kubernetes/objects";
import type { Finding } from "./finding";

/** What a platform adds to a cluster's diagnosis. */
export interface PlatformDiagnosis {
  /** The objects that explain this cluster's nodes. They are read with one request. */
  objectsOf(cluster: LiveCluster): Collection | undefined;
  explain(objects: readonly AnyObject[], cluster: LiveCluster, pools: readonly LivePool[]): Finding[];
}

/** What is read for one cluster alone, since a whole fleet has too much of it. It explains faults, and adds none. */
export interface Details {
  readonly pods?: readonly AnyObject[];
  readonly machines?: readonly AnyObject[];
  /** What the platform has found. */
  readonly ofPlatform?: readonly Finding[];
}

/** All that a diagnosis is made from. Whatever could not be read is absent. */
export interface Facts extends Details {
  readonly cluster: LiveCluster;
  readonly pools?: readonly LivePool[];
  /** Whether the stack file asks for at least one node. */
  readonly wantsNodes?: boolean;
}

/** The operator turns the dots of a cluster's name into hyphens. A stack's own clusters have none. */
export function namespaceOfControlPlane({ namespace = "", name }: { namespace?: string; name: string }): string {
  return controlPlaneNamespace(namespace, name.replaceAll(".", "-"));
}

/** The fewest nodes that the pool's spec allows. */
export function leastNodes({ spec }: LivePool): number {
  return spec?.autoScaling?.min ?? spec?.replicas ?? 0;
}

export function readyNodes({ status }: LivePool): number {
  return status?.replicas ?? 0;
}

/** Whether the cluster has no node, and none of its live pools asks for one. */
export function isNodeless(pools: readonly LivePool[] | undefined): boolean {
  return pools !== undefined && pools.every((pool) => leastNodes(pool) === 0 && readyNodes(pool) === 0);
}
