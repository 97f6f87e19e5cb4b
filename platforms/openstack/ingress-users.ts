import type { ClusterClaim } from "../../components/hosted-cluster/claim";
import { clusterRef } from "../../components/hosted-cluster/claim-problems";
import type { LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import { HOSTED_CLUSTER, qualifiedName } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { isOwnedBy, isReleased, isRetained } from "../../components/management/marks";
import type { OpenStackClusterSpec } from "./spec";

/** A live HostedCluster, as far as its ingress address is concerned. */
export interface IngressUser {
  readonly name: string;
  /** Whether this state has it, with its address. */
  readonly isHeld: boolean;
  readonly isRetained: boolean;
}

export interface IngressUsers {
  /** The address with which the claim's own cluster runs. */
  readonly own?: string;
  /** All clusters, by their address. */
  readonly byAddress: ReadonlyMap<string | undefined, IngressUser>;
}

function addressOf(cluster: LiveCluster<OpenStackClusterSpec> | undefined): string | undefined {
  return cluster?.spec?.platform?.openstack?.ingressFloatingIP;
}

/** A mark in the cloud has no namespace, and outlives a hand-over. Only the live clusters say whose an address is. */
export async function ingressUsers(live: Snapshot, { settings, management }: ClusterClaim): Promise<IngressUsers> {
  const [cluster, writer] = await Promise.all([live.find(clusterRef(settings)), management.writer]);
  const byAddress = await live.once("clusters by ingress address", async () => {
    const entries = (await live.list(HOSTED_CLUSTER)).map((user): [string | undefined, IngressUser] => [
      addressOf(user),
      {
        name: qualifiedName(user.metadata),
        isHeld: isOwnedBy(user, writer) && !isReleased(user),
        isRetained: isRetained(user),
      },
    ]);
    return new Map(entries);
  });
  return { own: addressOf(cluster), byAddress };
}
