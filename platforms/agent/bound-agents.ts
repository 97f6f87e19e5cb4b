import { condition } from "../../components/kubernetes/objects";
import type { PoolPlatform } from "../../components/node-pool/platform";
import { type Agent, failedValidations, isBound } from "./agents";
import { withoutTokens } from "./infra-env-manifest";
import { AGENT } from "./kinds";
import { selects } from "./selectors";
import type { Selector } from "./settings";

const INSTALLED_STATES = ["installed", "added-to-existing-cluster"];
const MOST_NAMED = 5;

export function describeAgent(agent: Agent): string | undefined {
  const { debugInfo: { state = "binding", stateInfo } = {}, progress, inventory } = agent.status ?? {};
  const host = `host ${agent.spec?.hostname || inventory?.hostname || agent.metadata.name}`;
  if (INSTALLED_STATES.includes(state)) {
    const stage = progress?.currentStage ?? "Done";
    // The assisted service reports a host as added when it reboots, which is long before it joins the cluster.
    return stage === "Done" ? undefined : `${host} is written to disk and has not joined yet (${stage})`;
  }
  if (state === "installing-pending-user-action")
    return `${host} has booted the discovery image again. Eject that or put its disk first in the boot order, and reboot it`;
  if (state.startsWith("installing")) return `${host} is installing (${progress?.currentStage ?? "starting"})`;
  const failures = state === "error" ? [] : failedValidations(agent);
  if (failures.length > 0 && condition(agent, "Connected")?.status !== "False")
    return `${host} is ${state} (${failures.join("; ")})`;
  return `${host} is ${state}${stateInfo ? ` (${stateInfo})` : ""}`;
}

/** Describes the progress of a pool's bound Agents that are not nodes yet, if there are any. */
export function describeBoundAgents(
  agents: readonly Agent[],
  clusterName: string,
  selector: Selector | "none",
): string | undefined {
  const lines = agents
    .filter((agent) => isBound(agent) && agent.spec?.clusterDeploymentName?.name === clusterName)
    .filter(({ metadata }) => selects(selector, metadata.labels))
    .flatMap((agent) => describeAgent(agent) ?? [])
    .sort();
  const rest = lines.length > MOST_NAMED ? [`and ${lines.length - MOST_NAMED} more`] : [];
  // The message for a failed download quotes the URL, which holds a token.
  const hidden = lines.slice(0, MOST_NAMED).map(withoutTokens);
  return [...hidden, ...rest].join("; ") || undefined;
}

/** Adds the Agents' progress to a pool's wait, since a NodePool's conditions say nothing about a bound host. */
export function explainAgents(
  namespace: string,
  clusterName: string,
  selector: Selector | "none",
): NonNullable<PoolPlatform["explain"]> {
  return {
    of: { ...AGENT, namespace },
    describe: (agents) => describeBoundAgents(agents as Agent[], clusterName, selector),
  };
}
