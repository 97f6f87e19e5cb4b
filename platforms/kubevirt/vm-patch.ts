import type { AnnotationRule } from "../../components/changes/annotations";
import { anyMap, type Field } from "../../components/input/fields";
import { Invalid, show } from "../../components/input/invalid";
import { isPlainObject, type JsonObject, pruned } from "../../components/input/json";
import { field } from "../../components/input/schema";

export const VM_PATCH_ANNOTATION = "hypershift.openshift.io/kubevirt-vm-jsonpatch";

/** One operation of a JSON patch (RFC 6902). Its path starts at the VirtualMachine's template. */
export type PatchOperation = { op: string; path: string; value?: unknown; from?: string };

/** The member that each operation needs besides `op` and `path`. */
const OPERANDS = new Map([
  ["add", "value"],
  ["replace", "value"],
  ["test", "value"],
  ["remove", undefined],
  ["move", "from"],
  ["copy", "from"],
]);

function parseOperation(input: unknown, index: number): PatchOperation {
  const refusal = (problem: string): Invalid => new Invalid(`its operation ${index + 1} ${problem}.`);
  if (!isPlainObject(input)) throw refusal("is not a map. Write one such as {op: add, path: /spec/..., value: 1}");
  const { error } = anyMap.safeParse(input);
  if (error) throw refusal(String(error.issues[0]?.message).replace(/\.$/, ""));
  const { op, path } = input;
  if (typeof op !== "string" || !OPERANDS.has(op))
    throw refusal(`has no \`op\` that is one of ${[...OPERANDS.keys()].join(", ")}`);
  if (typeof path !== "string" || !/^\/(spec|metadata)(\/|$)/.test(path))
    throw refusal("has no `path` into the VM. Write one such as /spec/template/spec/tolerations");
  const operand = OPERANDS.get(op);
  if (operand && (input[operand] ?? null) === null) throw refusal(`has no \`${operand}\`, which ${op} needs. Add it`);
  const stray = Object.keys(input).find((key) => !["op", "path", operand].includes(key));
  if (stray) throw refusal(`has ${show(stray)}, which ${op} does not take. Remove it`);
  return { op, path, ...(operand && { [operand]: input[operand] }) };
}

/** The annotation's text as a value. Text that is no JSON stays as it is, and the field `vmPatch` then refuses it. */
export function patchIn(text: string | undefined): unknown {
  try {
    return text?.trim() ? JSON.parse(text) : [];
  } catch {
    return text;
  }
}

/** A list of operations, or the same as JSON text, which is how upstream's guide writes it. */
export const vmPatch: Field<PatchOperation[] | string> = field({ type: ["array", "string"] }, (input) => {
  const operations = typeof input === "string" ? patchIn(input) : input;
  if (!Array.isArray(operations))
    throw new Invalid("is not a JSON patch. Write a list of operations, each with `op` and `path`.");
  return operations.map(parseOperation);
});

export function operationsOf(patch: PatchOperation[] | string | undefined): PatchOperation[] {
  return Array.isArray(patch) ? patch : [];
}

export function patchAnnotation(patch: PatchOperation[] | string | undefined): Record<string, string> {
  const operations = operationsOf(patch);
  return operations.length > 0 ? { [VM_PATCH_ANNOTATION]: JSON.stringify(operations) } : {};
}

/** The operator applies the patch before it names the machine template by its content, so a new patch replaces the VMs. */
export const VM_PATCH_RULE: AnnotationRule = {
  key: "vmPatch",
  annotation: VM_PATCH_ANNOTATION,
  effect: "machines",
  meaning: patchIn,
};

/** Moves the patch from the `annotations` of a cluster's or a pool's keys to its `vmPatch`. */
export function movePatchToKey(keys: JsonObject): void {
  const { [VM_PATCH_ANNOTATION]: text, ...others } = (keys.annotations ?? {}) as Record<string, string | undefined>;
  if (text === undefined) return;
  keys.vmPatch = patchIn(text);
  keys.annotations = pruned(others);
}
