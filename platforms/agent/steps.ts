import { MACHINE } from "../../components/hypershift/cluster-api";
import { valueAt } from "../../components/input/json";
import { durationSeconds } from "../../components/input/units";
import { type ClusterAccess, KubeApi } from "../../components/kubernetes/api";
import { HOSTED_CLUSTER, qualifiedName } from "../../components/kubernetes/objects";
import { ownerOf } from "../../components/management/marks";
import { connectToSame, type KnownCluster } from "../../components/management/steps";
import { hasOurDeleteMark, setDeleteMark } from "../../components/node-pool/delete-mark";
import { hasStatus } from "../../components/run/http";
import { RESOURCE_ANNOTATION, STACK_LABEL } from "../../components/run/mark";
import { poll } from "../../components/run/poll";
import type { Step } from "../../components/run/step-definition";
import { type Agent, agentsOfPool, type DeclaredHost, hasMac, hostOf, isApprovedAs, isBound } from "./agents";
import {
  AGENT,
  BOOT_ANNOTATION,
  HOST_LABEL,
  INFRA_ENV,
  INFRA_ENV_LABEL,
  LABELS_ANNOTATION,
  POOL_LABEL,
  RELEASED_ANNOTATION,
} from "./kinds";
import { agentNamespaceOf } from "./namespace-concerns";

export interface Approval {
  readonly access: ClusterAccess;
  readonly namespace: string;
  /** The uid makes the step run again when a host registers anew, and never approve another Agent of that name. */
  readonly agent: { readonly name: string; readonly uid: string };
  readonly host: DeclaredHost;
  readonly labels?: Record<string, string>;
  readonly installationDiskID?: string;
}

export const agentApproval: Step<Approval> = {
  async apply({ access, namespace, agent, host, labels = {}, installationDiskID }) {
    const api = await KubeApi.connect(access);
    const ref = { ...AGENT, namespace, name: agent.name };
    const earlierKeys = (await api.get(ref))?.metadata.annotations?.[LABELS_ANNOTATION]?.split(",") ?? [];
    await api.mergePatch(ref, {
      metadata: {
        uid: agent.uid,
        labels: {
          ...Object.fromEntries(earlierKeys.map((key) => [key, null])),
          ...labels,
          [STACK_LABEL]: host.owner,
          [POOL_LABEL]: host.pool,
          [HOST_LABEL]: host.hostname,
        },
        annotations: {
          [RESOURCE_ANNOTATION]: host.resourceName,
          [BOOT_ANNOTATION]: host.method,
          [LABELS_ANNOTATION]: Object.keys(labels).join(",") || null,
          [RELEASED_ANNOTATION]: null,
        },
      },
      spec: { approved: true, hostname: host.hostname, installation_disk_id: installationDiskID },
    });
  },
};

export interface Release {
  readonly access: ClusterAccess;
  readonly owner: string;
  readonly namespace: string;
  readonly controlPlaneNamespace: string;
  readonly pool: string;
  /** The resource names of the hosts that the pool declares. */
  readonly kept: string[];
}

const CONFLICT_SECONDS = 60;

/**
 * Puts an unbound Agent out of every pool's reach, or undoes that. It fails if the Agent has changed since it was read,
 * as when another pool has just approved it.
 */
function setReleased(api: KubeApi, { metadata }: Agent, pool: string, released: boolean): Promise<unknown> {
  const { name, namespace, resourceVersion } = metadata;
  const labels = { [POOL_LABEL]: released ? null : pool };
  const annotations = { [RELEASED_ANNOTATION]: released ? pool : null };
  return api.mergePatch(
    { ...AGENT, namespace, name },
    { metadata: { resourceVersion, labels, annotations }, spec: { approved: !released } },
  );
}

async function release(api: KubeApi, { owner, namespace, controlPlaneNamespace, pool, kept }: Release): Promise<void> {
  const agents = agentsOfPool(await api.list<Agent>({ ...AGENT, namespace }), owner, pool);
  const machines = agents.some(isBound) ? await api.list({ ...MACHINE, namespace: controlPlaneNamespace }) : [];
  for (const agent of agents) {
    const { labels, annotations } = agent.metadata;
    const machine = machines.find(({ spec }) => valueAt(spec, "infrastructureRef.name") === labels?.agentMachineRef);
    if (kept.includes(hostOf(agent))) {
      // An earlier run may have begun to remove this host. The pool declares it again, so that is undone.
      if (machine && hasOurDeleteMark(machine)) await setDeleteMark(api, machine, false);
      if (annotations?.[RELEASED_ANNOTATION]) await setReleased(api, agent, pool, false);
    } else if (!isBound(agent)) {
      await setReleased(api, agent, pool, true);
    } else if (machine) {
      await setDeleteMark(api, machine, true);
    } else {
      throw new Error(
        `The host ${agent.spec?.hostname} is in use, and no Machine in ${controlPlaneNamespace} stands for it, so another node might leave in its place. Run this again once it has one.`,
      );
    }
  }
}

/** Deals with hosts that a pool no longer declares: nodes leave first when it shrinks, and spares are never taken. */
export const agentRelease: Step<Release> = {
  async apply(args) {
    const api = await KubeApi.connect(args.access);
    const obstacle = await poll(CONFLICT_SECONDS, async () => {
      try {
        return void (await release(api, args));
      } catch (error) {
        if (hasStatus(error, 409)) return `The Agents of the pool ${args.pool} keep changing. Run this again.`;
        throw error;
      }
    });
    if (obstacle) throw new Error(obstacle);
  },
};

export interface Removal extends KnownCluster, Pick<DeclaredHost, "owner" | "resourceName" | "hostname"> {
  readonly namespace: string;
  readonly mac: string;
  readonly timeout: string;
}

const LEAVING_STATES = ["unbinding", "reclaiming", "reclaiming-rebooting"];

/** The assisted service gives up reclaiming a dead node after an hour, and notices that a little later. */
const RECLAIM_SECONDS = 65 * 60;

/**
 * Deletes a host's Agent once its node has left, and delays the machine's deletion until then. A machine that is
 * powered off early can stall its pool for an hour.
 */
export const agentRemoval: Step<Removal> = {
  async remove({ access, identity, namespace, mac, timeout, ...host }) {
    const api = await connectToSame({ access, identity });
    const isOurs = (agent: Agent): boolean =>
      hasMac(agent, mac) && (isApprovedAs(agent, host) || (!ownerOf(agent) && !isBound(agent)));
    const ours = async (): Promise<Agent[]> => (await api.list<Agent>({ ...AGENT, namespace })).filter(isOurs);
    // A reclaim always ends by itself, so `timeout` starts only after it.
    await poll(RECLAIM_SECONDS, async () =>
      (await ours()).map(({ status }) => status?.debugInfo?.state).find((state) => state?.startsWith("reclaiming")),
    );
    const obstacle = await poll(durationSeconds(timeout), async () => {
      const agents = await ours();
      const busy = agents.find(
        (agent) => isBound(agent) || LEAVING_STATES.includes(agent.status?.debugInfo?.state ?? ""),
      );
      if (busy) return `its Agent ${busy.metadata.name} is still in use (${busy.status?.debugInfo?.state})`;
      for (const { metadata } of agents) {
        await api.delete({ ...AGENT, namespace, name: metadata.name });
      }
      return agents[0] && `its Agent ${agents[0].metadata.name} is still being deleted`;
    });
    if (obstacle) throw new Error(`The host ${host.hostname} stays after ${timeout}: ${obstacle}. Run this again.`);
  },
};

export const agentServiceUnused: Step<KnownCluster> = {
  async remove(target) {
    const users = await (await connectToSame(target)).list(INFRA_ENV);
    if (users.length === 0) return;
    const names = users.map(({ metadata }) => qualifiedName(metadata)).join(", ");
    throw new Error(
      `The assisted service stays, since these InfraEnvs need it: ${names}. Delete them, then run this again.`,
    );
  },
};

/** This guard runs after the namespace's own cluster is deleted, so any cluster that still uses it is another one. */
export const agentNamespaceUnused: Step<KnownCluster & { namespace: string }> = {
  async remove({ namespace, ...target }) {
    const clusters = await (await connectToSame(target)).list(HOSTED_CLUSTER);
    const users = clusters.filter((cluster) =>
      [cluster.metadata.namespace, agentNamespaceOf(cluster)].includes(namespace),
    );
    if (users.length === 0) return;
    const names = users.map(({ metadata }) => qualifiedName(metadata)).join(", ");
    throw new Error(
      `The namespace ${namespace} stays, since these HostedClusters lie in it or have their Agents there: ${names}. Run this again once they are gone.`,
    );
  },
};

/** Deleting an InfraEnv deletes its Agents, even those approved by hand, so this guard fails while any is a node. */
export const infraEnvUnused: Step<KnownCluster & { namespace: string; name: string }> = {
  async remove({ namespace, name, ...target }) {
    const api = await connectToSame(target);
    const agents = await api.list<Agent>({ ...AGENT, namespace }, `?labelSelector=${INFRA_ENV_LABEL}=${name}`);
    const nodes = agents.filter(isBound).map(({ spec, metadata }) => spec?.hostname ?? metadata.name);
    if (nodes.length === 0) return;
    throw new Error(
      `The InfraEnv ${name} stays, since these running nodes would go with it: ${nodes.join(", ")}. Scale their pools down first, or restore the stack's \`discovery\`.`,
    );
  },
};
