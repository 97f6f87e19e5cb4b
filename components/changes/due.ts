import type { KubernetesObject } from "../kubernetes/resource";
import { objectsOf, standingOf } from "./confirm-written";
import type { Cause } from "./forecast";
import { hasDrifted } from "./standing";

export interface SortedCauses {
  /** This run makes these changes. */
  readonly due: Cause[];
  /** These undo an edit by hand, which only a run with `--refresh` does. */
  readonly afterRefresh: Cause[];
}

/**
 * The checks compare the stack with the live objects, and so find more than the engine writes. This sorts their causes
 * by what became of `object`, or of the Secret or ConfigMap beside it. Those that the run leaves out are in neither list.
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
