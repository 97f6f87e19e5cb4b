// What a platform whose nodes are Agents needs for its schema. It does not load Pulumi.

export { AGENT_CLUSTER_KEYS } from "../spec-keys";
export { agentClusterShape } from "../stack-settings";
export { serviceSchema } from "../service-settings";
export { validatePublishing } from "../../../components/hosted-cluster/publishing";
export { AGENT_POOL_LIMITS } from "../settings";
export { type AgentClusterConfig, validateArchitecture, type HostBasics } from "../stack/cluster-schema";
export { agentFleetConcerns, agentFootprint } from "../stack/fleet-concerns";
export { hostConcerns } from "../stack/host-concerns";

export { AGENT_DEFAULTS } from "../settings";
