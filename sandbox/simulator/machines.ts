import { randomInt } from "node:crypto";
import type { Conditions } from "./world";

// How Cluster API moves machines, after its machinedeployment, machineset and machine controllers at v1.13.4, with the
// operator's default strategy: one machine more, and none unavailable. A MachineSet never replaces a machine.

/** A machine is Ready once its VM is up, which is before its node has joined. */
const PHASES = ["provisioning", "booting", "joined"] as const;

export interface Machine {
  readonly name: string;
  /** What it was made from. */
  readonly template: string;
  readonly phase: (typeof PHASES)[number];
}

export interface Target {
  readonly name: string;
  readonly replicas: number;
  readonly template: string;
  readonly replacesOld: boolean;
  /** The last phase that a new machine can reach. */
  readonly reaches: Machine["phase"];
  /** The names of the machines that have the annotation `cluster.x-k8s.io/delete-machine`. */
  readonly marked?: readonly string[];
}

/** `randomDeletionOrder` and `sortableMachines` in machineset_deletion_order.go. The operator sets no other order. */
function withoutFirst(count: number, machines: readonly Machine[], { marked = [] }: Target): Machine[] {
  const priority = ({ name, phase }: Machine): number => (marked.includes(name) ? 80 : phase === "joined" ? 20 : 50);
  const leaving = machines.toSorted((a, b) => priority(b) - priority(a) || (a.name < b.name ? -1 : 1)).slice(0, count);
  return machines.filter((machine) => !leaving.includes(machine));
}

/** As in Cluster API, a name ends in five random characters, so a pool that is made anew does not get its old names. */
function machineName(pool: string): string {
  return `${pool}-${randomInt(36 ** 4, 36 ** 5).toString(36)}`;
}

/** The machines one step later. The same list means that nothing is left to do, or that nothing can be done. */
export function nextStep(machines: readonly Machine[], target: Target): readonly Machine[] {
  const { replicas, template, reaches } = target;
  const isOld = (machine: Machine): boolean => target.replacesOld && machine.template !== template;
  const made = (count: number): Machine[] =>
    Array.from({ length: count }, () => ({ name: machineName(target.name), template, phase: "provisioning" }));
  const old = machines.filter(isOld);
  const current = machines.filter((machine) => !isOld(machine));
  const pending = current.filter(({ phase }) => phase !== "joined");

  // An old machine that never joined goes at once, since that makes nothing unavailable.
  if (old.some(({ phase }) => phase !== "joined"))
    return [...old.filter(({ phase }) => phase === "joined"), ...current];
  if (current.length > replicas) return withoutFirst(current.length - replicas, current, target);
  if (machines.length < replicas) return [...machines, ...made(replicas - machines.length)];
  if (pending.length > 0) {
    const moves = ({ phase }: Machine): boolean => PHASES.indexOf(phase) < PHASES.indexOf(reaches);
    // Outside a roll the phases in between show nothing that a wait could mistake, so they are skipped for speed.
    const phase = old.length > 0 && pending.some((one) => one.phase === "provisioning") ? "booting" : reaches;
    if (!pending.some(moves)) return machines;
    return machines.map((machine) => (moves(machine) ? { ...machine, phase } : machine));
  }
  if (old.length === 0) return machines;
  return machines.length > replicas
    ? [...withoutFirst(machines.length - replicas, old, target), ...current]
    : [...machines, ...made(1)];
}

/** `setAllMachinesReadyCondition` and `setAllNodesHealthyCondition` in the operator's nodepool/conditions.go. */
export function machineConditions(
  machines: readonly Machine[],
  wanted: number,
  cloudError?: string,
  errorReason = "InstanceCreateFailed",
): Conditions {
  if (machines.length === 0) {
    const none: Conditions[string] =
      wanted === 0
        ? [false, "AsExpected", "NodePool set to no replicas"]
        : [false, "NotFound", "No Machines are created"];
    return { AllMachinesReady: none, AllNodesHealthy: none };
  }
  const summary = (unwell: Machine[], state: string, reason: string, detail?: string): Conditions[string] => {
    if (unwell.length === 0) return [true, "AsExpected", "All is well"];
    const lines = unwell.map(({ name }) => `Machine ${name}: ${reason}${detail ? `: ${detail}` : ""}\n`);
    return [false, reason, `${unwell.length} of ${machines.length} machines are not ${state}\n${lines.join("")}`];
  };
  const withoutVm = machines.filter(({ phase }) => phase === "provisioning");
  const withoutNode = machines.filter(({ phase }) => phase !== "joined");
  return {
    AllMachinesReady: summary(withoutVm, "ready", cloudError ? errorReason : "WaitingForInfrastructure", cloudError),
    AllNodesHealthy: summary(withoutNode, "healthy", withoutVm.length > 0 ? "WaitingForNodeRef" : "NodeProvisioning"),
  };
}
