import type { Problem } from "../../components/input/invalid";
import { otherState, renamedStack, type Writer } from "../../components/management/ownership-problems";
import type { Survey } from "./survey";

/**
 * Says why this Pulumi state may not change what its owner has on the host, or returns undefined if it may. A host with
 * no state id is allowed, because release 0.1.0 wrote none.
 */
export function hostStateProblem({ stackIds }: Pick<Survey, "stackIds">, writer: Writer): Problem | undefined {
  const formerOwner = Object.keys(stackIds).find(
    (owner) => owner !== writer.owner && stackIds[owner] === writer.stackId,
  );
  if (formerOwner) return renamedStack(formerOwner, writer);
  const liveId = stackIds[writer.owner];
  return liveId && ![writer.stackId, ...writer.recoverFrom].includes(liveId) ? otherState(liveId, writer) : undefined;
}
