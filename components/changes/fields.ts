import { isPlainObject, type JsonObject, pruned } from "../input/json";
import { quantityValue } from "../input/units";
import type { AnyObject, FieldManager } from "../kubernetes/objects";
import { UNKNOWN } from "../run/unknown";

// Compares the fields that a manifest declares with another copy of the object, as the API server would see them.

/** The property names from the top of an object down to one field. A list counts as one field. */
export type FieldPath = readonly string[];

export function fieldAt(root: unknown, path: FieldPath): unknown {
  const step = (value: unknown, key: string): unknown =>
    value === UNKNOWN ? UNKNOWN : isPlainObject(value) ? value[key] : undefined;
  return path.reduce(step, root);
}

/** Formats a path as Pulumi does, such as `data["ca-bundle.crt"]`. */
export function describeField(path: FieldPath): string {
  return path.map((key, at) => (/^[\w-]+$/.test(key) ? `${at ? "." : ""}${key}` : `[${JSON.stringify(key)}]`)).join("");
}

/** The fields that a manifest sets, apart from those that say which object it is. */
export function declaredFields(manifest: unknown): FieldPath[] {
  const below = (path: FieldPath): FieldPath[] => {
    const value = fieldAt(manifest, path);
    if (isPlainObject(value)) return Object.keys(value).flatMap((key) => below([...path, key]));
    return value === undefined || value === null ? [] : [path];
  };
  return [["spec"], ["data"], ["metadata", "labels"], ["metadata", "annotations"]].flatMap(below);
}

/** The field managers that own a field, or a part of it. */
export function writersOf({ metadata }: AnyObject, path: FieldPath): FieldManager[] {
  const managers = metadata.managedFields ?? [];
  const steps = path.map((key) => `f:${key}`);
  const entryAt = ({ fieldsV1 }: FieldManager, depth: number): unknown => fieldAt(fieldsV1, steps.slice(0, depth));
  const isEmpty = (entry: unknown): boolean => isPlainObject(entry) && Object.keys(entry).length === 0;
  const owners = managers.filter((manager) => entryAt(manager, steps.length) !== undefined);
  // An entry with nothing below it owns a whole value, such as a list or a reference. But if somebody owns this very
  // field, the value above it is a map, and that entry only means that its manager wrote the map empty.
  if (owners.length > 0) return owners;
  return managers.filter((manager) => steps.some((_, depth) => isEmpty(entryAt(manager, depth))));
}

const SECONDS_PER_UNIT: Record<string, number> = { ns: 1e-9, us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };

function goDuration(text: string): number {
  if (text === "0") return 0;
  const parts = [...text.matchAll(/(\d+(?:\.\d+)?)(ns|us|µs|ms|s|m|h)/g)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== text) return NaN;
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (SECONDS_PER_UNIT[unit] ?? NaN), 0);
}

/**
 * Whether two durations or two quantities are equal, since Go rewrites `90m` as `1h30m0s`. For any other pair of values
 * it returns undefined.
 */
export function sameAmount(first: unknown, second: unknown): boolean | undefined {
  if (![first, second].every((value) => typeof value === "string" || typeof value === "number")) return undefined;
  const readings = [goDuration, quantityValue]
    .map((read) => [read(String(first)), read(String(second))] as const)
    .filter((pair) => !pair.some(Number.isNaN));
  return readings.length > 0 ? readings.some(([a, b]) => Math.abs(a - b) <= Math.abs(a) * 1e-12) : undefined;
}

/** Whether this is one of Go's zero values, which a controller may drop or add when it writes an object back. */
function isZero(value: unknown): boolean {
  return isPlainObject(value) ? Object.values(value).every(isZero) : !pruned(value);
}

function holdsValue(found: unknown, declared: unknown): boolean {
  if (found === declared || found === UNKNOWN || declared === UNKNOWN || declared === undefined) return true;
  if (found === undefined || found === null || declared === null) return isZero(found) && isZero(declared);
  if (Array.isArray(declared)) return Array.isArray(found) && declared.every((item, at) => holdsValue(found[at], item));
  if (!isPlainObject(declared)) return sameAmount(found, declared) ?? false;
  return isPlainObject(found) && Object.entries(declared).every(([key, value]) => holdsValue(found[key], value));
}

/**
 * Whether `copy` has the declared value at this field. Defaults added inside a list's items are ignored. So are items
 * after the declared ones: HyperShift's webhook adds some to `services`, and the provider's refresh ignores them too.
 */
export function holds(copy: unknown, declared: unknown, path: FieldPath): boolean {
  const [found, value] = [fieldAt(copy, path), fieldAt(declared, path)];
  if (path[0] === "spec") return holdsValue(found, value);
  return found === value || found === UNKNOWN || value === UNKNOWN;
}

/** A Secret's manifest with its `stringData` in `data`, where the server keeps it. */
export function asStored(manifest: JsonObject): JsonObject {
  const { stringData, data } = manifest;
  if (!isPlainObject(stringData)) return manifest;
  const encoded = Object.entries(stringData)
    .filter(([, text]) => typeof text === "string")
    .map(([key, text]) => [key, text === UNKNOWN ? text : Buffer.from(String(text)).toString("base64")]);
  return { ...manifest, data: { ...(isPlainObject(data) && data), ...Object.fromEntries(encoded) } };
}
