import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { readText } from "./files";
import { Invalid, type Problem, show } from "./invalid";
import { isPlainObject, valueAt } from "./json";
import { isLate, NOT_AN_OUTPUT } from "./outputs";

/** Stands for a `secure:` value where it cannot be decrypted: in `check` and `render`. */
export const UNREADABLE_SECRET = "<secure value>";

export const NOT_KEPT_SECRET = "a secure value, but this key is not kept secret";

/** Replaces the value of `x` when the user sets `xFile: path`, so that the field of `x` parses the file's text. */
class FileReference {
  constructor(
    readonly path: unknown,
    readonly givenTwice: boolean,
  ) {}

  read(): string {
    if (this.givenTwice) throw new Invalid("is set together with the key without File. Keep one of the two.");
    if (typeof this.path !== "string") throw new Invalid(`${show(this.path)} is not a path. Give the path of a file.`);
    return readText(this.path);
  }
}

/**
 * The schema of a single value. `parse` returns its normal form or throws `Invalid`, and must accept its own result.
 */
export function field<T>(jsonSchema: z.GlobalMeta, parse: (input: unknown, fromFile: boolean) => T): z.ZodType<T, T> {
  const schema = z.unknown().transform((input, context) => {
    const fromFile = input instanceof FileReference;
    try {
      if (input === undefined) throw new Invalid("is required. Add it.");
      return parse(fromFile ? input.read() : input, fromFile);
    } catch (error) {
      if (!(error instanceof Invalid)) throw error;
      const message = isLate(input) ? NOT_AN_OUTPUT : error.message;
      context.issues.push({ code: "custom", input, message, params: { fromFile } });
      return z.NEVER;
    }
  });
  return schema.meta(jsonSchema) as z.ZodType<T, T>;
}

export function required<S extends z.ZodType>(schema: S, description: string): S {
  return schema.meta({ ...schema.meta(), description });
}

export function optional<S extends z.ZodType>(schema: S, description: string): z.ZodOptional<S> {
  return schema.optional().describe(description);
}

export function withDefault<S extends z.ZodType>(schema: S, value: z.input<S>, description: string): z.ZodPrefault<S> {
  return schema.prefault(value as never).meta({ description, defaultValue: value });
}

/** Declares `xFile` beside `x`. `section` reads the file and hands its text to `x`. */
export function fileFor(key: string): z.ZodOptional<z.ZodString> {
  return optional(z.string(), `A file that holds \`${key}\`.`);
}

/** What a validation uses to see which keys parsed, and to report errors. */
export interface Validator {
  /** Whether the values at these dotted paths, and all below them, parsed without error. Ask before reading them. */
  valid(...paths: string[]): boolean;
  /** Whether this dotted path holds a map, whatever is wrong inside it. */
  isMap(path: string): boolean;
  refuse(path: string, message: string): void;
  /** Runs `action`, and reports an `Invalid` that it throws at its own key, or else at `path`. */
  attempt(path: string, action: () => void): void;
}

/**
 * Returns a function that refuses a value if an earlier key already had it. `what` describes the value, such as
 * `MAC 52:54:00:ab:cd:01`, and `at` is the key that has it.
 */
export function uniqueValues(validator: Validator): (what: string, at: string) => void {
  const holders = new Map<string, string>();
  return (what, at) => {
    const first = holders.get(what);
    if (first) validator.refuse(at, `gives the ${what}, as ${first} does. Change one of them.`);
    else holders.set(what, at);
  };
}

export type Shape = z.core.$ZodShape;
export type Section<S extends Shape> = z.ZodType<z.output<z.ZodObject<S>>, z.input<z.ZodObject<S>>>;
export type Validation<S extends Shape> = (value: z.output<z.ZodObject<S>>, validator: Validator) => void;

/** A map with fixed keys. Its validations run even when a key is wrong, so that all errors are reported together. */
export function section<S extends Shape>(shape: S, ...validations: Validation<S>[]): Section<S> {
  const keys = Object.keys(shape);
  const fileKeys = keys.filter((key) => key.endsWith("File") && key.slice(0, -4) in shape);
  const checked = z
    .strictObject(shape, {
      error: (issue) => {
        if (issue.code === "unrecognized_keys") return issue.keys.map((key) => unknownKey(key, keys)).join("\n");
        return `${issue.input === undefined ? "is required" : "is not a map"}. ${keysHint(keys, "Its keys are")}`;
      },
    })
    .superRefine((value, context) => validations.forEach((validate) => validate(value, validatorFor(value, context))), {
      when: ({ value }) => isPlainObject(value),
    });
  return z.preprocess(
    (input, context) => withFileReferences(plainOnly(input, context), fileKeys),
    checked,
  ) as Section<S>;
}

/** A schema that accepts whatever `validation` does not refuse. */
export function validated<S>(validation: (value: S, validator: Validator) => void): z.ZodType<S> {
  return z.custom<S>().superRefine((value, context) => validation(value, validatorFor(value, context)));
}

/** Refuses an output or a promise. zod would treat an output as a map, and report its members as unknown keys. */
function plainOnly(input: unknown, context: z.RefinementCtx): unknown {
  if (!isLate(input)) return input;
  context.addIssue({ code: "custom", message: NOT_AN_OUTPUT });
  return {};
}

function withFileReferences(input: unknown, fileKeys: string[]): unknown {
  // Pulumi passes a key that has no value to the program as an empty string.
  if (input === null || input === "") return {};
  if (!isPlainObject(input)) return input;
  const values = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
  for (const fileKey of fileKeys.filter((key) => values[key] !== undefined)) {
    const key = fileKey.slice(0, -4);
    values[key] = new FileReference(values[fileKey], values[key] !== undefined);
    delete values[fileKey];
  }
  return values;
}

function unknownKey(key: string, known: string[]): string {
  const lowered = known.map((name) => name.toLowerCase());
  const nearest = closest(key.toLowerCase(), lowered);
  return distance(key.toLowerCase(), nearest) <= Math.max(2, key.length / 2)
    ? `is not a known key. Did you mean ${known[lowered.indexOf(nearest)]}?`
    : `is not a known key. ${keysHint(known, "The keys here are")}${known.includes("overrides") ? USE_OVERRIDES : ""}`;
}

const USE_OVERRIDES = " A field of the spec that has no key goes under `overrides`.";

const MOST_LISTED_KEYS = 12;

function keysHint(keys: string[], lead: string): string {
  return keys.length > MOST_LISTED_KEYS ? "The config reference lists the keys." : `${lead} ${keys.join(", ")}.`;
}

function validatorFor(value: unknown, context: z.RefinementCtx): Validator {
  const broken = new Set<string>();
  const holdsBroken = new Set<string>();
  for (const { code, path = [] } of context.issues) {
    if (code === "unrecognized_keys") continue;
    broken.add(path.join("."));
    prefixes(path.join(".")).forEach((prefix) => holdsBroken.add(prefix));
  }
  const reachable = (path: string): boolean => !prefixes(path).some((prefix) => broken.has(prefix));
  const refuse = (path: string, message: string): void =>
    context.addIssue({ code: "custom", path: path ? path.split(".") : [], message });
  return {
    valid: (...paths) => broken.size === 0 || paths.every((path) => reachable(path) && !holdsBroken.has(path)),
    isMap: (path) => isPlainObject(valueAt(value, path)),
    refuse,
    attempt(path, action) {
      try {
        action();
      } catch (error) {
        if (!(error instanceof Invalid)) throw error;
        refuse(error.key ?? path, error.message);
      }
    },
  };
}

function prefixes(path: string): string[] {
  return path.split(".").map((_, index, parts) => parts.slice(0, index + 1).join("."));
}

/** A map whose keys the user chooses. */
export function mapOf<S extends z.ZodType>(
  keys: z.ZodType<string, string>,
  values: S,
): z.ZodType<Record<string, z.output<S>>, Record<string, z.input<S>>> {
  // The keys are validated separately, because `z.record` would skip the value under a bad key.
  const record = z.record(z.string(), values, { error: "is not a map. Write one `name: value` entry per line." });
  const checked = record.superRefine(
    (map, context) => {
      for (const key of Object.keys(map)) {
        const message = keys.safeParse(key).error?.issues[0]?.message;
        if (message) context.addIssue({ code: "custom", path: [key], message });
      }
    },
    { when: ({ value }) => isPlainObject(value) },
  );
  return z.preprocess(
    (input, context) => (input === null || input === "" ? {} : plainOnly(input, context)),
    checked,
  ) as never;
}

export function listOf<S extends z.ZodType>(items: S): z.ZodArray<S> {
  return z.array(items, {
    error({ input }) {
      if (input === undefined) return "is required. Add it.";
      return isLate(input) ? NOT_AN_OUTPUT : `${show(input)} is not a list. Write it as [first, second].`;
    },
  });
}

export function problemsOf(error: z.ZodError, root = ""): Problem[] {
  return error.issues.flatMap((issue) => {
    const path = [...(root ? [root] : []), ...issue.path.map(String)];
    if (issue.code === "unrecognized_keys") {
      const messages = issue.message.split("\n");
      return issue.keys.map((key, index) => ({ key: [...path, key].join("."), message: messages[index] ?? "" }));
    }
    const suffix = issue.code === "custom" && issue.params?.fromFile ? "File" : "";
    return [{ key: path.join(".") + suffix, message: issue.message }];
  });
}

/** The entries of a map that are maps themselves, so that a validation can look inside them despite other errors. */
export function entriesAt<T>(
  map: Record<string, T>,
  path: string,
  validator: Validator,
): [key: string, value: T, path: string][] {
  if (!validator.isMap(path)) return [];
  return Object.entries(map)
    .map(([key, value]): [string, T, string] => [key, value, `${path}.${key}`])
    .filter(([, , at]) => validator.isMap(at));
}

/** The type of a shape's values after parsing. */
export type SettingsOf<S extends Shape> = z.output<z.ZodObject<S>>;
