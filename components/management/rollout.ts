import { type AnyObject, condition, type KubeObject } from "../kubernetes/objects";
import { DONE, failing, type Progress, waiting } from "./progress";

export interface Container {
  readonly name: string;
  readonly image: string;
  readonly env?: readonly { readonly name: string; readonly value?: string }[];
}

export interface PodSpec {
  readonly containers: readonly Container[];
  readonly initContainers?: readonly Container[];
}

export interface DeploymentSpec {
  readonly replicas?: number;
  readonly selector: { readonly matchLabels?: Record<string, string> };
  readonly template: { readonly spec: PodSpec };
}

export type Deployment = KubeObject<
  DeploymentSpec,
  { observedGeneration?: number; replicas?: number; updatedReplicas?: number; availableReplicas?: number }
>;

interface ContainerStatus {
  readonly state?: { waiting?: { reason?: string; message?: string } };
  readonly lastState?: { terminated?: { message?: string } };
}

type Pod = KubeObject<PodSpec, { containerStatuses?: ContainerStatus[]; initContainerStatuses?: ContainerStatus[] }>;

const STUCK = /BackOff|ErrImage|InvalidImageName|ContainerConfigError|ContainerError/;

/**
 * Done when every pod runs the current template and is available. `pods` are all pods of the Deployment's namespace.
 */
export function assessRollout(deployment: Deployment, pods: AnyObject[]): Progress {
  const { replicas: wanted = 1, selector, template } = deployment.spec ?? {};
  const { observedGeneration, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = deployment.status ?? {};
  if (observedGeneration !== deployment.metadata.generation) return waiting("starting the rollout");
  if (updatedReplicas === wanted && replicas === wanted && availableReplicas === wanted) return DONE;

  // A pod of the previous image may be failing; replacing it is what this rollout is for.
  const own = (pods as Pod[]).filter(
    ({ metadata, spec }) =>
      Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => metadata.labels?.[key] === value) &&
      spec?.containers[0]?.image === template?.spec.containers[0]?.image,
  );
  for (const { metadata, status } of own) {
    for (const { state, lastState } of [
      ...(status?.initContainerStatuses ?? []),
      ...(status?.containerStatuses ?? []),
    ]) {
      const { reason = "", message } = state?.waiting ?? {};
      const words = [reason, message, lastState?.terminated?.message].filter(Boolean).join(": ");
      if (STUCK.test(reason)) return failing(`pod ${metadata.name}: ${words}`);
    }
  }
  const refused = condition(deployment, "ReplicaFailure");
  if (refused?.status === "True") return failing(`its pods cannot be created: ${refused.message}`);
  const unscheduled = own.map((pod) => condition(pod, "PodScheduled")).find((found) => found?.status === "False");
  return waiting(`${Math.min(updatedReplicas, availableReplicas)} of ${wanted} pods are ready`, unscheduled?.message);
}
