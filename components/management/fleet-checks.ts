import { quantityValue } from "../input/units";
import {
  apiPath,
  HOSTED_CLUSTER,
  type KubeObject,
  NODE_POOL,
  type ObjectRef,
  POD,
  qualifiedName,
} from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Report } from "../run/scope";
import { ownerOf } from "./marks";
import { workers } from "./requirements";

const CPUS_PER_CLUSTER = 4;
const GIGABYTES_PER_CLUSTER = 8;

type Declared = ReadonlyMap<string, ObjectRef>;

/** The program cannot read its state, but what carries its label and is no longer declared is about to go. */
export async function warnOfDeletions(
  live: Snapshot,
  owner: string,
  declared: Declared,
  report: Report,
): Promise<void> {
  const losses = [
    [HOSTED_CLUSTER, "with its nodes, its volumes and all its data"],
    [NODE_POOL, "with its nodes"],
  ] as const;
  for (const [kind, loss] of losses) {
    for (const object of await live.list(kind)) {
      const { namespace, name } = object.metadata;
      if (ownerOf(object) !== owner || declared.has(apiPath({ ...kind, namespace, name }))) continue;
      report.warn(
        `${kind.kind} ${qualifiedName(object.metadata)}`,
        `is no longer declared, and WILL BE DELETED ${loss}. If you only renamed its key, restore the old one.`,
      );
    }
  }
}

type Amounts = Partial<Record<"cpu" | "memory", string>>;
type Pod = KubeObject<{ nodeName?: string; containers: { resources?: { requests?: Amounts } }[] }>;

export async function warnOfLittleRoom(live: Snapshot, declared: Declared, report: Report): Promise<void> {
  const clusters = [...declared.values()].filter(({ kind }) => kind === HOSTED_CLUSTER.kind);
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
