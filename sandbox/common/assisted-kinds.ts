import type { JsonObject } from "../common/json";
import type { Kind, KubeObject } from "../common/kubernetes";

// From openshift/assisted-service, api/v1beta1, and metal3-io/baremetal-operator, apis/metal3.io/v1alpha1.

const ASSISTED = "agent-install.openshift.io/v1beta1";

export const AGENT: Kind = { apiVersion: ASSISTED, kind: "Agent", acrossNamespaces: true };
export const AGENT_SERVICE_CONFIG: Kind = { apiVersion: ASSISTED, kind: "AgentServiceConfig" };
export const INFRA_ENV: Kind = { apiVersion: ASSISTED, kind: "InfraEnv" };
export const NM_STATE_CONFIG: Kind = { apiVersion: ASSISTED, kind: "NMStateConfig" };
export const BARE_METAL_HOST: Kind = { apiVersion: "metal3.io/v1alpha1", kind: "BareMetalHost" };

export const INFRA_ENV_LABEL = "infraenvs.agent-install.openshift.io";
export const IRONIC_ANNOTATION = "infraenv.agent-install.openshift.io/enable-ironic-agent";

export interface OsImage {
  readonly openshiftVersion: string;
  readonly cpuArchitecture?: string;
  readonly version: string;
  readonly url: string;
}

export type AgentServiceConfig = KubeObject<{ osImages?: OsImage[] }>;

export type InfraEnv = KubeObject<JsonObject, { isoDownloadURL?: string }>;

export type Agent = KubeObject<
  { approved?: boolean; hostname?: string; clusterDeploymentName?: { name?: string } },
  { inventory?: object; debugInfo?: { state?: string } }
>;
