import { condition, type KubeObject } from "../../components/kubernetes/objects";
import { ownerOf } from "../../components/management/marks";
import { DONE, failed, failing, type Progress, waiting } from "../../components/management/progress";
import type { Architecture } from "../../components/node-pool/settings";
import { RESOURCE_ANNOTATION } from "../../components/run/mark";
import { BOOT_ANNOTATION, isArchitecture, POOL_LABEL, RELEASED_ANNOTATION } from "./kinds";
import { selects } from "./selectors";
import { normalizeMac, type Selector } from "./settings";

interface NetworkInterface {
  readonly macAddress?: string;
  readonly ipV4Addresses?: string[];
  readonly ipV6Addresses?: string[];
}

export type Agent = KubeObject<
  { approved?: boolean; hostname?: string; clusterDeploymentName?: { name?: string; namespace?: string } },
  {
    inventory?: { hostname?: string; cpu?: { architecture?: string }; interfaces?: NetworkInterface[] };
    validationsInfo?: Record<string, { id: string; status: string; message: string }[]>;
    debugInfo?: { state?: string; stateInfo?: string };
    progress?: { currentStage?: string };
  }
>;

/** A host as the stack declares it. */
export interface DeclaredHost {
  /** The owner of the stack that made the host's cluster. */
  readonly owner: string;
  /** The resource's original name, from before any rename. */
  readonly resourceName: string;
  readonly hostname: string;
  readonly pool: string;
  readonly arch: Architecture;
  readonly method: string;
}

export function interfacesOf(agent: Agent): NetworkInterface[] {
  return agent.status?.inventory?.interfaces ?? [];
}

export function hasMac(agent: Agent, mac: string): boolean {
  return interfacesOf(agent).some(({ macAddress = "" }) => normalizeMac(macAddress) === mac);
}

/** Whether a NodePool has taken this Agent. */
export function isBound(agent: Agent): boolean {
  return Boolean(agent.spec?.clusterDeploymentName?.name);
}

export function isApprovedAs(agent: Agent, host: Pick<DeclaredHost, "owner" | "resourceName">): boolean {
  return ownerOf(agent) === host.owner && hostOf(agent) === host.resourceName;
}

function isConnected(agent: Agent): boolean {
  return condition(agent, "Connected")?.status !== "False";
}

/** Prefers bound Agents and then connected ones, since a host that boots again may leave a stale Agent behind. */
export function agentsWithMac(agents: readonly Agent[], mac: string): Agent[] {
  const matches = agents.filter((agent) => hasMac(agent, mac));
  return [matches.filter(isBound), matches.filter(isConnected)].find(({ length }) => length > 0) ?? matches;
}

/** Says why the Agent with a host's MAC cannot be that host, or returns undefined if it can. */
export function mismatch(agent: Agent, host: DeclaredHost): string | undefined {
  const { name, labels, annotations } = agent.metadata;
  const [owner, arch] = [ownerOf(agent), agent.status?.inventory?.cpu?.architecture];
  if (owner && owner !== host.owner) return `its Agent ${name} belongs to the stack ${owner}. Correct the MAC.`;
  if (arch && !isArchitecture(arch, host.arch))
    return `the machine with its MAC is ${arch}, and its pool is ${host.arch}. Correct the MAC, or the pool.`;
  if (!isBound(agent)) return undefined;
  const node = agent.spec?.hostname || agent.status?.inventory?.hostname;
  const fix = "Restore that, or remove the host in one run and add it in the next.";
  if (node !== host.hostname) return `the machine with its MAC is the running node ${node}. ${fix}`;
  if (!owner) return undefined;
  if (labels?.[POOL_LABEL] !== host.pool) return `it is a running node of the pool ${labels?.[POOL_LABEL]}. ${fix}`;
  const method = annotations?.[BOOT_ANNOTATION];
  return method === host.method ? undefined : `it is a running node with \`boot: ${method}\`. ${fix}`;
}

export function assessArrival(agents: readonly Agent[], mac: string, host: DeclaredHost, hint: string): Progress {
  const [agent, ...more] = agentsWithMac(agents, mac);
  if (!agent) {
    const strangers = agents.filter((other) => !other.spec?.approved).flatMap(interfacesOf);
    const seen = strangers.flatMap(({ macAddress }) => macAddress ?? []).join(", ");
    return waiting(`no Agent has the MAC ${mac}`, seen ? `unapproved Agents have ${seen}; ${hint}` : hint);
  }
  if (more.length > 0) {
    const names = [agent, ...more].map(({ metadata }) => metadata.name).join(", ");
    return failing(`the Agents ${names} all have the MAC ${mac}. Delete those that are stale.`);
  }
  const problem = mismatch(agent, host);
  return problem ? failed(problem) : DONE;
}

export function failedValidations(agent: Agent, category?: string): string[] {
  return Object.entries(agent.status?.validationsInfo ?? {})
    .flatMap(([name, results]) => (!category || name === category ? results : []))
    .filter(({ status }) => status === "failure")
    .map(({ id, message }) => `${id}: ${message}`);
}

/** Why a pool cannot take this Agent now. */
export function whyUnfit(agent: Agent | undefined): string | undefined {
  if (!agent?.spec?.approved) return "is not approved";
  if (isBound(agent)) return undefined;
  if (agent.status?.debugInfo?.state === "unbinding-pending-user-action") return "must boot the discovery image again";
  if (!isConnected(agent)) return "has stopped answering";
  const validated = condition(agent, "Validated");
  if (validated?.status === "True") return undefined;
  const failures = failedValidations(agent);
  return failures.length > 0 ? `fails validation (${failures.join("; ")})` : "is being validated";
}

/**
 * Reports whether `wanted` hosts are fit to be nodes. A hardware fault, such as too little memory or disk, is permanent
 * and counts as failing. Other faults, such as an unsynchronized clock, may clear within minutes.
 */
export function assessFitness(
  agents: readonly Agent[],
  hosts: readonly DeclaredHost[],
  wanted: number,
  selector: Selector | "none" = "none",
): Progress {
  const found = hosts.map((host) => {
    const own = agents.filter((agent) => isApprovedAs(agent, host));
    const agent = own.find((candidate) => !whyUnfit(candidate)) ?? own[0];
    if (agent && !isBound(agent) && !selects(selector, agent.metadata.labels))
      return { host, problem: "lacks the `labels` that the pool's agentLabelSelector asks for", lasting: true };
    return { host, problem: whyUnfit(agent), lasting: agent && failedValidations(agent, "hardware").length > 0 };
  });
  const unfit = found.filter(({ problem }) => problem);
  if (hosts.length - unfit.length >= wanted) return DONE;
  const message = unfit.map(({ host, problem }) => `host ${host.hostname} ${problem}`).join("; ");
  return hosts.length - unfit.filter(({ lasting }) => lasting).length < wanted ? failing(message) : waiting(message);
}

/** The Agents that a stack approved for a pool. */
export function agentsOfPool(agents: readonly Agent[], owner: string, pool: string): Agent[] {
  return agents.filter((agent) => {
    const { labels, annotations } = agent.metadata;
    return ownerOf(agent) === owner && (labels?.[POOL_LABEL] ?? annotations?.[RELEASED_ANNOTATION]) === pool;
  });
}

/** The resource name of the host that this Agent was approved for. */
export function hostOf({ metadata }: Agent): string {
  return metadata.annotations?.[RESOURCE_ANNOTATION] ?? "";
}
