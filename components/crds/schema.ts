import { type OutputUnit, type Schema, Validator } from "@cfworker/json-schema";
import { isPlainObject, mapValues } from "../input/json";
import type { KubeObject } from "../kubernetes/objects";
import { holdsUnknown, UNKNOWN } from "../run/unknown";

/** The part of OpenAPI that Kubernetes allows in a CRD. */
export interface FieldSchema {
  readonly type?: string;
  readonly properties?: Readonly<Record<string, FieldSchema>>;
  readonly additionalProperties?: FieldSchema | boolean;
  readonly items?: FieldSchema;
  readonly default?: unknown;
  readonly pattern?: string;
  readonly format?: string;
  readonly "x-kubernetes-preserve-unknown-fields"?: boolean;
}

export type Crd = KubeObject<{ versions: readonly { name: string; schema?: { openAPIV3Schema?: FieldSchema } }[] }>;

/** The path from `spec` to a field: field names, and positions in lists. */
export type FieldPath = readonly string[];

export type Violation =
  | { readonly kind: "unknown"; readonly path: FieldPath; readonly knownFields: readonly string[] }
  | { readonly kind: "invalid"; readonly path: FieldPath; readonly reason: string };

export function fieldAt(root: unknown, path: FieldPath): unknown {
  const child = (value: unknown, name: string): unknown =>
    Array.isArray(value) ? value[Number(name)] : isPlainObject(value) ? value[name] : undefined;
  return path.reduce(child, root);
}

function isJavaScriptPattern(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/**
 * The JSON Schema that refuses what a server-side apply refuses. Formats, CEL rules and patterns that only Go can read
 * are left to the server.
 */
function asJsonSchema(field: FieldSchema): Schema {
  const { properties, additionalProperties, items, pattern, format, ...others } = field;
  const isClosed = properties !== undefined && !field["x-kubernetes-preserve-unknown-fields"];
  return {
    ...(others as Schema),
    pattern: pattern && isJavaScriptPattern(pattern) ? pattern : undefined,
    items: items && asJsonSchema(items),
    properties: properties && mapValues(properties, asJsonSchema),
    additionalProperties:
      typeof additionalProperties === "object" ? asJsonSchema(additionalProperties) : isClosed ? false : undefined,
  };
}

/** The value as the server validates it: without nulls, and with the defaults filled in. */
function asReceived(value: unknown, field: FieldSchema | undefined): unknown {
  if (Array.isArray(value)) return value.map((item) => asReceived(item ?? {}, field?.items));
  if (!isPlainObject(value)) return value;
  const defaults = mapValues(field?.properties ?? {}, (child) => child.default);
  const entries = [...Object.entries(defaults), ...Object.entries(value)].filter(
    ([, child]) => (child ?? null) !== null,
  );
  return mapValues(Object.fromEntries(entries), (child, name) => asReceived(child, childSchema(field, name)));
}

function childSchema(field: FieldSchema | undefined, name: string): FieldSchema | undefined {
  const { items, additionalProperties, properties } = field ?? {};
  return items ?? (typeof additionalProperties === "object" ? additionalProperties : properties?.[name]);
}

/** Errors with these keywords only say that a nested field is wrong, and that field has an error of its own. */
const SUMMARIES = ["properties", "additionalProperties", "items", "allOf"];

/** The schema of one kind's `spec`, from its CRD. */
export class SpecSchema {
  private readonly validator: Validator;

  private constructor(private readonly root: FieldSchema) {
    this.validator = new Validator(asJsonSchema(root), "4", false);
  }

  /** Returns undefined if the CRD has no schema for its spec, and so accepts any spec. */
  static of(crd: Crd | undefined, apiVersion: string): SpecSchema | undefined {
    const version = crd?.spec?.versions.find(({ name }) => apiVersion.endsWith(`/${name}`));
    const spec = version?.schema?.openAPIV3Schema?.properties?.spec;
    return spec && new SpecSchema(spec);
  }

  /** An `UNKNOWN` value passes, as long as the schema has its field. */
  violations(spec: unknown): Violation[] {
    return this.validator
      .validate(asReceived(spec, this.root))
      .errors.filter(
        ({ keyword, keywordLocation }) => !SUMMARIES.includes(keyword) && !/\/(any|one)Of\//.test(keywordLocation),
      )
      .flatMap((error) => this.toViolation(error, spec) ?? []);
  }

  private toViolation({ keyword, instanceLocation, error }: OutputUnit, spec: unknown): Violation | undefined {
    const path = instanceLocation
      .split("/")
      .slice(1)
      .map((name) => decodeURIComponent(name).replaceAll("~1", "/").replaceAll("~0", "~"));
    const value = fieldAt(spec, path);
    if (keyword === "false") {
      // The library also counts a known field as an additional one when its value is wrong.
      const knownFields = Object.keys(
        path.slice(0, -1).reduce<FieldSchema | undefined>(childSchema, this.root)?.properties ?? {},
      );
      return knownFields.includes(path.at(-1) ?? "") ? undefined : { kind: "unknown", path, knownFields };
    }
    if (keyword === "required") {
      const name = /"(.*)"/.exec(error)?.[1] ?? "";
      // A lookup that failed or was skipped leaves its field without a value, and has a message of its own.
      const wasLookedUp = isPlainObject(value) && name in value && value[name] === undefined;
      return wasLookedUp ? undefined : { kind: "invalid", path: [...path, name], reason: "It is required." };
    }
    const isUnknownYet = value === UNKNOWN || (typeof value === "string" && holdsUnknown(value));
    return isUnknownYet
      ? undefined
      : { kind: "invalid", path, reason: error.replace(/^Instance /, "The value ").replace("value type", "type") };
  }
}
