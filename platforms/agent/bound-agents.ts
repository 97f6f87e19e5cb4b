import { condition } from "../../components/kubernetes/objects";
import type { PoolPlatform } from "../../components/node-pool/platform";
import { type Agent, failedValidations, isBound } from "./agents";
import { withoutTokens } from "./infra-env-manifest";
import { AGENT } from "./kinds";
import { selects } from "./selectors";
import type { Selector } from "./settings";

const INSTALLED_STATES = ["installed", "added-to-existing-cluster"];
const MOST_NAMED = 5;

function describeAgent(agent: Agent): string | undefined {
  const { debugInfo: { state = "binding", stateInfo } = {}, progress, inventory } = agent.status ?? {};
  const host = `host ${agent.spec?.hostname || inventory?.hostname || agent.metadata.name}`;
  if (INSTALLED_STATES.includes(state)) {
    const stage = progress?.currentStage ?? "Done";
    // The service calls a host added when it reboots, which is long before it has joined.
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

/** What the hosts that a pool has taken are doing, if any is not yet a node. */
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
  // The reason for a failed download quotes its URL.
  const hidden = lines.slice(0, MOST_NAMED).map(withoutTokens);
  return [...hidden, ...rest].join("; ") || undefined;
}

/** For a pool's wait, whose own conditions say nothing of a host once it is bound. */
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
