/** Hosts are installed by the assisted service, which is a component of MCE. */
export const AGENT_OPERATOR_NEEDS = { mceComponents: ["assisted-service"] };
