import { valueAt } from "../input/json";
import { durationSeconds } from "../input/units";
import { type ClusterAccess, KubeApi } from "../kubernetes/api";
import { apiPath, qualifiedName } from "../kubernetes/objects";
import { ownerOf, RESOURCE_ANNOTATION, STACK_LABEL } from "../management/marks";
import { connectToSame, type KnownCluster } from "../management/steps";
import { unlessMissing } from "../run/http";
import { poll } from "../run/poll";
import type { Step } from "../run/step-registry";
import { type Agent, type DeclaredHost, hasMac, isApprovedAs, isBound, leavingAgents } from "./agents";
import { AGENT, BOOT_ANNOTATION, DELETE_MACHINE, INFRA_ENV, INFRA_ENV_LABEL, MACHINE, POOL_LABEL } from "./kinds";

export interface Approval {
  readonly access: ClusterAccess;
  readonly namespace: string;
  /** With its uid, a host that registers anew is approved anew, and no other Agent of that name ever is. */
  readonly agent: { readonly name: string; readonly uid: string };
  readonly host: DeclaredHost;
  readonly labels?: Record<string, string>;
  readonly installationDiskID?: string;
}

export const agentApproval: Step<Approval> = {
  async apply({ access, namespace, agent, host, labels, installationDiskID }) {
    const api = await KubeApi.connect(access);
    await api.mergePatch(
      { ...AGENT, namespace, name: agent.name },
      {
        metadata: {
          uid: agent.uid,
          labels: { ...labels, [STACK_LABEL]: host.owner, [POOL_LABEL]: host.pool },
          annotations: { [RESOURCE_ANNOTATION]: host.resourceName, [BOOT_ANNOTATION]: host.method },
        },
        spec: { approved: true, hostname: host.hostname, installation_disk_id: installationDiskID },
      },
    );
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

const OUR_MARK = "pulumi-hypershift";

/** Makes the hosts that a pool no longer declares the ones that leave when it shrinks, and that it never takes. */
export const agentRelease: Step<Release> = {
  async apply({ access, owner, namespace, controlPlaneNamespace, pool, kept }) {
    const api = await KubeApi.connect(access);
    const agents = await api.list<Agent>({ ...AGENT, namespace }, `?labelSelector=${POOL_LABEL}=${pool}`);
    const machines = agents.some(isBound) ? await api.list({ ...MACHINE, namespace: controlPlaneNamespace }) : [];
    const leaving = leavingAgents(agents, owner, pool, kept);
    for (const agent of agents) {
      const { name, labels } = agent.metadata;
      const machine = machines.find(({ spec }) => valueAt(spec, "infrastructureRef.name") === labels?.agentMachineRef);
      const mark = (value: string | null): Promise<unknown> =>
        api.mergePatch(
          { ...MACHINE, namespace: controlPlaneNamespace, name: machine?.metadata.name ?? "" },
          { metadata: { annotations: { [DELETE_MACHINE]: value } } },
        );
      if (!leaving.includes(agent)) {
        // Its removal was cut short, and then taken back.
        if (machine?.metadata.annotations?.[DELETE_MACHINE] === OUR_MARK) await mark(null);
      } else if (!isBound(agent)) {
        await api.mergePatch({ ...AGENT, namespace, name }, { metadata: { labels: { [POOL_LABEL]: null } } });
      } else if (machine) {
        await mark(OUR_MARK);
      } else {
        throw new Error(
          `The host ${agent.spec?.hostname} is in use, and no Machine in ${controlPlaneNamespace} stands for it, so another node might leave in its place. Run this again once it has one.`,
        );
      }
    }
  },
};

export interface Removal extends KnownCluster, Pick<DeclaredHost, "owner" | "resourceName" | "hostname"> {
  readonly namespace: string;
  readonly mac: string;
  readonly timeout: string;
}

const LEAVING_STATES = ["unbinding", "reclaiming", "reclaiming-rebooting"];

/** Holds the machine back until its node has left: one that is powered off early can stall its pool for an hour. */
export const agentRemoval: Step<Removal> = {
  async remove({ access, identity, namespace, mac, timeout, ...host }) {
    const api = await connectToSame({ access, identity });
    const isOurs = (agent: Agent): boolean =>
      hasMac(agent, mac) && (isApprovedAs(agent, host) || (!ownerOf(agent) && !isBound(agent)));
    const obstacle = await poll(durationSeconds(timeout), async () => {
      const agents = (await api.list<Agent>({ ...AGENT, namespace })).filter(isOurs);
      const busy = agents.find(
        (agent) => isBound(agent) || LEAVING_STATES.includes(agent.status?.debugInfo?.state ?? ""),
      );
      if (busy) return `its Agent ${busy.metadata.name} is still in use (${busy.status?.debugInfo?.state})`;
      for (const { metadata } of agents) {
        await unlessMissing(api.request(apiPath({ ...AGENT, namespace, name: metadata.name }), { method: "DELETE" }));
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

/** Deleting an InfraEnv deletes its Agents, also those that somebody approved by hand. */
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
