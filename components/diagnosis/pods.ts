import { type AnyObject, condition, type KubeObject } from "../kubernetes/objects";
import { atMost, type Finding, finding } from "./finding";
import { roughly } from "./time";

interface ContainerState {
  readonly waiting?: { readonly reason?: string; readonly message?: string };
  readonly terminated?: { readonly reason?: string; readonly exitCode?: number };
  readonly running?: object;
}

interface ContainerStatus {
  readonly name: string;
  readonly ready?: boolean;
  readonly restartCount?: number;
  readonly state?: ContainerState;
  readonly lastState?: ContainerState;
}

type Pod = KubeObject<
  unknown,
  {
    phase?: string;
    reason?: string;
    message?: string;
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  }
>;

const MOST_PODS = 10;

/** Nearly every other pod of a control plane waits for these, and each of them for the one before. */
const FOUNDATIONS = [/^control-plane-operator-/, /^etcd-/, /^kube-apiserver-/];

/** What a container says while it only waits for its turn. */
const STARTING = ["PodInitializing", "ContainerCreating"];

/** A container's last message is left out. It is the end of its log, which may hold anything. */
function containerProblem({ name, ready, restartCount = 0, state, lastState }: ContainerStatus): string | undefined {
  if (ready || state?.terminated?.exitCode === 0) return undefined;
  const { reason, message } = state?.waiting ?? {};
  const ended = state?.terminated ?? lastState?.terminated;
  if (reason && reason !== "CrashLoopBackOff" && !STARTING.includes(reason))
    return `container ${name} cannot start (${reason})${message ? `: ${message}` : ""}`;
  if (!ended?.exitCode && reason !== "CrashLoopBackOff") return undefined;
  const last = ended ? `, last with exit code ${ended.exitCode}${ended.reason ? ` (${ended.reason})` : ""}` : "";
  return `container ${name} is crashing${reason ? ` (${reason})` : ""}: ${restartCount} restarts${last}`;
}

/** Why the pod can do no work by itself. */
function ownProblem(pod: Pod): string | undefined {
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const scheduled = condition(pod, "PodScheduled");
  if (scheduled?.status === "False")
    return `is pending (${scheduled.reason ?? "not scheduled"})${scheduled.message ? `: ${scheduled.message}` : ""}`;
  return [...initContainerStatuses, ...containerStatuses].map(containerProblem).find(Boolean);
}

/** What a pod with no problem of its own still waits for. */
function delay({ metadata, status }: Pod, now: number): string | undefined {
  const age = metadata.creationTimestamp ? ` for ${roughly(now - Date.parse(metadata.creationTimestamp))}` : "";
  if (status?.phase === "Running") {
    const unready = (status.containerStatuses ?? []).filter(({ ready }) => !ready).map(({ name }) => name);
    return unready.length > 0 ? `runs, but is not ready: container ${unready.join(", ")}` : undefined;
  }
  const init = status?.initContainerStatuses?.find(({ state, ready }) => state?.running && !ready);
  if (init) return `is pending${age}: its init container ${init.name} has not finished`;
  const creating = status?.containerStatuses?.length ? ": its volumes, network or images are not ready" : "";
  return `is pending${age}${creating}`;
}

function rank({ metadata }: Pod): number {
  const index = FOUNDATIONS.findIndex((pattern) => pattern.test(metadata.name));
  return index < 0 ? FOUNDATIONS.length : index;
}

/** The pods of a control plane that are pending or crashing. Those that only wait for another come last. */
export function podFindings(objects: readonly AnyObject[], now: number): Finding[] {
  // A pod that has ended for good is the leftover of a Job or of an eviction, and its controller has made another.
  const pods = (objects as readonly Pod[])
    .filter(({ metadata, status }) => !metadata.deletionTimestamp && !/^(Succeeded|Failed)$/.test(status?.phase ?? ""))
    .sort((a, b) => rank(a) - rank(b) || a.metadata.name.localeCompare(b.metadata.name));
  const report = (pod: Pod, message: string | undefined): Finding[] =>
    message ? [finding("info", `pod ${pod.metadata.name}`, message)] : [];
  return atMost(MOST_PODS, "pods", [
    ...pods.flatMap((pod) => report(pod, ownProblem(pod))),
    ...pods.flatMap((pod) => (ownProblem(pod) ? [] : report(pod, delay(pod, now)))),
  ]);
}
