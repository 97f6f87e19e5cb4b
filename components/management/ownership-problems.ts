import type { Problem } from "../input/invalid";
import { type AnyObject, qualifiedName } from "../kubernetes/objects";
import { RESOURCE_ANNOTATION } from "../run/mark";
import { isOwnedBy, ownerOf, stackIdOf, type StackMarks } from "./marks";

/**
 * A cluster's `adopt` key. `true` takes over objects that no stack made; `from` also those that this owner released.
 */
export type Adoption = boolean | { readonly from: string };

export function adoptedFrom(adopt: Adoption | undefined): string | undefined {
  return typeof adopt === "object" ? adopt.from : undefined;
}

/** A stack that wants to write an object. */
export interface Writer extends StackMarks {
  /** The ids of lost states whose objects it may take back. */
  readonly recoverFrom: readonly string[];
  readonly adopt?: Adoption;
}

export function renamedStack(liveOwner: string, { owner }: StackMarks): Problem {
  return {
    key: "owner",
    message:
      `is now ${owner}, but this stack's objects carry ${liveOwner}, as they do after a stack or its project is renamed. ` +
      `Set \`hypershift:owner: ${liveOwner}\` to keep them.`,
  };
}

export function otherState(liveId: string, { owner, recoverFrom }: Writer): Problem {
  return {
    key: "owner",
    message:
      `objects of the owner ${owner} exist that another state made, with the id ${liveId}. If another repository has a ` +
      "stack of this name, give this one its own `hypershift:owner`. If this stack's state was lost, confirm once with " +
      `\`hypershift:recoverFrom: ${[...recoverFrom, liveId].join(",")}\`, and run \`pulumi up\`.`,
  };
}

/** Reports an object that has the writer's owner but another stack id, or the writer's stack id but another owner. */
export function stateProblem(object: AnyObject | undefined, writer: Writer): Problem | undefined {
  const [liveOwner, liveId] = [ownerOf(object), stackIdOf(object)];
  if (!liveOwner || !liveId) return undefined;
  if (liveOwner !== writer.owner) return liveId === writer.stackId ? renamedStack(liveOwner, writer) : undefined;
  return liveId === writer.stackId || writer.recoverFrom.includes(liveId) ? undefined : otherState(liveId, writer);
}

/** Why a stack may not write to a live object, if it may not. `key` is the setting that declares the object. */
export function ownershipProblem(kind: string, object: AnyObject, writer: Writer, key: string): Problem | undefined {
  const subject = `${kind} ${qualifiedName(object.metadata)}`;
  const liveOwner = ownerOf(object);
  if (liveOwner === undefined) {
    const fix = "Choose another name, or take its cluster over with `pulumi-hypershift adopt`.";
    return writer.adopt ? undefined : { key, message: `${subject} exists, and no stack made it. ${fix}` };
  }
  // The hosted cluster's own check makes sure that the previous owner has released it.
  if (liveOwner === adoptedFrom(writer.adopt)) return undefined;
  const problem = stateProblem(object, writer);
  if (problem || liveOwner === writer.owner) return problem;
  // Release 0.1.0 wrote no stack id, so an object without one may be this stack's own, from before a rename.
  const ifRenamed = stackIdOf(object)
    ? ""
    : ` If this is that stack under a new name, set \`hypershift:owner: ${liveOwner}\` instead.`;
  return {
    key,
    message: `${subject} belongs to the stack ${liveOwner}. Choose another name or namespace.${ifRenamed}`,
  };
}

/** Reports an object that this stack made under another resource name. `names` are the current name and its aliases. */
export function renamedResource(
  kind: string,
  object: AnyObject,
  marks: StackMarks,
  names: readonly string[],
): string | undefined {
  const liveName = object.metadata.annotations?.[RESOURCE_ANNOTATION] ?? "";
  if (!isOwnedBy(object, marks) || names.includes(liveName)) return undefined;
  return (
    `${kind} ${qualifiedName(object.metadata)} belongs to this stack's resource "${liveName}". As "${names[0]}" it ` +
    "would be taken over and then deleted. Restore the old name, or in a program give the component an alias for it."
  );
}
