import { type ClusterAccess, KubeApi } from "../kubernetes/api";
import { type AnyObject, HOSTED_CLUSTER, NAMESPACE, type ObjectRef, qualifiedName } from "../kubernetes/objects";
import { hasStatus } from "../run/http";
import type { Step } from "../run/step-definition";
import { isOutsider, isOwnedBy, isReleased, stackIdOf, type StackMarks } from "./marks";

/** Identifies a cluster by the UID of `kube-system`, which survives new addresses, certificates and users. */
export async function clusterIdentity(api: KubeApi): Promise<string> {
  return (await api.get({ ...NAMESPACE, name: "kube-system" }))?.metadata.uid ?? "";
}

export function differentCluster(server: string): string {
  return `${server} is a different cluster from the one that this stack was deployed to. Point KUBECONFIG at that one.`;
}

export interface KnownCluster {
  readonly access: ClusterAccess;
  readonly identity: string;
}

export async function connectToSame({ access, identity }: KnownCluster): Promise<KubeApi> {
  const api = await KubeApi.connect(access);
  if ((await clusterIdentity(api)) !== identity) throw new Error(`Refusing to delete: ${differentCluster(api.server)}`);
  return api;
}

/** On the wrong cluster, a destroy would find every object "already gone", then delete what the real cluster needs. */
export const sameCluster: Step<KnownCluster> = {
  async remove(target) {
    await connectToSame(target);
  },
};

const CONFLICT_RETRIES = 5;

/** The tool that made an adopted object still co-owns its fields, which would stop Pulumi from removing any. */
export const takeOverFields: Step<{ access: ClusterAccess; object: ObjectRef }> = {
  async apply({ access, object }) {
    const api = await KubeApi.connect(access);
    for (let attempt = 1; ; attempt++) {
      const { managedFields = [], resourceVersion } = (await api.get(object))?.metadata ?? {};
      if (!managedFields.some(isOutsider)) return;
      try {
        const kept = managedFields.filter((entry) => !isOutsider(entry));
        await api.mergePatch(object, { metadata: { resourceVersion, managedFields: kept } });
        return;
      } catch (error) {
        if (!hasStatus(error, 409) || attempt === CONFLICT_RETRIES) throw error;
      }
    }
  },
};

export function missingFromState(clusters: readonly AnyObject[]): Error {
  const names = clusters.map(({ metadata }) => qualifiedName(metadata)).join(", ");
  return new Error(
    `Refusing to go on: the HostedCluster ${names} still exists, but is missing from this stack's state, as after a ` +
      "killed run. Declare it in the stack and run `pulumi up`, which takes it back. Then remove it or run `pulumi destroy`.",
  );
}

/** Release 0.1.0 wrote no stack id, so its clusters could belong to either of two stacks with the same name. */
function ofUnknownState(clusters: readonly AnyObject[]): Error {
  const names = clusters.map(({ metadata }) => qualifiedName(metadata)).join(", ");
  return new Error(
    `Refusing to go on: the HostedCluster ${names} has this stack's owner, but no stack id, and may belong to another ` +
      "stack of this name. If so, run `pulumi up` there once, which marks it. Only if it is this stack's, declare it here.",
  );
}

/** Falls back to one namespace, because an identity that is limited to it must still be able to delete its cluster. */
export async function visibleClusters(api: KubeApi, fallbackNamespace?: string): Promise<AnyObject[]> {
  for (const namespace of new Set([undefined, fallbackNamespace])) {
    try {
      return await api.list({ ...HOSTED_CLUSTER, namespace });
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
    }
  }
  return [];
}

/** Stops a destroy if this stack has live clusters that its state lacks, as after an older state was restored. */
export const clustersGone: Step<KnownCluster & StackMarks> = {
  async remove(args) {
    const clusters = await visibleClusters(await connectToSame(args));
    const left = clusters.filter((cluster) => isOwnedBy(cluster, args) && !isReleased(cluster));
    const certain = left.filter(stackIdOf);
    if (certain.length > 0) throw missingFromState(certain);
    if (left.length > 0) throw ofUnknownState(left);
  },
};
