import type { Platform } from "../../components/platform/platform";
import { HOST_STEPS } from "./hosts/step-list";
import { AGENT_OPERATOR_NEEDS } from "./public/operator-needs";
import type { AgentConfig } from "./stack/schema";
import { AGENT_STEPS } from "./step-list";

export const agent: Platform<AgentConfig> = {
  type: "Agent",
  operatorNeeds: AGENT_OPERATOR_NEEDS,
  steps: { ...AGENT_STEPS, ...HOST_STEPS },
  starter: () => (require("./starter") as typeof import("./starter")).agentStarter,
  schema: () => (require("./stack/schema") as typeof import("./stack/schema")).agentSchema,
  driver: (config, run) => (require("./stack/driver") as typeof import("./stack/driver")).agentDriver(config, run),
  diagnosis: () => (require("./diagnosis") as typeof import("./diagnosis")).AGENT_DIAGNOSIS,
  cli: () => (require("./cli") as typeof import("./cli")).agentCli,
};
