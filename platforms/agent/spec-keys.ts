import { KeyTable, outsideSpec, refused, Rows, via } from "../../components/changes/key-table";
import type { PublishedService, PublishingStrategy } from "../../components/hypershift/hosted-cluster-api";
import { type JsonObject, mapValues, pruned } from "../../components/input/json";
import type { Later } from "../../components/input/paths";
import type { SettingsOf } from "../../components/input/schema";
import { USUAL_TYPES } from "./services";
import type { AgentClusterSpec, AgentPoolSpec } from "./spec";
import type { agentClusterShape, agentPoolShape } from "./stack-settings";

interface ClusterContext {
  readonly services: Later<PublishedService[]>;
}

const cluster = new Rows<AgentClusterSpec, ClusterContext>();

/** Reads `apiServerAddress` back from the OIDC service's node port, since only that key adds OIDC to the services. */
function sharedAddress(services: readonly PublishedService[] = []): string | undefined {
  return strategyOf(services, "OIDC")?.nodePort?.address;
}

function strategyOf(services: readonly PublishedService[], name: string): PublishingStrategy | undefined {
  return services.find(({ service }) => service === name)?.servicePublishingStrategy;
}

function servicesKey(services: readonly PublishedService[] = []): JsonObject {
  const shared = sharedAddress(services);
  return mapValues(USUAL_TYPES, (_, name) => {
    const { type, route, loadBalancer, nodePort } = strategyOf(services, name) ?? {};
    return {
      type: shared && type === "NodePort" ? undefined : type,
      hostname: route?.hostname ?? loadBalancer?.hostname,
      address: nodePort?.address === shared ? undefined : nodePort?.address,
      port: nodePort?.port,
    };
  });
}

export const AGENT_CLUSTER_KEYS = new KeyTable<Partial<SettingsOf<typeof agentClusterShape>>, ClusterContext>({
  agentNamespace: cluster.same(
    "platform.agent.agentNamespace",
    refused({ reason: "the API accepts the change, and the cluster then loses its Agents" }),
  ),
  apiServerAddress: [
    via("services"),
    cluster.converted("services", "free", { write: () => undefined, read: sharedAddress }),
  ],
  services: cluster.converted(
    "services",
    refused({ reason: "`services` and `apiServerAddress` are fixed at creation" }),
    { write: (_, { services }) => services, read: servicesKey },
  ),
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
