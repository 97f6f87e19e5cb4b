import { sha256 } from "../input/digest";

// A mark says which stack made a thing, and as which resource. It is always the owner and then the resource's name, in
// a form that fits the field that holds it. Released stacks have written these forms, so none of them may change.

const PRODUCT = "pulumi-hypershift";

/** A Kubernetes object's mark is this label and this annotation. The owner is a label so that it can be selected on. */
export const STACK_LABEL = `${PRODUCT}/stack`;
export const RESOURCE_ANNOTATION = `${PRODUCT}/resource`;

/** The owner of a stack that names none: `<project>.<stack>`, as a valid label value. */
export function ownerOfStack(project: string, stack: string): string {
  const name = `${project}.${stack}`;
  if (/^[A-Za-z0-9][-\w.]{0,61}[A-Za-z0-9]$/.test(name)) return name;
  return `${name.replace(/^[^A-Za-z0-9]+|[^-\w.]/g, "").slice(0, 54)}-${sha256(name).slice(0, 8)}`;
}

/** The mark as the value of a tag. The tag's key names the product already. */
export function tagMark(owner: string, resource: string): string {
  return `${owner} ${resource}`;
}

/** The mark as free text, such as a description or a comment in a file. */
export function textMark(owner: string, resource: string): string {
  return `${PRODUCT} ${tagMark(owner, resource)}`;
}

/** The mark as a few hexadecimal digits, to fit in a name or an id. Without `resource`, it covers only the owner. */
export function digestMark(digits: number, owner: string, resource?: string): string {
  return sha256(resource === undefined ? owner : tagMark(owner, resource)).slice(0, digits);
}

/** On an object outside the management cluster: which cluster it is in. */
export const CLUSTER_ANNOTATION = "pulumi-hypershift/cluster";
