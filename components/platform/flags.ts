import { closest } from "fastest-levenshtein";
import { Invalid, show } from "../input/invalid";
import { type JsonObject, setAt } from "../input/json";

/**
 * The flag types of the `hcp` and `hypershift` CLIs. A `list` and a `map` are split at commas. When a flag is given
 * twice, those two types and `repeated` collect all values, and the other types keep the last.
 */
interface FlagValues {
  text: string;
  boolean: boolean;
  integer: number;
  list: string[];
  repeated: string[];
  map: Record<string, string>;
}

type FlagType = keyof FlagValues;

export type FlagValue = FlagValues[FlagType];

export interface Flag {
  readonly type: FlagType;
  /** Its one-letter name. */
  readonly short?: string;
  apply(value: FlagValue, draft: Draft, name: string): void;
}

/** Flags by name, without the dashes. Their keys are written to the stack file in this order. */
export type FlagTable = Readonly<Record<string, Flag>>;

type Key = `${"stack" | "cluster" | "pool"}.${string}`;

function custom<T extends FlagType>(type: T, apply: (value: FlagValues[T], draft: Draft, name: string) => void): Flag {
  return { type, apply: apply as Flag["apply"] };
}

function toKey<T extends FlagType>(type: T) {
  return (key: Key, convert: (value: FlagValues[T], draft: Draft) => unknown = (value) => value): Flag =>
    custom(type, (value, draft) => {
      // As in the CLIs, an empty text and `=false` are the same as leaving a flag out.
      const converted = value === "" || value === false ? undefined : convert(value, draft);
      if (converted !== undefined) setAt(draft as unknown as JsonObject, key, converted);
    });
}

/** Builds the entries of a `FlagTable`. Most write the flag's value to one key, through `convert` if it is given. */
export const flag = {
  text: toKey("text"),
  boolean: toKey("boolean"),
  integer: toKey("integer"),
  list: toKey("list"),
  repeated: toKey("repeated"),
  map: toKey("map"),
  custom,
  /** A flag that has no matching key. A note tells the user why it is left out. */
  ignored: (type: FlagType, reason: string): Flag =>
    custom(type, (_, draft, name) => draft.note(`--${name} is left out: ${reason}.`)),
};

export function parseBoolean(text: string): boolean {
  if (!/^(1|0|t|f|true|false)$/i.test(text)) throw new Invalid(`${show(text)} is neither true nor false.`);
  return /^[1t]/i.test(text);
}

function parseInteger(text: string): number {
  if (!/^[-+]?\d+$/.test(text)) throw new Invalid(`${show(text)} is not a whole number.`);
  // Go reads a leading zero as octal.
  if (/^[-+]?0+[1-9]\d|^[-+]?0+[89]/.test(text)) throw new Invalid(`${show(text)} starts with a zero. Remove it.`);
  return Number(text);
}

export function pairsOf(entries: readonly string[], separator = "="): Record<string, string> {
  return Object.fromEntries(
    entries.map((entry) => {
      const at = entry.indexOf(separator);
      if (at < 1) throw new Invalid(`${show(entry)} is not of the form key${separator}value.`);
      return [entry.slice(0, at), entry.slice(at + 1)];
    }),
  );
}

function valueOf(type: FlagType, given: readonly string[]): FlagValue {
  const last = given.at(-1) ?? "";
  const items = given.flatMap((text) => (text ? text.split(",") : [])).map((item) => item.replace(/^"(.*)"$/, "$1"));
  const readers = {
    text: () => last,
    boolean: () => parseBoolean(last),
    integer: () => parseInteger(last),
    list: () => items,
    repeated: () => [...given],
    map: () => pairsOf(items),
  };
  return readers[type]();
}

/** Runs `action`, and reports an `Invalid` that it throws as a problem of this flag. */
export function attempt(name: string, refuse: (message: string) => void, action: () => void): void {
  try {
    action();
  } catch (error) {
    if (!(error instanceof Invalid)) throw error;
    refuse(`${name}: ${error.message}`);
  }
}

const LONG_FLAG = /^--(?<long>[^=]+)(=(?<inline>.*))?$/s;
const SHORT_FLAG = /^-(?<short>\w)(=?(?<inline>.+))?$/s;

/** Reads arguments as the CLIs do, and gives the flags' values by name. */
export function readFlags(
  words: readonly string[],
  table: FlagTable,
  refuse: (message: string) => void,
): Map<string, FlagValue> {
  const flags = new Map(Object.entries(table));
  const given = new Map<string, string[]>();
  const rest = [...words];
  let previous = "";
  for (let word = rest.shift(); word !== undefined; previous = word, word = rest.shift()) {
    const { long, short, inline } = (LONG_FLAG.exec(word) ?? SHORT_FLAG.exec(word))?.groups ?? {};
    const name = long ?? [...flags].find(([, known]) => short && known.short === short)?.[0];
    const type = name && flags.get(name)?.type;
    if (!name || !type) {
      refuse(notAFlag(word, previous, table));
      if (long && inline === undefined && !rest[0]?.startsWith("-")) rest.shift();
    } else if (inline !== undefined || type === "boolean") {
      given.set(name, [...(given.get(name) ?? []), inline ?? "true"]);
    } else if (rest[0] === undefined || rest[0].startsWith("--")) {
      refuse(`--${name} has no value. Give one; a variable may be empty.`);
    } else {
      given.set(name, [...(given.get(name) ?? []), rest.shift() ?? ""]);
    }
  }
  const values = new Map<string, FlagValue>();
  for (const [name, { type }] of flags) {
    const texts = given.get(name);
    if (texts) attempt(`--${name}`, refuse, () => values.set(name, valueOf(type, texts)));
  }
  return values;
}

function notAFlag(word: string, previous: string, table: FlagTable): string {
  const [name = ""] = word.replace(/^[-\u2010-\u2015\u2212]+/, "").split("=");
  if (/^-?[\u2010-\u2015\u2212]/.test(word)) return `${show(word)} has a typographic dash. Write --${name}.`;
  if (/^--[\w-]+\s/.test(word)) {
    return `${word.split(/\s/)[0]} and its value are one word, which the CLI would refuse too. Remove the quotes around them.`;
  }
  if (word.startsWith("-")) {
    return `${word.split("=")[0]} is not a flag of this command. Remove it, or did you mean --${closest(name, Object.keys(table))}?`;
  }
  if (table[previous.slice(2)]?.type === "boolean") {
    return `${previous} takes no separate value, and the CLI would turn it on whatever follows. Write ${previous}=true or ${previous}=false.`;
  }
  return `${show(word)} is neither a flag nor a flag's value. Remove it, or put a value with spaces in quotes.`;
}

/** The stack file keys that one `create` command converts to. Flags and platforms fill it in. */
export interface Draft {
  readonly program: "hcp" | "hypershift";
  readonly creates: "cluster" | "nodepool";
  /** The cluster's name and namespace. */
  readonly name: string;
  readonly namespace: string;
  /** The flags that were given, by name. */
  readonly flags: ReadonlyMap<string, FlagValue>;
  /** The variables that the file has set for this command. */
  readonly variables: ReadonlyMap<string, string>;
  /** The keys at the top of the stack file. Commands that give one key two different values are refused. */
  readonly stack: JsonObject;
  readonly cluster: JsonObject;
  readonly pool: JsonObject;
  /** The pools that the command makes, by NodePool name. It starts with `pool` or empty, and `finish` may change it. */
  readonly pools: Map<string, JsonObject>;
  note(message: string): void;
}
