import type { HostedClusterSpec } from "../../components/hypershift/hosted-cluster-api";
import type { NodePoolSpec } from "../../components/hypershift/node-pool-api";

// What the agent platform adds to the specs of a HostedCluster and a NodePool.

export type AgentClusterSpec = HostedClusterSpec & { platform?: { agent?: { agentNamespace?: string } } };

export type AgentPoolSpec = NodePoolSpec & {
  platform?: {
    agent?: {
      agentLabelSelector?: {
        matchLabels?: Record<string, string>;
        matchExpressions?: { key: string; operator: string; values?: string[] }[];
      };
    };
  };
};
