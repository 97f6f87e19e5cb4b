// What a platform needs to boot agent hosts in a way of its own.

export { AgentService } from "../agent-service";
export { type HostBoot } from "../hosts/boot";
export { type InfraEnv } from "../infra-env";
export { declareAgentParts } from "../stack/cluster";
