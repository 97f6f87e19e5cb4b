import { messageOf } from "../common/json";
import { HOSTED_CLUSTER } from "../common/kubernetes";
import type { Layout } from "../layout";
import { guestReports } from "../simulator/guest-reports";
import type { Cluster } from "../simulator/objects";
import type { Controller } from "../simulator/world";
import { Guest } from "./guest";

/** Gives each HostedCluster a guest for as long as it exists. It must run before the operator publishes a kubeconfig. */
export function guestClusters(layout: Layout, etcd: string): Controller<Cluster> {
  const guests = new Map<string | undefined, Guest>();
  return {
    kind: HOSTED_CLUSTER,
    async reconcile(cluster, world) {
      const { uid } = cluster.metadata;
      const guest = guests.get(uid) ?? new Guest(layout, etcd, world, cluster);
      guests.set(uid, guest);
      await guest.follow(cluster);
      guestReports.set(uid, guest.report);
    },
    afterRound(clusters) {
      const existing = new Set(clusters.map(({ metadata }) => metadata.uid));
      for (const [uid, guest] of guests) {
        if (existing.has(uid)) continue;
        guests.delete(uid);
        guestReports.delete(uid);
        guest.end().catch((error: unknown) => console.error(messageOf(error)));
      }
    },
  };
}
