import type { AnyObject, FieldManager } from "../kubernetes/objects";
import { STACK_LABEL } from "../run/mark";

/** On every object that a stack makes, beside its mark: the random id of the state that holds it. Release 0.1.0 wrote none. */
export const STACK_ID_ANNOTATION = "pulumi-hypershift/stack-id";

/** On a HostedCluster and its claim: `retain` once the state lets go of the cluster in place of deleting it. */
export const ON_REMOVE_ANNOTATION = "pulumi-hypershift/on-remove";

/** On a HostedCluster and its claim: `true` from when its stack let go of it until a stack adopts it. */
export const RELEASED_ANNOTATION = "pulumi-hypershift/released";

/** On a HostedCluster that has changed hands: the owner that made it. */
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

/** What a stack marks its objects with. `render` has no state, and so no id. */
export interface StackMarks {
  readonly owner: string;
  readonly stackId?: string;
}

/** Whether this very state made the object, as far as its marks can tell. */
export function isOwnedBy(object: AnyObject | undefined, { owner, stackId }: StackMarks): boolean {
  return ownerOf(object) === owner && (stackIdOf(object) ?? stackId) === stackId;
}

export function isPulumi({ manager }: FieldManager): boolean {
  return manager.startsWith("pulumi-");
}

/** Whether a writer is a person or a tool, as opposed to Pulumi or a controller. */
export function isOutsider(writer: FieldManager): boolean {
  return writer.subresource !== "status" && !isPulumi(writer) && writer.manager !== "hypershift-operator-manager";
}
