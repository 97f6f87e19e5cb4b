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
  /** Whether this state has the cluster, and so its address too. */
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

/**
 * Finds which live cluster uses each address. An address's mark cannot tell: it names no namespace, and stays the same
 * when the cluster moves to another stack.
 */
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
