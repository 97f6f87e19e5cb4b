import type { AnyObject, FieldManager } from "../kubernetes/objects";
import { STACK_LABEL } from "../run/mark";

/** Holds the random id of the state that an object is in. Every marked object has it, unless release 0.1.0 wrote it. */
export const STACK_ID_ANNOTATION = "pulumi-hypershift/stack-id";

/** On a HostedCluster and its claim: `retain` if removing the cluster from the stack must leave it running. */
export const ON_REMOVE_ANNOTATION = "pulumi-hypershift/on-remove";

/** On a HostedCluster and its claim: `true` after its stack has released the cluster, until a stack adopts it. */
export const RELEASED_ANNOTATION = "pulumi-hypershift/released";

/** On a HostedCluster that has moved to another stack: the owner that first made it. */
export const MADE_BY_ANNOTATION = "pulumi-hypershift/made-by";

export function ownerOf(object: AnyObject | undefined): string | undefined {
  return object?.metadata.labels?.[STACK_LABEL];
}

export function stackIdOf(object: AnyObject | undefined): string | undefined {
  return object?.metadata.annotations?.[STACK_ID_ANNOTATION];
}

export function isRetained(object: AnyObject | undefined): boolean {
  return object?.metadata.annotations?.[ON_REMOVE_ANNOTATION] === "retain";
}

export function isReleased(object: AnyObject | undefined): boolean {
  return object?.metadata.annotations?.[RELEASED_ANNOTATION] === "true";
}

export function makerOf(cluster: AnyObject | undefined): string | undefined {
  return cluster?.metadata.annotations?.[MADE_BY_ANNOTATION] ?? ownerOf(cluster);
}

/** The owner and stack id that a stack writes on its objects. `render` has no state, and so no id. */
export interface StackMarks {
  readonly owner: string;
  readonly stackId?: string;
}

/** Whether this stack's state made the object. An object that has no stack id is judged by its owner alone. */
export function isOwnedBy(object: AnyObject | undefined, { owner, stackId }: StackMarks): boolean {
  return ownerOf(object) === owner && (stackIdOf(object) ?? stackId) === stackId;
}

export function isPulumi({ manager }: FieldManager): boolean {
  return manager.startsWith("pulumi-");
}

/** Whether a field manager is a person or a tool, as opposed to Pulumi or a controller. */
export function isOutsider(writer: FieldManager): boolean {
  return writer.subresource !== "status" && !isPulumi(writer) && writer.manager !== "hypershift-operator-manager";
}
