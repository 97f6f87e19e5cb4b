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
  /** The stack that made its cluster. */
  readonly owner: string;
  /** The first name that its resource had. */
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

/** Whether a pool has taken it. */
export function isBound(agent: Agent): boolean {
  return Boolean(agent.spec?.clusterDeploymentName?.name);
}

export function isApprovedAs(agent: Agent, host: Pick<DeclaredHost, "owner" | "resourceName">): boolean {
  return ownerOf(agent) === host.owner && hostOf(agent) === host.resourceName;
}

function isConnected(agent: Agent): boolean {
  return condition(agent, "Connected")?.status !== "False";
}

/** A host that was booted again may leave a silent Agent behind, which does not count beside a live one. */
export function agentsWithMac(agents: readonly Agent[], mac: string): Agent[] {
  const matches = agents.filter((agent) => hasMac(agent, mac));
  return [matches.filter(isBound), matches.filter(isConnected)].find(({ length }) => length > 0) ?? matches;
}

/** Why the Agent that has a host's MAC cannot be that host. */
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
function unfitness(agent: Agent | undefined): string | undefined {
  if (!agent?.spec?.approved) return "is not approved";
  if (isBound(agent)) return undefined;
  if (agent.status?.debugInfo?.state === "unbinding-pending-user-action") return "must boot the discovery image again";
  if (!isConnected(agent)) return "has stopped answering";
  const validated = condition(agent, "Validated");
  if (validated?.status === "True") return undefined;
  const failures = failedValidations(agent);
  return failures.length > 0 ? `fails validation (${failures.join("; ")})` : "is being validated";
}

/** Too little memory or disk does not pass. A clock that is not yet in step does, and may take minutes. */
export function assessFitness(
  agents: readonly Agent[],
  hosts: readonly DeclaredHost[],
  wanted: number,
  selector: Selector | "none" = "none",
): Progress {
  const found = hosts.map((host) => {
    const own = agents.filter((agent) => isApprovedAs(agent, host));
    const agent = own.find((candidate) => !unfitness(candidate)) ?? own[0];
    if (agent && !isBound(agent) && !selects(selector, agent.metadata.labels))
      return { host, problem: "lacks the `labels` that the pool's agentLabelSelector asks for", lasting: true };
    return { host, problem: unfitness(agent), lasting: agent && failedValidations(agent, "hardware").length > 0 };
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

/** The resource name of the host as which it was approved. */
export function hostOf({ metadata }: Agent): string {
  return metadata.annotations?.[RESOURCE_ANNOTATION] ?? "";
}
