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

/** The keys of the namespaces that the program will delete, by name. */
const ownNamespaces = new WeakMap<Management, Map<string, string>>();

export function declareOwnNamespace({ management, namespace, key }: DeclaredNamespace): void {
  ownNamespaces.set(management, (ownNamespaces.get(management) ?? new Map<string, string>()).set(namespace, key));
}

/** Why no other cluster may use a namespace that this program makes. Once it exists, its mark says the same. */
export function doomedNamespace(management: Management, namespace: string): string | undefined {
  const key = ownNamespaces.get(management)?.get(namespace);
  return key && goesWith(namespace, key);
}

/** A cluster that has changed hands may keep as a shared namespace the one that its earlier stack let go of. */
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
