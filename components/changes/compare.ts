import { isDeepStrictEqual } from "node:util";
import type { Problem } from "../input/invalid";
import { isPlainObject, mapValues, pruned, valueAt } from "../input/json";
import type { AnyObject, FieldManager } from "../kubernetes/objects";
import { isPulumi } from "../management/marks";
import { holdsUnknown } from "../run/unknown";
import { fieldAt, type FieldPath, writersOf } from "./fields";
import type { ChangeRule } from "./rule";

export interface Change {
  readonly rule: ChangeRule;
  readonly live: unknown;
  readonly wanted: unknown;
}

/** The field managers that own a field below `spec`, or a part of it. */
export function managersOf(object: AnyObject, path: string): FieldManager[] {
  return writersOf(object, ["spec", ...path.split(".")]);
}

/** How the wanted spec differs from the live one, in the fields that `rules` name. A value may be `UNKNOWN`. */
export function findChanges(rules: readonly ChangeRule[], object: AnyObject, wantedSpec: unknown): Change[] {
  const changes = rules.flatMap((rule) => {
    const given = wantedAt(wantedSpec, rule.path);
    const found = valueAt(object.spec, rule.path);
    if (given === undefined && found === undefined) return [];
    const own = rule.effect === "refused" ? found : withoutAdditions(object, ["spec", ...rule.path.split(".")], given);
    const live = comparable(own, rule.path) ?? rule.unset;
    const wanted = given ?? rule.unset;
    if (isDeepStrictEqual(live, wanted) || (!holdsUnknown(wanted) && rule.allows?.(live, wanted))) return [];
    // Leaving a field out removes it only if Pulumi wrote it. What others wrote stays as it is.
    const written = !object.metadata.managedFields || managersOf(object, rule.path).some(isPulumi);
    return given === undefined && !written ? [] : [{ rule, live, wanted }];
  });
  const explained = ({ rule }: Change): boolean => changes.some((other) => other.rule.path.startsWith(`${rule.path}.`));
  return changes.filter((change) => !explained(change));
}

/** The live value, without the fields that only others wrote and the stack does not set. No run removes those. */
function withoutAdditions(object: AnyObject, path: FieldPath, wanted: unknown): unknown {
  const live = fieldAt(object, path);
  if (!isPlainObject(live) || !isPlainObject(wanted) || !object.metadata.managedFields) return live;
  return mapValues(live, (_value, key) => {
    const below = [...path, key];
    const stays = wanted[key] === undefined && !writersOf(object, below).some(isPulumi);
    return stays ? undefined : withoutAdditions(object, below, wanted[key]);
  });
}

function wantedAt(spec: unknown, path: string): unknown {
  return comparable(fieldAt(spec, path.split(".")), path);
}

/**
 * The operator writes Go's zero values back into its objects, such as `additionalTrustedCA: {name: ""}`. So inside an
 * object an empty string counts as absent, except in labels, whose values may really be empty.
 */
function comparable(value: unknown, path: string): unknown {
  if (typeof value !== "object") return value;
  const strip = (node: unknown, key = ""): unknown => {
    if (Array.isArray(node)) return node.map((item) => strip(item));
    if (!isPlainObject(node) || /labels$/i.test(key)) return node;
    return mapValues(node, (child, name) => (child === "" || child === null ? undefined : strip(child, name)));
  };
  return pruned(strip(value, path));
}

export function refusals(changes: Change[], key: string, remedy: string): Problem[] {
  const describe = (value: unknown): string =>
    value === undefined ? "unset" : holdsUnknown(value) ? "a value that this run would create" : JSON.stringify(value);
  return changes
    .filter(({ rule }) => rule.effect === "refused")
    .map(({ rule, live, wanted }) => ({
      key: rule.inStack ? rule.key : `${key}.${rule.key}`,
      message:
        `cannot change${rule.inStack ? ` for ${key}` : ""} from ${describe(live)} to ${describe(wanted)}: ${rule.reason ?? "it is fixed at creation"}. ` +
        `Restore the old value, or ${remedy}.`,
    }));
}
