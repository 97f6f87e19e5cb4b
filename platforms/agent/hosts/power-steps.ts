import { durationSeconds } from "../../../components/input/units";
import { type ClusterAccess, KubeApi } from "../../../components/kubernetes/api";
import { poll } from "../../../components/run/poll";
import type { Step } from "../../../components/run/step-definition";
import { OpenStackApi } from "../../openstack/public/api";
import { type Cloud, readCloud } from "../../openstack/public/credentials";
import { type Agent, hasMac } from "../agents";
import { AGENT } from "../kinds";
import { type InstanceRequest, PowerVsApi, USUAL_LISTING_SECONDS, type WorkspaceAccess } from "./powervs-api";

/** In any other state, such as BUILD, PowerVS refuses to act on an instance. */
export const STEADY_STATES = ["ACTIVE", "SHUTOFF", "ERROR"];

const LONGEST_LISTING_MINUTES = 25;

/** The step ends only once PowerVS lists the instance, so later code can treat an unlisted instance as deleted. */
export const powervsCreate: Step<{ workspace: WorkspaceAccess; request: InstanceRequest }> = {
  async apply({ workspace, request }) {
    const api = new PowerVsApi(workspace);
    await api.ensure(request);
    if (await api.appears(request.serverName, LONGEST_LISTING_MINUTES * 60)) return;
    throw new Error(
      `PowerVS took the request for the instance ${request.serverName}, and does not list it after ${LONGEST_LISTING_MINUTES} minutes. See the workspace's event log, then run this again.`,
    );
  },
};

export const powervsDelete: Step<{ workspace: WorkspaceAccess; serverName: string; timeout: string }> = {
  async remove({ workspace, serverName, timeout }) {
    const api = new PowerVsApi(workspace);
    // A killed run may have just requested the instance, so allow time for it to be listed. With the default timeout,
    // that time is `USUAL_LISTING_SECONDS`.
    if (!(await api.appears(serverName, Math.min(USUAL_LISTING_SECONDS, durationSeconds(timeout) / 30)))) return;
    let asked = false;
    const state = await poll(durationSeconds(timeout), async () => {
      const instance = await api.find(serverName);
      if (instance && !asked && STEADY_STATES.includes(instance.status)) {
        await api.delete(instance);
        asked = true;
      }
      return instance?.status;
    });
    if (state)
      throw new Error(`The instance ${serverName} is still there (${state}) after ${timeout}. Run this again.`);
  },
};

/** Where to look for a host's Agent. */
export interface AgentSearch {
  readonly access: ClusterAccess;
  readonly namespace: string;
  readonly mac: string;
}

/** A host that has an Agent has booted already, and may be a running node. */
async function hasAgent({ access, namespace, mac }: AgentSearch): Promise<boolean> {
  const agents = await (await KubeApi.connect(access)).list<Agent>({ ...AGENT, namespace });
  return agents.some((agent) => hasMac(agent, mac));
}

export const powervsReboot: Step<AgentSearch & { workspace: WorkspaceAccess; serverName: string }> = {
  async apply({ workspace, serverName, ...search }) {
    if (await hasAgent(search)) return;
    const api = new PowerVsApi(workspace);
    const instance = await api.find(serverName);
    if (!instance) throw new Error(`The instance ${serverName} is gone.`);
    await api.reboot(instance);
  },
};

/** `cloud` is a name in the caller's own clouds.yaml, or the credentials that the stack gives. */
export const powervcReboot: Step<AgentSearch & { cloud: Cloud | string; serverId: string }> = {
  async apply({ cloud, serverId, ...search }) {
    if (await hasAgent(search)) return;
    const api = await OpenStackApi.signIn(typeof cloud === "string" ? readCloud({ cloud }) : cloud);
    await api.call("POST", "compute", `servers/${serverId}/action`, { reboot: { type: "SOFT" } });
  },
};
