import type { LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import { type Concern, refusedIfNew } from "../../components/input/concerns";
import { usualAgentNamespace } from "./names";
import type { AgentClusterSpec } from "./spec";

export function agentNamespaceOf(cluster: LiveCluster<AgentClusterSpec> | undefined): string | undefined {
  return cluster?.spec?.platform?.agent?.agentNamespace;
}

export function goesWith(namespace: string, key: string): string {
  return `${namespace} is made for the Agents of ${key}, and is deleted with all that it holds when that goes.`;
}

interface Placement {
  readonly key: string;
  readonly name: string;
  readonly namespace: string;
  /** Unless this is set, the cluster creates and deletes an agent namespace of its own. */
  readonly agentNamespace?: string;
}

/** Finds each cluster that uses another cluster's own agent namespace. Both get a concern, since either may be new. */
export function agentNamespaceConcerns(clusters: readonly Placement[]): Concern[] {
  const makers = new Map(
    clusters.flatMap((one) => (one.agentNamespace ? [] : [[usualAgentNamespace(one.namespace, one.name), one]])),
  );
  return clusters.flatMap((cluster) =>
    (["namespace", "agentNamespace"] as const).flatMap((field) => {
      const namespace = cluster[field] ?? "";
      const maker = makers.get(namespace);
      if (!maker) return [];
      const fact = goesWith(namespace, maker.key);
      return [
        refusedIfNew(`${cluster.key}.${field}`, `${fact} Choose another namespace.`),
        refusedIfNew(
          `${maker.key}.agentNamespace`,
          `${fact} ${cluster.key} uses it, so a new cluster must set this key.`,
        ),
      ];
    }),
  );
}
