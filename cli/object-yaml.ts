import { stringify } from "yaml";
import { isPlainObject, type JsonObject } from "../components/input/json";

// The `yaml` package builds a document tree for each object and tests each text against every type of YAML 1.1, which is
// a third of the time of a fleet's `render`. A fleet repeats the same few texts. So the package decides once how each is
// spelt, and this file only indents them. The result is the same, byte for byte.

export const YAML_OPTIONS = {
  version: "1.1",
  sortMapEntries: true,
  lineWidth: 0,
  aliasDuplicateObjects: false,
} as const;

/** How such a text is spelt depends on where it stands: it has several lines, or looks like the start of a document. */
const DEPENDS_ON_PLACE = /\n|^(%|---|\.\.\.)/;

/** A longer key is written in another form. */
const LONGEST_KEY = 100;

/** A name, such as `web-pull-secret`. No word, number or date of YAML begins with a letter and has a hyphen after it. */
const NAME = /^[a-df-z][a-z\d]*-[a-z\d.-]*$/;

const spellings = new Map<unknown, string | undefined>();

function spelling(value: unknown): string | undefined {
  if (typeof value === "string" && NAME.test(value)) return value;
  if (Object.is(value, -0) || (typeof value === "string" && DEPENDS_ON_PLACE.test(value))) return undefined;
  if (!spellings.has(value)) spellings.set(value, /^- (.*)\n$/.exec(stringify([value], YAML_OPTIONS))?.[1]);
  return spellings.get(value);
}

/** Adds the lines of a value, of which the first begins with `lead`. Returns false if the package must write it. */
function addLines(lines: string[], value: unknown, lead: string, indent: string): boolean {
  const inner = `${indent}  `;
  if (!isFilled(value)) {
    const text = Array.isArray(value) ? "[]" : isPlainObject(value) ? "{}" : spelling(value);
    lines.push(`${lead}${text}\n`);
    return text !== undefined;
  }
  if (Array.isArray(value))
    return value.every((item, index) => addLines(lines, item, `${index === 0 ? lead : indent}- `, inner));
  return Object.keys(value)
    .sort()
    .every((key, index) => {
      const name = key && key.length <= LONGEST_KEY && spelling(key);
      if (!name) return false;
      const start = `${index === 0 ? lead : indent}${name}:`;
      return addLines(lines, value[key], isFilled(value[key]) ? `${start}\n${inner}` : `${start} `, inner);
    });
}

function isFilled(value: unknown): value is JsonObject | unknown[] {
  return typeof value === "object" && value !== null && Object.keys(value).length > 0;
}

/** An object as YAML that Kubernetes reads, with its keys in order. */
export function objectYaml(object: object): string {
  const lines: string[] = [];
  return addLines(lines, object, "", "") ? lines.join("") : stringify(object, YAML_OPTIONS);
}
