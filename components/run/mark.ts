import { sha256 } from "../input/digest";

// A mark says which stack made a thing, and as which resource. It is always the owner and then the resource's name, in
// whatever room the thing has. Released stacks have written these forms, so none of them may change.

const PRODUCT = "pulumi-hypershift";

/** The two keys under which a Kubernetes object has the mark. The owner is a label, so that objects can be listed by it. */
export const STACK_LABEL = `${PRODUCT}/stack`;
export const RESOURCE_ANNOTATION = `${PRODUCT}/resource`;

/** For a tag, whose key names the product already. */
export function tagMark(owner: string, resource: string): string {
  return `${owner} ${resource}`;
}

/** For free text, such as a description or a comment in a file. */
export function textMark(owner: string, resource: string): string {
  return `${PRODUCT} ${tagMark(owner, resource)}`;
}

/** For a name or an id, which has room for only some hexadecimal digits. With no resource, it marks the owner alone. */
export function digestMark(digits: number, owner: string, resource?: string): string {
  return sha256(resource === undefined ? owner : tagMark(owner, resource)).slice(0, digits);
}
