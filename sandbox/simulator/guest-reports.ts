import { valueAt } from "../common/json";
import type { AnyObject } from "../common/kubernetes";

/** What the management cluster's controllers know of a guest. Reading it never starts one. */
export interface GuestReport {
  kubeconfig: string;
  hasDaemonSet?: boolean;
  /** The node port on which the default router takes HTTPS. */
  httpsNodePort?: number;
  /** The addresses that MetalLB announces for Services that lead to the default router. */
  routerAddresses?: readonly string[];
}

/** By the HostedCluster's uid. */
export const guestReports = new Map<string | undefined, GuestReport>();

/** A node is not Ready until a network plugin runs on it. Any DaemonSet counts as a third party's plugin. */
export function hasPodNetwork({ metadata, spec }: AnyObject): boolean {
  const type = valueAt(spec, "networking.networkType") ?? "OVNKubernetes";
  return type === "OVNKubernetes" || Boolean(guestReports.get(metadata.uid)?.hasDaemonSet);
}
