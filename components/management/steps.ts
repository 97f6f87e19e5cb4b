import { type ClusterAccess, KubeApi } from "../kubernetes/api";
import { NAMESPACE, type ObjectRef } from "../kubernetes/objects";
import { hasStatus } from "../run/http";
import type { Step } from "../run/step-definition";
import { isOutsider } from "./marks";

/** A cluster's lasting identity: it survives new addresses, certificates and users. */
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

/** Against another cluster, a destroy would find all "already gone", and go on to delete what the real one needs. */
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
