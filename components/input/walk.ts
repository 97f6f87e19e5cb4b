import type { z } from "zod";
import { isPlainObject } from "./json";

// Follows the values of a stack file through the schemas that `section`, `mapOf` and `listOf` build.

type Definition = z.core.$ZodTypes["_zod"]["def"];

const definitionOf = (schema: z.core.$ZodType): Definition => (schema as z.core.$ZodTypes)._zod.def;

const TARGETS = new WeakMap<z.core.$ZodType, z.core.$ZodType>();

/** Marks a map of defaults, which accepts anything, so that a walk follows it by the schema that it is merged into. */
export function asDefaultsFor<S extends z.core.$ZodType>(target: z.core.$ZodType, defaults: S): S {
  TARGETS.set(defaults, target);
  return defaults;
}

/** A schema and every schema that it wraps, such as an optional section and the object inside it. */
function layers(schema: z.core.$ZodType | undefined): z.core.$ZodType[] {
  if (!schema) return [];
  const definition = definitionOf(schema);
  const inner =
    "innerType" in definition ? definition.innerType : definition.type === "pipe" ? definition.out : undefined;
  return [schema, ...layers(TARGETS.get(schema) ?? inner)];
}

function innermost(schema: z.core.$ZodType | undefined): Definition | undefined {
  const last = layers(schema).at(-1);
  return last && definitionOf(last);
}

/** The fixed keys of a section. A map whose keys the user chooses has none. */
export function fixedKeys(schema: z.core.$ZodType | undefined): string[] {
  const definition = innermost(schema);
  return definition?.type === "object" ? Object.keys(definition.shape) : [];
}

/** The schema of the value under a key or a list index. A single field has no schemas below it. */
export function schemaUnder(schema: z.core.$ZodType | undefined, key: string): z.core.$ZodType | undefined {
  const definition = innermost(schema);
  if (definition?.type === "record") return definition.valueType;
  if (definition?.type === "array") return definition.element;
  return definition?.type === "object" && Object.hasOwn(definition.shape, key) ? definition.shape[key] : undefined;
}

/** A single value, with the keys that lead to it. */
export interface Leaf {
  readonly path: readonly string[];
  readonly value: unknown;
  /** Whether the schema declares this key as a secret. */
  readonly isKeptSecret: boolean;
}

export function leavesOf(schema: z.core.$ZodType | undefined, value: unknown, path: readonly string[] = []): Leaf[] {
  if (isPlainObject(value) || Array.isArray(value))
    return Object.entries(value).flatMap(([key, child]) => leavesOf(schemaUnder(schema, key), child, [...path, key]));
  return [{ path, value, isKeptSecret: layers(schema).some((layer) => (layer as z.ZodType).meta()?.secret === true) }];
}
