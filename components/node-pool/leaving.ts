import { closest } from "fastest-levenshtein";
import { type Cause, keysOf, nodeCount } from "../changes/forecast";
import type { LivePool } from "../hypershift/node-pool-api";
import { minorsBetween } from "../input/release";
import { condition, type KubeObject } from "../kubernetes/objects";
import { DONE, failing, type Progress, waiting } from "../management/progress";
import { DELETE_MACHINE, hasOurDeleteMark } from "./delete-mark";

// Which nodes leave when a pool shrinks. A MachineSet counts all of its Machines, and takes the surplus in this order:
// those that are being deleted already, those with the delete mark, unhealthy ones, and then any. It breaks ties by
// name. See internal/controllers/machineset in kubernetes-sigs/cluster-api.

export type Machine = KubeObject<
  unknown,
  { nodeRef?: { name?: string }; failureReason?: string; failureMessage?: string }
>;

const MACHINE_SET_LABEL = "cluster.x-k8s.io/set-name";

/**
 * Before version 1.9, Cluster API ranks a marked Machine no higher than an unhealthy one. A control plane runs the
 * Cluster API of its own release. HyperShift moved to 1.9 with 4.19, and a release's build can be one version behind.
 */
const MARK_WINS_FROM = "4.20";

/** A pool with `removeNodes`, and what this run does to it. */
export interface Shrinking {
  readonly names: readonly string[];
  /** The size that the stack gives the pool. */
  readonly replicas: number;
  readonly live: LivePool;
  readonly machines: readonly Machine[];
  /** The changes of this run that replace the pool's nodes. */
  readonly replacedBy: readonly Cause[];
  /** Whether its nodes are being replaced already. */
  readonly isReplacing: boolean;
  readonly paused: boolean;
  readonly controlPlaneVersion?: string;
}

/** A Machine whose node never joined goes by its own name. */
function nodeName({ metadata, status }: Machine): string {
  return status?.nodeRef?.name ?? metadata.name;
}

export function listNodes(machines: readonly Machine[]): string {
  return machines.map(nodeName).sort().join(", ");
}

function answersTo(machine: Machine, name: string): boolean {
  return name === nodeName(machine) || name === machine.metadata.name;
}

export function namedMachines(machines: readonly Machine[], names: readonly string[]): Machine[] {
  return machines.filter((machine) => names.some((name) => answersTo(machine, name)));
}

/** Whether Cluster API has not begun to delete this Machine. */
export function isStaying({ metadata }: Machine): boolean {
  return !metadata.deletionTimestamp;
}

/** `isMachineHealthy` of the versions in which health can outrank a mark, by the strictest of their rules. */
function isHealthy(machine: Machine): boolean {
  const { nodeRef, failureReason, failureMessage } = machine.status ?? {};
  const isFine = (type: string): boolean => (condition(machine, type)?.status ?? "True") === "True";
  return Boolean(nodeRef) && !failureReason && !failureMessage && ["NodeHealthy", "HealthCheckSucceeded"].every(isFine);
}

function presentSize({ spec, status }: LivePool): number {
  return (spec?.autoScaling ? status?.replicas : spec?.replicas) ?? 0;
}

function unknownNames({ names, machines }: Shrinking): string[] {
  const nodes = machines.map(nodeName);
  return names
    .filter((name) => !machines.some((machine) => answersTo(machine, name)))
    .map((name) => {
      const nearest = nodes.length > 0 ? `Did you mean ${closest(name, nodes)}? ` : "";
      return `${name} is not a node of this pool. ${nearest}If it has left already, take it off the list.`;
    });
}

/** Why Cluster API would not act on the marks at once, and within one MachineSet. */
function unsteadiness(pool: Shrinking): string | undefined {
  const { live, machines, replicas, replacedBy } = pool;
  const size = presentSize(live);
  if (live.spec?.autoScaling)
    return `the autoscaler still chooses this pool's nodes. Set \`replicas: ${size}\` in a run of its own, and shrink the pool in the next.`;
  if (pool.paused)
    return "the pool or its cluster is paused, so no node would leave. Remove `pausedUntil` in a run of its own, or let the backup end.";
  const upgrade = replacedBy.some(({ key }) => key.endsWith("release")) && live.status?.version;
  const meanwhile = upgrade ? `, with \`release: ${upgrade}\` on the pool for that run` : "";
  if (replacedBy.length > 0)
    return `this run also replaces the pool's other nodes ${keysOf(replacedBy)}. Shrink the pool in a run of its own${meanwhile}.`;
  if (pool.isReplacing || new Set(machines.map(({ metadata }) => metadata.labels?.[MACHINE_SET_LABEL])).size > 1)
    return "the pool is in the middle of a roll, in which Cluster API chooses the nodes that leave. Let the roll end first.";
  if (replicas < size && machines.length !== size)
    return `the pool is still on its way from ${machines.length} to ${nodeCount(size)}. Let that end first.`;
  return undefined;
}

/** The nodes that are not named, and that Cluster API could take in place of a named one. */
function rivals({ machines, names, controlPlaneVersion }: Shrinking): string[] {
  const named = namedMachines(machines, names);
  const markWins = controlPlaneVersion !== undefined && minorsBetween(MARK_WINS_FROM, controlPlaneVersion) >= 0;
  return machines
    .filter((machine) => !named.includes(machine))
    .flatMap((machine) => {
      const { name, namespace, annotations = {} } = machine.metadata;
      const node = nodeName(machine);
      if (!isStaying(machine))
        return `${node} is being deleted already, and would count as a node that leaves. Name it too, or wait until it is replaced.`;
      if (DELETE_MACHINE in annotations && !hasOurDeleteMark(machine))
        return `${node} was marked to leave outside Pulumi. Name it too, or run \`oc annotate -n ${namespace} machines.cluster.x-k8s.io/${name} ${DELETE_MACHINE}-\`.`;
      if (!markWins && !isHealthy(machine))
        return `${node} is unhealthy, and before release ${MARK_WINS_FROM} it may leave in place of a named node. Name it too, or repair it first.`;
      return [];
    });
}

/** Why it is not certain that the named nodes leave, and no others. Names that have gone count only in a new shrink. */
export function leavingProblems(pool: Shrinking): string[] {
  const { names, replicas, live, machines } = pool;
  const named = namedMachines(machines, names);
  const shrinks = replicas < presentSize(live);
  if (!shrinks && !named.some(isStaying)) return [];
  const unknown = shrinks ? unknownNames(pool) : [];
  if (unknown.length > 0) return unknown;
  const unsteady = unsteadiness(pool);
  if (unsteady) return [unsteady];
  const others = rivals(pool);
  if (others.length > 0) return others;

  const kept = machines.length - named.length;
  if (kept === replicas) return [];
  const leave = Math.max(machines.length - replicas, 0);
  return [
    `names ${nodeCount(named.length)} (${listNodes(named)}), but with \`replicas: ${replicas}\` the pool loses ${leave || "none"}. ` +
      `Set \`replicas: ${kept}\`, or name ${kept < replicas ? "fewer" : "every node that leaves"}.`,
  ];
}

/** Done once the named Machines are gone. The pool's own count cannot tell, since it leaves out unhealthy nodes. */
export function assessLeaving(machines: readonly Machine[], names: readonly string[], replicas: number): Progress {
  const named = namedMachines(machines, names);
  if (named.length === 0) return DONE;
  const spared = named.filter(isStaying);
  if (spared.length > 0 && machines.filter(isStaying).length <= replicas)
    return failing(
      `it has shrunk, but Cluster API took another node in place of ${listNodes(spared)}. Lower \`replicas\` again, or remove \`removeNodes\`.`,
    );
  return waiting(`waiting for ${listNodes(named)} to drain and leave`);
}
