import type { Input } from "@pulumi/pulumi";
import type { z } from "zod";
import { resolvePath } from "./files";
import { Invalid, show } from "./invalid";
import { isPlainObject, type JsonObject } from "./json";
import { isOutput } from "./outputs";
import { field, mapOf, NOT_KEPT_SECRET, UNREADABLE_SECRET } from "./schema";

export type Field<T> = z.ZodType<T, T>;

/** Text, in the normal form that `normalize` gives it. */
export function textField(normalize: (text: string) => string, jsonSchema: z.GlobalMeta = {}): Field<string> {
  return field({ type: "string", ...jsonSchema }, (input) => {
    if (input === UNREADABLE_SECRET) {
      throw new Invalid(`is ${NOT_KEPT_SECRET}. Store it as plain text.`);
    }
    if (Number.isSafeInteger(input)) return normalize(String(input));
    if (typeof input === "number") throw new Invalid(`YAML reads this as the number ${input}. Put it in quotes.`);
    if (typeof input !== "string") throw new Invalid(`${show(input)} is not text. Write one value, in quotes.`);
    return normalize(input);
  });
}

export function matching(pattern: RegExp, expected: string): Field<string> {
  return textField((input) => {
    if (!pattern.test(input.trim())) throw new Invalid(`${show(input)} is not ${expected}.`);
    return input.trim();
  });
}

export const text = matching(/^[^\n]+$/, "one line of text. Give a value, or leave the key out");

/** A path, made absolute. The file is not opened. */
export const path = textField((input) => resolvePath(input));

/** A field for secret text, which no message shows. It takes a `secure:` value or, in a program, an output. */
export function secretField(
  normalize: (text: string, fromFile: boolean) => string = (value) => value,
): Field<Input<string>> {
  return field<Input<string>>({ type: "string", secret: true }, (input, fromFile) => {
    // zod would treat a promise as asynchronous parsing, so it becomes an output. Only a Pulumi program passes a
    // promise, so Pulumi is loaded already.
    if (input instanceof Promise)
      return (require("@pulumi/pulumi") as typeof import("@pulumi/pulumi")).secret<string>(input);
    if (input === UNREADABLE_SECRET || isOutput(input)) return input as Input<string>;
    if (typeof input !== "string") throw new Invalid("is not text. Set it with `pulumi config set --secret`.");
    if (input.trim() === "") throw new Invalid("is empty. Give a value, or leave the key out.");
    return normalize(input, fromFile);
  });
}

/** A secret's text, unless it is an output or a `secure:` value that cannot be read here. */
export function readable(secret: unknown): string | undefined {
  return typeof secret === "string" && secret !== UNREADABLE_SECRET ? secret : undefined;
}

export function integer(minimum: number, maximum: number): Field<number> {
  return field({ type: "integer", minimum, maximum }, (input) => {
    const value = typeof input === "string" && /^\s*-?\d+\s*$/.test(input) ? Number(input) : input;
    if (typeof value === "number" && Number.isInteger(value) && value >= minimum && value <= maximum) return value;
    throw new Invalid(`${show(input)} is not a whole number from ${minimum} to ${maximum}.`);
  });
}

export const port = integer(1, 65535);

export const boolean: Field<boolean> = field({ type: "boolean" }, (input) => {
  const word = typeof input === "object" ? "" : String(input).toLowerCase();
  if (word !== "true" && word !== "false")
    throw new Invalid(`${show(input)} is neither true nor false. Write one of them.`);
  return word === "true";
});

/** One of `values` in any letter case, or another spelling that `aliases` maps to one. */
export function oneOf<const T extends string>(values: readonly T[], aliases: Record<string, T> = {}): Field<T> {
  const spellings = new Map([
    ...values.map((value) => [value.toLowerCase(), value] as const),
    ...Object.entries(aliases),
  ]);
  return field({ type: "string", enum: [...values, ...Object.keys(aliases)] }, (input) => {
    const value = typeof input === "object" ? undefined : spellings.get(String(input).trim().toLowerCase());
    if (value === undefined) throw new Invalid(`${show(input)} is not one of ${values.join(", ")}.`);
    return value;
  });
}

export const anyMap: Field<JsonObject> = field({ type: "object" }, (input) => {
  if (!isPlainObject(input)) throw new Invalid("is not a map. Write one `name: value` entry per line.");
  if (JSON.stringify(input).includes(UNREADABLE_SECRET)) {
    throw new Invalid(`holds ${NOT_KEPT_SECRET}. Refer to a Secret by name instead.`);
  }
  return input;
});

const LABEL = "[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?";

export const dnsLabel = matching(
  new RegExp(`^${LABEL}$`),
  "a valid name. Use at most 63 lower-case letters, digits and hyphens, with no hyphen at either end",
);

export const objectName = matching(
  /^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/,
  "a Kubernetes name. Use lower-case letters, digits, hyphens and dots",
);

export function normalizeDomain(input: string): string {
  const name = input.trim().toLowerCase().replace(/\.$/, "");
  if (name.length > 253 || !new RegExp(`^${LABEL}(\\.${LABEL})*$`).test(name)) {
    throw new Invalid(`${show(input)} is not a DNS name. Write one such as example.com.`);
  }
  return name;
}

export const domain = textField(normalizeDomain);

export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export const uuid = matching(UUID, "an id such as 5387f86a-a10e-47fe-91c6-41ac131f9f30");

/** An http or https URL. It may hold a password, so no message shows it. */
export function normalizeUrl(input: string): string {
  if (!/^https?:\/\/\S+$/i.test(input.trim()) || !URL.canParse(input)) {
    throw new Invalid("is not a URL. Write one that starts with https:// or http://.");
  }
  return input.trim();
}

export const url = textField(normalizeUrl);

export const labelKey = matching(
  /^([a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?\/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/,
  "a label key. Write one such as team or example.com/team",
);

export const scalarText: Field<string> = field({ type: ["string", "integer", "boolean"] }, (input) => {
  if (input === UNREADABLE_SECRET) throw new Invalid(`is ${NOT_KEPT_SECRET}. Store it as plain text.`);
  if (typeof input === "string" || typeof input === "boolean" || Number.isSafeInteger(input)) return String(input);
  throw new Invalid(`${show(input)} is not text. Put the value in quotes.`);
});

export const labelValue: Field<string> = scalarText.refine(
  (value) => /^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$/.test(value),
  {
    error: ({ input }) =>
      `${show(input)} is not a label value. Use at most 63 letters, digits, and - _ . between them.`,
  },
);

export const labels = mapOf(labelKey, labelValue);

export const annotations = mapOf(labelKey, scalarText);

export const imageReference = matching(
  /^[a-z0-9][\w.-]*(:\d+)?(\/[a-z0-9][\w.-]*)+(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$/i,
  "an image reference such as registry.example/team/name:tag",
);
