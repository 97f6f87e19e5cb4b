import type { AnyObject, FieldManager } from "../kubernetes/objects";

/** On every object that a stack makes: `<project>.<stack>`. */
export const STACK_LABEL = "pulumi-hypershift/stack";

/** Beside it: the name of the Pulumi resource. */
export const RESOURCE_ANNOTATION = "pulumi-hypershift/resource";

export function ownerOf(object: AnyObject | undefined): string | undefined {
  return object?.metadata.labels?.[STACK_LABEL];
}

export function isPulumi({ manager }: FieldManager): boolean {
  return manager.startsWith("pulumi-");
}

/** Whether a writer is a person or a tool, as opposed to Pulumi or a controller. */
export function isOutsider(writer: FieldManager): boolean {
  return writer.subresource !== "status" && !isPulumi(writer) && writer.manager !== "hypershift-operator-manager";
}
