import type { KubernetesObject } from "../kubernetes/resource";
import { objectsOf, standingOf } from "./confirm-written";
import type { Cause } from "./forecast";
import { hasDrifted } from "./standing";

export interface SortedCauses {
  /** This run makes these changes. */
  readonly due: Cause[];
  /** These changes would undo an edit by hand, which only a run with `--refresh` does. */
  readonly afterRefresh: Cause[];
}

/**
 * The checks compare the stack with the live objects, so they find more changes than the engine writes. This sorts each
 * cause by what the engine did with `object`, or with the cause's Secret or ConfigMap. A cause whose object the run
 * leaves out is in neither list.
 */
export async function sortCauses(causes: readonly Cause[], object: KubernetesObject): Promise<SortedCauses> {
  const sorted: SortedCauses = { due: [], afterRefresh: [] };
  for (const cause of causes) {
    const { content } = cause;
    const source = objectsOf(object).find(({ ref }) => ref.kind === content?.kind && ref.name === content.name);
    const standing = await standingOf(source ?? object);
    if (standing.state === "written") sorted.due.push(cause);
    else if (hasDrifted(standing)) sorted.afterRefresh.push(cause);
  }
  return sorted;
}
