import type { Kind } from "../../components/kubernetes/objects";
import { type Field, oneOf } from "../../components/input/fields";
import { type Architecture, ARCHITECTURE_ALIASES } from "../../components/node-pool/settings";

const ASSISTED = "agent-install.openshift.io/v1beta1";

export const AGENT: Kind = { apiVersion: ASSISTED, kind: "Agent", acrossNamespaces: true };
export const AGENT_SERVICE_CONFIG: Kind = { apiVersion: ASSISTED, kind: "AgentServiceConfig" };
export const INFRA_ENV: Kind = { apiVersion: ASSISTED, kind: "InfraEnv" };
export const NM_STATE_CONFIG: Kind = { apiVersion: ASSISTED, kind: "NMStateConfig" };
export const BARE_METAL_HOST: Kind = { apiVersion: "metal3.io/v1alpha1", kind: "BareMetalHost" };
export const PROVISIONING: Kind = { apiVersion: "metal3.io/v1alpha1", kind: "Provisioning" };
export const STATEFUL_SET: Kind = { apiVersion: "apps/v1", kind: "StatefulSet" };

export const ARCHITECTURE_LABEL = "inventory.agent-install.openshift.io/cpu-architecture";
export const INFRA_ENV_LABEL = "infraenvs.agent-install.openshift.io";

/** On an InfraEnv that a BareMetalHost has used. Its image then waits for Metal3 before it registers a host. */
export const IRONIC_ANNOTATION = "infraenv.agent-install.openshift.io/enable-ironic-agent";

/** On an approved Agent: the NodePool that may take it. */
export const POOL_LABEL = "pulumi-hypershift/pool";

/** On the Agent of a declared host, from its approval onwards: the hostname. */
export const HOST_LABEL = "pulumi-hypershift/host";

/** On an unbound Agent whose host is being removed: the pool that it was in. It replaces `POOL_LABEL`. */
export const RELEASED_ANNOTATION = "pulumi-hypershift/released-from";

/** On an approved Agent: the keys of its host's `labels`, so that a label dropped from the stack can be removed. */
export const LABELS_ANNOTATION = "pulumi-hypershift/labels";

/** A BareMetalHost annotation with this prefix makes the assisted service put that label on the host's Agent. */
export const AGENT_LABEL_PREFIX = "bmac.agent-install.openshift.io.agent-label.";

/** On an approved Agent: how its host was booted. */
export const BOOT_ANNOTATION = "pulumi-hypershift/boot";

/** Architecture names. InfraEnvs and OS images use `service`. Agents, mirrors, streams and release tags use `host`. */
export const SPELLINGS: Record<Architecture, { readonly service: string; readonly host: string }> = {
  amd64: { service: "x86_64", host: "x86_64" },
  arm64: { service: "arm64", host: "aarch64" },
  ppc64le: { service: "ppc64le", host: "ppc64le" },
  s390x: { service: "s390x", host: "s390x" },
};

/** The architectures that hosts may have. */
export const architecture: Field<Architecture> = oneOf(["amd64", "arm64", "ppc64le"], ARCHITECTURE_ALIASES);

export function isArchitecture(spelling: string | undefined, arch: Architecture): boolean {
  return spelling === arch || spelling === SPELLINGS[arch].host;
}
