import { z } from "zod";
import { isPlainObject, type JsonObject, mapValues } from "../components/input/json";
import { PLATFORM_NAMES, type PlatformName, platformNamed } from "../platforms";
import { CONFIG_PREFIX } from "../stacks/config/validate";
import { stackSchema } from "../stacks/schema/stack";

export interface SchemaNode extends JsonObject {
  readonly type?: string | string[];
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: string[];
  readonly secret?: boolean;
  readonly required?: string[];
  readonly properties?: Record<string, SchemaNode>;
  readonly additionalProperties?: SchemaNode | boolean;
  readonly items?: SchemaNode;
}

/** A platform's keys as JSON Schema. A secret key has `secret: true`. */
export function platformSchema(platform: PlatformName): SchemaNode {
  const { $schema, ...schema } = z.toJSONSchema(stackSchema(platformNamed(platform)), {
    io: "input",
    override({ zodSchema, jsonSchema }) {
      // zod leaves out the default of a value that it transforms, and takes a transformed key for optional.
      if ("defaultValue" in jsonSchema) jsonSchema.default = jsonSchema.defaultValue;
      delete jsonSchema.defaultValue;
      if (!(zodSchema instanceof z.ZodObject)) return;
      const mayBeAbsent = (key: string): boolean => ["optional", "prefault"].includes(zodSchema.shape[key].type);
      jsonSchema.required = Object.keys(zodSchema.shape).filter((key) => !mayBeAbsent(key));
    },
  });
  return schema as SchemaNode;
}

const SECURE_VALUE = {
  type: "object",
  properties: { secure: { type: "string" } },
  required: ["secure"],
  additionalProperties: false,
};

/** Adapts a schema to a stack file, where a secret may be a `secure:` value and `xFile` may replace a required `x`. */
function asInFile(node: SchemaNode): JsonObject {
  const { secret, type, properties, required = [], items, additionalProperties, ...rest } = node;
  if (secret) return { ...rest, anyOf: [{ type }, SECURE_VALUE] };
  const needed = required.filter((key) => !properties?.[`${key}File`]);
  return {
    ...rest,
    type,
    properties: properties && mapValues(properties, asInFile),
    required: needed.length > 0 ? needed : undefined,
    items: items && asInFile(items),
    additionalProperties: isPlainObject(additionalProperties) ? asInFile(additionalProperties) : additionalProperties,
  };
}

/** The JSON Schema of a whole stack file, for editors. */
export function stackFileSchema(): JsonObject {
  const platformKey = `${CONFIG_PREFIX}platform`;
  const byPlatform = PLATFORM_NAMES.map((platform) => {
    const { properties = {}, required = [] } = platformSchema(platform);
    const keys = Object.entries(properties).map(([key, node]) => [CONFIG_PREFIX + key, asInFile(node)]);
    return {
      if: { properties: { [platformKey]: { const: platform } }, required: [platformKey] },
      then: {
        properties: Object.fromEntries(keys),
        required: required.map((key) => CONFIG_PREFIX + key),
        // Other packages' keys may stand beside ours.
        propertyNames: { anyOf: [{ not: { pattern: `^${CONFIG_PREFIX}` } }, { enum: keys.map(([key]) => key) }] },
      },
    };
  });
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A stack file of pulumi-hypershift",
    type: "object",
    required: ["config"],
    properties: {
      config: {
        type: "object",
        required: [platformKey],
        properties: { [platformKey]: { enum: PLATFORM_NAMES } },
        allOf: byPlatform,
      },
    },
  };
}
