import { Invalid, messageOf, show } from "../../components/input/invalid";
import { setAt } from "../../components/input/json";
import { KubeApi } from "../../components/kubernetes/api";
import { HOSTED_CLUSTER, type KubeObject, NODE_POOL, qualifiedName } from "../../components/kubernetes/objects";
import { isReleased, isRetained, ownerOf } from "../../components/management/marks";
import { printStack } from "../stack-text";
import { nodeKeysOf } from "./node-keys";
import { adoptedStack } from "./stack";

export interface AdoptOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
}

async function read(
  namespace: string,
  { kubeconfig, context }: AdoptOptions,
): Promise<[KubeApi, KubeObject[], KubeObject[]]> {
  try {
    const api = await KubeApi.connect({ kubeconfigFile: kubeconfig, context });
    return await Promise.all([api, api.list({ ...HOSTED_CLUSTER, namespace }), api.list({ ...NODE_POOL, namespace })]);
  } catch (error) {
    throw new Invalid(
      `Could not read the management cluster: ${messageOf(error).replace(/\.$/, "")}. Check KUBECONFIG, --kubeconfig and --context.`,
    );
  }
}

export async function adopt(target: string, options: AdoptOptions): Promise<void> {
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9.-]+)$/.exec(target.trim()) ?? [];
  if (!namespace) throw new Invalid(`${show(target)} is not NAMESPACE/NAME. Write one such as clusters/example.`);
  const [api, clusters, pools] = await read(namespace, options);
  const cluster = clusters.find(({ metadata }) => metadata.name === name);
  if (!cluster) {
    const others = clusters.map(({ metadata }) => qualifiedName(metadata)).join(", ");
    throw new Invalid(
      `${api.server} has no HostedCluster ${target}. ${others ? `It has ${others}.` : "Check the namespace and the context."}`,
    );
  }
  if (ownerOf(cluster) && !isReleased(cluster)) {
    const first = isRetained(cluster) ? "" : "run `pulumi up` with `onRemove: retain` on the cluster, then ";
    throw new Invalid(
      `${target} belongs to the stack ${ownerOf(cluster)}. To release it, in that stack ${first}remove its entry and run \`pulumi up\`.`,
    );
  }
  if (cluster.metadata.deletionTimestamp) throw new Invalid(`${target} is being deleted, so it cannot be taken over.`);

  const own = pools.filter(({ spec, metadata }) => spec?.clusterName === name && !metadata.deletionTimestamp);
  const nodeKeys = await nodeKeysOf(api, own).catch((error: unknown) => {
    throw new Invalid(
      `Could not read the pools' ConfigMaps: ${messageOf(error).replace(/\.$/, "")}. Use an identity that may.`,
    );
  });
  const stack = await adoptedStack(api.server, cluster, own, nodeKeys);
  if (options.context) setAt(stack.config, "management.context", options.context);
  printStack(stack);
}
