// What another platform's steps need to read Agents and InfraEnvs. It does not load Pulumi.

export { type Agent, hasMac } from "../agents";
export { type LiveInfraEnv, redacted } from "../infra-env-manifest";
export { AGENT } from "../kinds";
export { routerAuthority } from "../router-authority";
