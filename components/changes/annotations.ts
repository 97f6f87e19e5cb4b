import { isDeepStrictEqual } from "node:util";
import type { AnyObject } from "../kubernetes/objects";
import { isPulumi } from "../management/marks";
import { writersOf } from "./fields";
import type { Cause } from "./forecast";
import type { Effect } from "./rule";

/** What changing an annotation does to nodes, for one that the operator reads as if it were part of the spec. */
export interface AnnotationRule {
  /** The key that sets it, below the cluster or the pool. */
  readonly key: string;
  readonly annotation: string;
  readonly effect: Exclude<Effect, "refused">;
  /** What the operator makes of the text. Two texts with an equal meaning are no change. */
  meaning(text: string | undefined): unknown;
}

/** The annotations that this run changes, among those that `rules` name. */
export function annotationCauses(
  rules: readonly AnnotationRule[] = [],
  live: AnyObject,
  wanted: Pick<AnyObject, "metadata">,
): Cause[] {
  const changes = (rule: AnnotationRule): boolean => {
    const [present, given] = [live, wanted].map(({ metadata }) => metadata.annotations?.[rule.annotation]);
    // Leaving an annotation out removes it only if Pulumi wrote it.
    const stays = given === undefined && !writersOf(live, ["metadata", "annotations", rule.annotation]).some(isPulumi);
    return !stays && !isDeepStrictEqual(rule.meaning(present), rule.meaning(given));
  };
  return rules.filter(changes).map(({ key, effect }) => ({ key, effect }));
}
