import { isDeepStrictEqual } from "node:util";
import { closest, distance } from "fastest-levenshtein";
import { managersOf } from "../changes/compare";
import type { ChangeRule } from "../changes/rule";
import type { Concern } from "../input/concerns";
import { type JsonObject, valueAt } from "../input/json";
import type { KubeObject } from "../kubernetes/objects";
import { isPulumi } from "../management/marks";
import { holdsUnknown } from "../run/unknown";
import { NEWER_FIELDS, type NewerFields, NEWEST_OPERATOR, TECH_PREVIEW_FIELDS } from "./newer-fields";
import { fieldAt, type FieldPath, type SpecSchema, type Violation } from "./schema";

/** A finished spec, with what is needed to tell which of our keys gave each field. */
export interface WantedSpec {
  readonly kind: string;
  /** The key of the cluster or the pool. */
  readonly key: string;
  readonly spec: unknown;
  readonly overrides?: JsonObject;
  readonly rules: readonly ChangeRule[];
  readonly newerFields?: NewerFields;
}

/** The path as change rules write it: with dots, and without positions in lists. */
function dotted(path: FieldPath): string {
  return path.filter((name) => !/^\d+$/.test(name)).join(".");
}

function keyOf({ kind, path }: Violation, { key, spec, overrides, rules }: WantedSpec): string {
  const isOverridden = (at: FieldPath): boolean => fieldAt(overrides, at) !== undefined;
  // A missing field has no key of its own, so the message names the key that set its parent.
  const isMissing = kind === "invalid" && fieldAt(spec, path) === undefined;
  if (isOverridden(path) || (isMissing && path.length > 1 && isOverridden(path.slice(0, -1))))
    return [key, "overrides", ...path].join(".");
  const field = `${dotted(path)}.`;
  const [rule] = rules
    .filter((one) => !one.key.startsWith("overrides.") && valueAt(spec, one.path) !== undefined)
    .filter((one) => field.startsWith(`${one.path}.`) || `${one.path}.`.startsWith(field))
    .sort((first, second) => second.path.length - first.path.length);
  return !rule ? key : rule.inStack ? rule.key : `${key}.${rule.key}`;
}

function adviceOnUnknown(path: FieldPath, knownFields: readonly string[], ofPlatform: NewerFields = {}): string {
  if ([...NEWER_FIELDS, ...(ofPlatform.released ?? [])].includes(dotted(path)))
    return `The operator is too old for it, and ${NEWEST_OPERATOR} has it. Upgrade the operator, or leave this out.`;
  if ([...TECH_PREVIEW_FIELDS, ...(ofPlatform.techPreview ?? [])].includes(dotted(path)))
    return `The operator ${NEWEST_OPERATOR} has it as a tech preview. Use that with \`techPreview: true\`, or leave this out.`;
  const name = path.at(-1) ?? "";
  const nearest = closest(name, knownFields);
  return nearest && distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, name.length / 3)
    ? `Did you mean ${nearest}?`
    : `The fields there are ${knownFields.join(", ")}. Use one of those, or an operator that has this one.`;
}

/**
 * Whether another field manager has set this field, which the server counts when it validates an apply. Fields inside
 * lists never count, since these lists are written whole.
 */
function isHeldByOthers(live: KubeObject, path: FieldPath): boolean {
  const field = dotted(path);
  return valueAt(live.spec, field) !== undefined && managersOf(live, field).some((manager) => !isPulumi(manager));
}

function hasAlready(liveSpec: unknown, path: FieldPath, value: unknown): boolean {
  const liveValue = fieldAt(liveSpec, path);
  if (value === undefined) return liveValue === undefined && fieldAt(liveSpec, path.slice(0, -1)) !== undefined;
  return holdsUnknown(value) ? liveValue !== undefined : isDeepStrictEqual(value, liveValue);
}

/**
 * The fields of a spec that the CRD would refuse. The server still accepts a value that the live object already has, so
 * that is only a warning. Here `refusedIfNew` means that the value is new, even if the object is not.
 */
export function specConcerns(schema: SpecSchema, wanted: WantedSpec, live?: KubeObject): Concern[] {
  return schema.violations(wanted.spec).flatMap((violation) => {
    const { path } = violation;
    const field = ["spec", ...path].join(".");
    const value = fieldAt(wanted.spec, path);
    if (live && value === undefined && isHeldByOthers(live, path)) return [];
    return {
      key: keyOf(violation, wanted),
      message:
        violation.kind === "unknown"
          ? `the operator's ${wanted.kind} has no field ${field}. ${adviceOnUnknown(path, violation.knownFields, wanted.newerFields)}`
          : `the operator's ${wanted.kind} does not accept this ${field}. ${violation.reason} Correct it.`,
      refusedIfNew: !live || !hasAlready(live.spec, path, value),
    };
  });
}
