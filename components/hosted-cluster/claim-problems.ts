import type { Problem } from "../input/invalid";
import { type AnyObject, CONFIG_MAP, HOSTED_CLUSTER, type ObjectRef, qualifiedName } from "../kubernetes/objects";
import { isOwnedBy, isReleased, ownerOf } from "../management/marks";
import { adoptedFrom, ownershipProblem, stateProblem, type Writer } from "../management/ownership-problems";

export interface ClusterName {
  readonly namespace: string;
  readonly name: string;
}

/** The live objects that hold a cluster's name: its HostedCluster, and the ConfigMap that is its claim. */
export interface LiveClaim {
  readonly cluster?: AnyObject;
  readonly claim?: AnyObject;
}

export function clusterRef({ namespace, name }: ClusterName): ObjectRef {
  return { ...HOSTED_CLUSTER, namespace, name };
}

export function claimRef({ namespace, name }: ClusterName): ObjectRef {
  return { ...CONFIG_MAP, namespace, name: `${name}-pulumi-claim` };
}

function clusterProblem(cluster: AnyObject, writer: Writer, key: string): Problem | undefined {
  const [subject, holder] = [`HostedCluster ${qualifiedName(cluster.metadata)}`, ownerOf(cluster)];
  const from = adoptedFrom(writer.adopt);
  if (isReleased(cluster)) {
    if (from === holder) return undefined;
    const message = `${subject} was released by the stack ${holder}. To take it, set \`adopt: { from: ${holder} }\`.`;
    return { key, message };
  }
  if (holder === undefined || from !== holder) return ownershipProblem("HostedCluster", cluster, writer, key);
  if (holder === writer.owner) return stateProblem(cluster, writer);
  return {
    key: `${key}.adopt`,
    message: `the stack ${holder} has not released ${subject}. There, run \`pulumi up\` with \`onRemove: retain\`, then remove the cluster's entry and run it again.`,
  };
}

/** Why a stack may not hold a cluster of this name, if it may not. */
export function claimProblem({ cluster, claim }: LiveClaim, writer: Writer, key: string): Problem | undefined {
  const problem = cluster && clusterProblem(cluster, writer, key);
  if (problem || !claim || isReleased(claim) || isOwnedBy(claim, writer)) return problem;
  const [holder, { namespace, name }] = [ownerOf(claim), claim.metadata];
  if (!holder) return { key, message: `its claim needs the name of the ConfigMap ${namespace}/${name}. Delete that.` };
  const otherState = stateProblem(claim, writer);
  if (otherState || holder === writer.owner) return otherState;
  return {
    key,
    message:
      `this cluster belongs to the stack ${holder}, which has claimed its name. Choose another name or namespace. ` +
      `If that stack no longer exists, run \`kubectl delete configmap ${name} --namespace ${namespace}\`.`,
  };
}

export function strayPool({ metadata }: AnyObject): string {
  return (
    `the NodePool ${qualifiedName(metadata)} still runs, but is neither declared nor in this stack's state. Declare it for one ` +
    `\`pulumi up\`, or run \`kubectl delete nodepool ${metadata.name} --namespace ${metadata.namespace}\`.`
  );
}
