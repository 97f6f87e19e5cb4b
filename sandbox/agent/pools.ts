import { type Agent, AGENT } from "../common/assisted-kinds";
import { valueAt } from "../common/json";
import { condition, HOSTED_CLUSTER, type KubeObject, NAMESPACE, NODE_POOL } from "../common/kubernetes";
import { agentsOf, isAgentPlatform, type LivePool, takenBy } from "../simulator/agent-machines";
import type { Controller, World } from "../simulator/world";
import { MACHINE } from "./engine-kinds";

interface Selector {
  readonly matchLabels?: Record<string, string>;
  readonly matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

/** `DeleteMachineAnnotation` of Cluster API. */
const DELETE_MACHINE = "cluster.x-k8s.io/delete-machine";

/** `Requirement.Matches` in pkg/labels of kubernetes/apimachinery. */
function selects({ matchLabels = {}, matchExpressions = [] }: Selector, labels: Record<string, string> = {}): boolean {
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: "In", values: [value] }));
  return [...equalities, ...matchExpressions].every(({ key, operator, values = [] }) => {
    const value = labels[key];
    const listed = value !== undefined && values.includes(value);
    return { In: listed, NotIn: !listed, Exists: value !== undefined, DoesNotExist: value === undefined }[operator];
  });
}

async function unbind(agent: Agent, world: World): Promise<void> {
  await world.patch(AGENT, agent, {
    metadata: { labels: { agentMachineRef: null } },
    spec: { clusterDeploymentName: null },
  });
  takenBy.delete(agent.metadata.uid);
}

/** Cluster API's agent provider. It never compares architectures, and unless a Machine is marked the first one leaves. */
export const agentPools: Controller<LivePool> = {
  kind: NODE_POOL,
  async reconcile(pool, world) {
    const clusterName = String(pool.spec?.clusterName);
    const cluster = (await world.all(HOSTED_CLUSTER)).find(({ metadata }) => metadata.name === clusterName);
    if (!isAgentPlatform(pool) || !cluster || pool.metadata.deletionTimestamp) return;
    const namespace = `${pool.metadata.namespace}-${clusterName}`;
    const machineOf = ({ metadata }: Agent): { name: string; namespace: string } => ({
      name: `m-${metadata.name}`,
      namespace,
    });
    const wanted = pool.spec?.autoScaling?.min ?? pool.spec?.replicas ?? 0;
    const own = await agentsOf(pool, world);

    if (own.length > wanted) {
      const machines = await Promise.all(own.map((agent) => world.api.get({ ...MACHINE, ...machineOf(agent) })));
      const leaving = own.find((_, index) => machines[index]?.metadata.annotations?.[DELETE_MACHINE]) ?? own[0];
      if (!leaving) return;
      await unbind(leaving, world);
      return world.remove(MACHINE, machineOf(leaving));
    }
    const selector = (valueAt(pool.spec, "platform.agent.agentLabelSelector") ?? {}) as Selector;
    const agentNamespace = String(valueAt(cluster.spec, "platform.agent.agentNamespace"));
    const free = (await world.all<Agent>({ ...AGENT, namespace: agentNamespace })).filter(
      (agent) =>
        agent.spec?.approved &&
        agent.status?.debugInfo?.state === "known-unbound" &&
        !takenBy.has(agent.metadata.uid) &&
        selects(selector, agent.metadata.labels),
    );
    for (const agent of free.slice(0, wanted - own.length)) {
      const reference = `a-${agent.metadata.name}`;
      await world.apply({ ...MACHINE, metadata: machineOf(agent), spec: { infrastructureRef: { name: reference } } });
      await world.patch(AGENT, agent, {
        metadata: { labels: { agentMachineRef: reference } },
        spec: { clusterDeploymentName: { name: clusterName, namespace } },
      });
      takenBy.set(agent.metadata.uid, pool.metadata.uid);
    }
  },
};

export const agentsOfLostPools: Controller<Agent> = {
  kind: AGENT,
  async reconcile(agent, world) {
    const taker = takenBy.get(agent.metadata.uid);
    const pool = (await world.all(NODE_POOL)).find(({ metadata }) => metadata.uid === taker);
    if (taker && (!pool || pool.metadata.deletionTimestamp)) await unbind(agent, world);
  },
};

const SERVICE = { apiVersion: "v1", kind: "Service" };
const equipped = new Set<string | undefined>();

/** The API's load balancer. `<cluster>.balancer` gives the balancer a name in place of an address. */
export const agentClusters: Controller<KubeObject> = {
  kind: HOSTED_CLUSTER,
  async reconcile(cluster, world) {
    const { name, uid, deletionTimestamp } = cluster.metadata;
    if (!isAgentPlatform(cluster) || deletionTimestamp || equipped.has(uid) || !condition(cluster, "Available")) return;
    const namespace = `${cluster.metadata.namespace}-${name}`;
    const services = cluster.spec?.services as object[];
    const api = services.find((entry) => valueAt(entry, "service") === "APIServer");
    if (valueAt(api, "servicePublishingStrategy.type") === "LoadBalancer") {
      const metadata = { name: "kube-apiserver", namespace };
      const hostname = world.fault(name, "balancer");
      await world.apply({ ...NAMESPACE, metadata: { name: namespace } });
      await world.apply({ ...SERVICE, metadata, spec: { type: "LoadBalancer", ports: [{ port: 6443 }] } });
      const status = { loadBalancer: { ingress: [hostname ? { hostname } : { ip: "192.0.2.50" }] } };
      await world.api.mergePatch({ ...SERVICE, ...metadata }, { status }, "status");
    }
    equipped.add(uid);
  },
};
