import { controlPlaneNamespace } from "../hypershift/names";
import { sha256 } from "../input/digest";

export interface ClusterName {
  readonly namespace: string;
  readonly name: string;
}

/**
 * On all that a restore must bring back from a namespace that clusters share. Its value is the control plane's
 * namespace, which no two clusters have in common. Backups hold it, so it can never change.
 */
export const CLUSTER_LABEL = "pulumi-hypershift/backed-up-with";

/** On a Backup: what a restore must know before it has read anything from the bucket. */
export const INFRA_ID_ANNOTATION = "pulumi-hypershift/infra-id";
export const MAKER_ANNOTATION = "pulumi-hypershift/cluster-made-by";
export const MANAGEMENT_ANNOTATION = "pulumi-hypershift/management-cluster";
/** On the Backup before an upgrade: how many volumes etcd had then. */
export const ETCD_VOLUMES_ANNOTATION = "pulumi-hypershift/etcd-volumes";

export function controlPlaneOf({ namespace, name }: ClusterName): string {
  return controlPlaneNamespace(namespace, name);
}

export function clusterLabel(cluster: ClusterName): Record<string, string> {
  return { [CLUSTER_LABEL]: controlPlaneOf(cluster) };
}

/** Velero uses names as label values, and alters one of more than 63 characters. */
export function shortened(name: string, length: number): string {
  return name.length <= length ? name : `${name.slice(0, length - 7).replace(/-+$/, "")}-${sha256(name).slice(0, 6)}`;
}

/** Velero adds 15 characters to it for each backup. */
export function scheduleName(cluster: ClusterName): string {
  return shortened(controlPlaneOf(cluster), 48);
}

/** The highest number that follows `<stem>-` in these names, or 0. */
export function lastNumber(stem: string, names: readonly string[]): number {
  const numbers = names.map((name) => (name.startsWith(`${stem}-`) && parseInt(name.slice(stem.length + 1))) || 0);
  return numbers.reduce((highest, number) => Math.max(highest, number), 0);
}
