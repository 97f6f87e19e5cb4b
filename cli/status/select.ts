import type { LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import { Invalid, show } from "../../components/input/invalid";
import { qualifiedName } from "../../components/kubernetes/objects";
import { isReleased, ownerOf } from "../../components/management/marks";
import type { DeclaredCluster, DeclaredStack } from "./declared";

/** A cluster to report on. It is in the stack file, on the management cluster, or both. */
export interface Subject {
  readonly namespace: string;
  readonly name: string;
  readonly declared?: DeclaredCluster;
  readonly cluster?: LiveCluster;
}

const MOST_LISTED = 20;

/** With a stack file: its clusters, and those that the stack made and the file no longer has. Without: all. */
export function subjectsOf(live: readonly LiveCluster[], stack: DeclaredStack | undefined): Subject[] {
  const byName = new Map(live.map((cluster) => [qualifiedName(cluster.metadata), cluster]));
  const declared = (stack?.clusters ?? []).map((one) => ({
    ...{ namespace: one.namespace, name: one.name },
    ...{ declared: one, cluster: byName.get(qualifiedName(one)) },
  }));
  const taken = new Set(declared.map(({ cluster }) => cluster));
  const others = live
    .filter((cluster) => !taken.has(cluster) && (!stack || (ownerOf(cluster) === stack.owner && !isReleased(cluster))))
    .map((cluster) => ({ namespace: cluster.metadata.namespace ?? "", name: cluster.metadata.name, cluster }));
  return [...declared, ...others];
}

/** Finds a cluster by its key in the stack file, or else by NAME or NAMESPACE/NAME. `where` says what was searched. */
export function subjectNamed(subjects: readonly Subject[], wanted: string, where: string): Subject {
  const byKey = subjects.find(({ declared }) => declared?.key === wanted);
  const matches = byKey ? [byKey] : subjects.filter((one) => [one.name, qualifiedName(one)].includes(wanted));
  const [match] = matches;
  if (match && matches.length === 1) return match;
  if (match)
    throw new Invalid(`Several clusters are named ${wanted}. Write ${matches.map(qualifiedName).join(" or ")}.`);
  const names = subjects.map((one) => one.declared?.key ?? qualifiedName(one));
  const rest = names.length > MOST_LISTED ? `, and ${names.length - MOST_LISTED} more` : "";
  const known = names.slice(0, MOST_LISTED).join(", ") || "none";
  throw new Invalid(`${where} has no cluster ${show(wanted)}. It has ${known}${rest}.`);
}
