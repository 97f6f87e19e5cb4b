import { quantityValue } from "../input/units";
import { type AnyObject, type KubeObject, type ObjectRef, POD } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Report } from "../run/scope";
import { isOwnedBy, isReleased, isRetained, makerOf, ownerOf, type StackMarks } from "./marks";
import { stateProblem, type Writer } from "./ownership-problems";
import { workers } from "./requirements";

const CPUS_PER_CLUSTER = 4;
const GIGABYTES_PER_CLUSTER = 8;

/**
 * Detects a renamed stack, lost state, or a stack of the same name in another repository, from the marks of all live
 * clusters, declared or not. If two stacks of one name both have clusters already, neither can change its owner, so
 * they go on with a warning.
 */
export function checkStackMarks(clusters: readonly AnyObject[], writer: Writer, report: Report): void {
  const held = clusters.filter((cluster) => !isReleased(cluster));
  const hasClusters = held.some((cluster) => isOwnedBy(cluster, writer));
  for (const cluster of held) {
    const problem = stateProblem(cluster, writer);
    if (!problem) continue;
    if (!hasClusters || ownerOf(cluster) !== writer.owner) report.error(problem.key, problem.message);
  }
}

/**
 * Whether a cluster that this stack made has left its state, or is about to, and keeps running. Such a cluster may
 * still use the stack's shared resources.
 */
export function hasLetGo(
  clusters: readonly AnyObject[],
  { owner }: StackMarks,
  isDeclared: (cluster: AnyObject) => boolean,
): boolean {
  return clusters.some((cluster) =>
    ownerOf(cluster) === owner
      ? isReleased(cluster) || (isRetained(cluster) && !isDeclared(cluster))
      : makerOf(cluster) === owner,
  );
}

type Amounts = Partial<Record<"cpu" | "memory", string>>;
type Pod = KubeObject<{ nodeName?: string; containers: { resources?: { requests?: Amounts } }[] }>;

export async function warnOfLittleRoom(live: Snapshot, clusters: readonly ObjectRef[], report: Report): Promise<void> {
  const count = (await Promise.all(clusters.map((ref) => live.find(ref)))).filter((found) => !found).length;
  if (count === 0) return;

  const nodes = await workers(live);
  const names = new Set(nodes.map(({ metadata }) => metadata.name));
  const pods = await live.api.list<Pod>(
    POD,
    "?resourceVersion=0&fieldSelector=status.phase!=Succeeded,status.phase!=Failed",
  );
  const containers = pods.flatMap(({ spec }) => (spec && names.has(spec.nodeName ?? "") ? spec.containers : []));
  const total = (amounts: (Amounts | undefined)[], resource: keyof Amounts): number =>
    amounts.reduce((sum, amount) => sum + quantityValue(amount?.[resource] ?? "0"), 0);
  const free = (resource: keyof Amounts): number =>
    total(
      nodes.map(({ status }) => status?.allocatable),
      resource,
    ) -
    total(
      containers.map(({ resources }) => resources?.requests),
      resource,
    );

  const [cpus, gigabytes] = [free("cpu"), free("memory") / 1e9];
  if (cpus >= count * CPUS_PER_CLUSTER && gigabytes >= count * GIGABYTES_PER_CLUSTER) return;
  report.warn(
    "management",
    `its workers have ${cpus.toFixed(1)} CPUs and ${gigabytes.toFixed(1)} GB free, and the new control planes need about ` +
      `${count * CPUS_PER_CLUSTER} CPUs and ${count * GIGABYTES_PER_CLUSTER} GB. Add workers if their pods stay pending.`,
  );
}
