import { machinesOfPool } from "../hypershift/cluster-api";
import type { LivePool } from "../hypershift/node-pool-api";
import { type AnyObject, type Condition, describeCondition, type KubeObject } from "../kubernetes/objects";
import { atMost, type Finding, finding } from "./finding";
import { roughly } from "./time";

const MOST_MACHINES = 5;

/** The steps by which Cluster API's machine controller removes a machine, in their order. */
const LEAVING = [
  "PreDrainDeleteHookSucceeded",
  "DrainingSucceeded",
  "VolumeDetachSucceeded",
  "PreTerminateDeleteHookSucceeded",
];

/** The steps by which a machine becomes a node. */
const COMING = ["BootstrapReady", "BootstrapConfigReady", "InfrastructureReady", "NodeHealthy"];

/** Version v1beta1 has the conditions of v1beta2 too, in a field of that name. */
type Machine = KubeObject<
  unknown,
  {
    phase?: string;
    nodeRef?: { name?: string };
    failureReason?: string;
    failureMessage?: string;
    v1beta2?: { conditions?: Condition[] };
  }
>;

/** The first step that is not done. Where both forms have its condition, the one with a message is taken. */
function firstUnmet({ status }: Machine, steps: readonly string[]): Condition | undefined {
  const all = [...(status?.conditions ?? []), ...(status?.v1beta2?.conditions ?? [])];
  const [unmet = []] = steps
    .map((step) => all.filter((one) => one.type === step && one.status !== "True"))
    .filter(({ length }) => length > 0);
  return unmet.find(({ message }) => message) ?? unmet[0];
}

function problemOf(machine: Machine, now: number): string | undefined {
  const { metadata, status } = machine;
  const since = (time: string | undefined): string => (time ? ` for ${roughly(now - Date.parse(time))}` : "");
  const because = (cause: Condition | undefined): string => (cause ? `: ${describeCondition(cause)}` : "");
  if (metadata.deletionTimestamp) {
    const deleting = status?.v1beta2?.conditions?.find((one) => one.type === "Deleting" && one.status === "True");
    return `has been leaving${since(metadata.deletionTimestamp)}${because(deleting ?? firstUnmet(machine, LEAVING))}`;
  }
  const failure = [status?.failureReason, status?.failureMessage].filter(Boolean).join(": ");
  if (failure) return `has failed: ${failure}`;
  const unmet = firstUnmet(machine, COMING);
  if (status?.nodeRef) return unmet && `is not healthy${because(unmet)}`;
  return `has had no node${since(metadata.creationTimestamp)} (${status?.phase ?? "Pending"})${because(unmet)}`;
}

/** The machines of a pool that do not come, do not drain, or have lost their node. The oldest come first. */
export function machineFindings(objects: readonly AnyObject[], pool: LivePool, now: number): Finding[] {
  const findings = machinesOfPool(objects as readonly Machine[], pool.metadata)
    .sort((a, b) => (a.metadata.creationTimestamp ?? "").localeCompare(b.metadata.creationTimestamp ?? ""))
    .flatMap((machine) => {
      const problem = problemOf(machine, now);
      const [name, node] = [machine.metadata.name, machine.status?.nodeRef?.name];
      const subject = `machine ${name}${node && node !== name ? ` (node ${node})` : ""}`;
      return problem ? [finding("info", subject, problem)] : [];
    });
  return atMost(MOST_MACHINES, `machines of pool ${pool.metadata.name}`, findings);
}
