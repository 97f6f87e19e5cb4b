import { stepList } from "../../components/run/step-definition";

const agents = (): typeof import("./steps") => require("./steps");

export const AGENT_STEPS = stepList({
  "agent-approval": () => agents().agentApproval,
  "agent-release": () => agents().agentRelease,
  "agent-removal": () => agents().agentRemoval,
  "agent-service-unused": () => agents().agentServiceUnused,
  "agent-namespace-unused": () => agents().agentNamespaceUnused,
  "infra-env-unused": () => agents().infraEnvUnused,
});
