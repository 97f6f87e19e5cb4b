import type { ClusterPart } from "../../components/hosted-cluster/claim";
import { clusterRef } from "../../components/hosted-cluster/claim-problems";
import { NAMESPACE } from "../../components/kubernetes/objects";
import type { Management } from "../../components/management/management";
import { isOwnedBy, isReleased, ownerOf } from "../../components/management/marks";
import { agentNamespaceOf, goesWith } from "./namespace-concerns";

/** What the checks read of an `AgentNamespace`. */
interface DeclaredNamespace extends ClusterPart {
  readonly management: Management;
  readonly namespace: string;
}

/** The agent namespaces that this program creates and will delete. Each name maps to its key, for messages. */
const ownNamespaces = new WeakMap<Management, Map<string, string>>();

export function declareOwnNamespace({ management, namespace, key }: DeclaredNamespace): void {
  ownNamespaces.set(management, (ownNamespaces.get(management) ?? new Map<string, string>()).set(namespace, key));
}

/**
 * If this program makes the namespace for one cluster, says why no other cluster may use it. Once the namespace exists,
 * its mark shows the same.
 */
export function doomedNamespace(management: Management, namespace: string): string | undefined {
  const key = ownNamespaces.get(management)?.get(namespace);
  return key && goesWith(namespace, key);
}

/**
 * Refuses to share a namespace that a stack made for one cluster. An adopted cluster may keep, as a shared namespace,
 * the one that its earlier stack released.
 */
export function checkMayShare({ management, namespace, key, claim }: DeclaredNamespace): void {
  void management.inspect(key, "who owns it", async (live, report) => {
    const [existing, cluster, writer] = await Promise.all([
      live.find({ ...NAMESPACE, name: namespace }),
      claim && live.find(clusterRef(claim.settings)),
      management.writer,
    ]);
    const isInState = isOwnedBy(existing, writer) && !isReleased(cluster);
    if (agentNamespaceOf(cluster) === namespace && !isInState) return;
    const owner = ownerOf(existing);
    const problem = owner
      ? `the stack ${owner} made ${namespace} for one cluster, and would delete it with every Agent in it.`
      : doomedNamespace(management, namespace);
    if (problem) report.error(key, `${problem} Remove this key, or name another namespace.`);
  });
}
