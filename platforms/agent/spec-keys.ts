import { KeyTable, outsideSpec, refused, Rows } from "../../components/changes/key-table";
import { PUBLISHING_ROWS } from "../../components/hosted-cluster/publishing-keys";
import type { PublishedService } from "../../components/hypershift/hosted-cluster-api";
import { type JsonObject, pruned } from "../../components/input/json";
import type { Later } from "../../components/input/paths";
import type { SettingsOf } from "../../components/input/schema";
import type { AgentClusterSpec, AgentPoolSpec } from "./spec";
import type { agentClusterShape, agentPoolShape } from "./stack-settings";

interface ClusterContext {
  readonly services: Later<PublishedService[]>;
}

const cluster = new Rows<AgentClusterSpec, ClusterContext>();

export const AGENT_CLUSTER_KEYS = new KeyTable<Partial<SettingsOf<typeof agentClusterShape>>, ClusterContext>({
  agentNamespace: cluster.same(
    "platform.agent.agentNamespace",
    refused({ reason: "the API accepts the change, and the cluster then loses its Agents" }),
  ),
  ...PUBLISHING_ROWS,
  discovery: outsideSpec(),
  dnsTargets: outsideSpec(),
});

type PoolKeys = Omit<SettingsOf<typeof agentPoolShape>, "replicas"> & { hosts?: JsonObject };

export const AGENT_POOL_KEYS = new KeyTable<PoolKeys>({
  agentLabelSelector: new Rows<AgentPoolSpec>().converted("platform.agent.agentLabelSelector", "machines", {
    write: (selector) => (selector === "none" ? undefined : selector),
    read: (selector) => pruned(selector) ?? "none",
  }),
  hosts: outsideSpec("adds or deletes a machine, or is refused: see [changing hosts](agent.md#changing-hosts)"),
});
