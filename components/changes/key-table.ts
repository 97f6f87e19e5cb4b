import { type JsonObject, setAt, valueAt } from "../input/json";
import type { At, Later, Path } from "../input/paths";
import type { ChangeRule, Effect } from "./rule";

// Each key's path in the manifest is written once, in a table. The manifest, the change rules and the `adopt` command
// are all derived from that table.

/** What changing a key does. The object form also sets other members of the key's change rule. */
type Change = "free" | Effect | (Pick<ChangeRule, "effect"> & Partial<Omit<ChangeRule, "path">>);

/** How one key relates to one field of a spec. */
class Row<Value, Context> {
  constructor(
    readonly field?: { readonly path: string; readonly change: Change; readonly isOverride?: boolean },
    readonly write?: (value: Value, context: Context) => unknown,
    readonly adopt?: { readonly into?: string; read(field: unknown, spec: unknown): unknown },
    /**
     * For a key with no field: `via` names the key whose field it sets, or `effect` is the manual's text on a change.
     */
    readonly withoutField?: { readonly via?: string; readonly effect?: string },
  ) {}
}

type AnyRow = Row<unknown, unknown>;

/** An entry for every key, so that a new key does not compile until it says what changing it does. */
type Entries<Settings, Context> = {
  readonly [Key in keyof Settings as Exclude<Key, `${string}File`>]-?:
    | Row<Settings[Key], Context>
    | readonly Row<Settings[Key], Context>[]
    | (NonNullable<Settings[Key]> extends JsonObject ? Entries<NonNullable<Settings[Key]>, Context> : never);
};

interface Reading<Field, Spec> {
  /** The field's default value. `adopt` leaves the key out when the live field has this value. */
  readonly usual?: Field;
  /** Converts the live field to the key's value for `adopt`, which otherwise copies it. `false` leaves the key out. */
  readonly read?: false | ((field: Field | undefined, spec: Spec) => unknown);
  /** Another key, under which `adopt` writes the value instead. */
  readonly readInto?: string;
}

interface Conversion<Value, Context, Field, Spec> extends Reading<Field, Spec> {
  readonly write: (value: Value, context: Context) => Later<Field> | undefined;
}

/** Builds the rows for one type of spec. A path that the type lacks does not compile. */
export class Rows<Spec, Context = void> {
  /** The field holds the key's value as it is. */
  same<P extends Path<Spec> & string>(
    path: P,
    change: Change,
    reading: Reading<At<Spec, P>, Spec> = {},
  ): Row<Later<At<Spec, P>> | undefined, Context> {
    return this.converted(path, change, { ...reading, write: (value: Later<At<Spec, P>> | undefined) => value });
  }

  /** The field holds the key's value as `write` converts it. */
  converted<P extends Path<Spec> & string, Value>(
    path: P,
    change: Change,
    { write, usual, read, readInto }: Conversion<Value, Context, At<Spec, P>, Spec>,
  ): Row<Value, Context> {
    const copy = (field: unknown): unknown => (field === usual || field === "" || field === false ? undefined : field);
    return new Row({ path, change }, write, read === false ? undefined : { into: readInto, read: read ?? copy });
  }

  /** Only adds a change rule, for a field that another row writes as part of a larger value. */
  watched(path: Path<Spec> & string, change: Change): AnyRow {
    return new Row({ path, change });
  }

  /** Only `overrides` can set this field. */
  overridden(path: Path<Spec> & string, change: Change): AnyRow {
    return new Row({ path, change, isOverride: true });
  }
}

/**
 * For a key that has no field in the spec. If it is not free to change, a separate check handles that, and `effect`
 * describes the result for the manual.
 */
export function outsideSpec(effect?: string): AnyRow {
  return new Row(undefined, undefined, undefined, { effect });
}

/** For a key that sets the field of another key. It has that key's change rule. */
export function via(key: string): AnyRow {
  return new Row(undefined, undefined, undefined, { via: key });
}

/** What the preview, the manual and `adopt` need of a table. */
export interface SpecKeys {
  readonly rules: readonly ChangeRule[];
  /** The manual's text on changing each key that has no field in the spec and is not free to change. */
  readonly otherChanges: Readonly<Record<string, string>>;
  /** Converts a live spec back to keys: `own` for the cluster or pool, and `stack` for the top of the stack file. */
  read(spec: JsonObject): { own: JsonObject; stack: JsonObject };
}

/** Maps a cluster's or a pool's keys to its spec. `Context` has what the fields need besides the keys' values. */
export class KeyTable<Settings, Context = void> implements SpecKeys {
  readonly rules: readonly ChangeRule[];
  readonly otherChanges: Readonly<Record<string, string>>;
  private readonly rows: readonly [key: string, row: AnyRow][];

  constructor(entries: Entries<Settings, Context>) {
    this.rows = flatten(entries, []);
    this.rules = this.rows.flatMap(([key, row]) => this.ruleOf(key, row) ?? []);
    this.otherChanges = Object.fromEntries(
      this.rows.flatMap(([key, { withoutField }]) => (withoutField?.effect ? [[key, withoutField.effect]] : [])),
    );
  }

  /** Builds the part of a spec that comes from these settings. */
  write(settings: Settings, context: Context): JsonObject {
    const spec: JsonObject = {};
    for (const [key, { field, write }] of this.rows) {
      const value = write?.(valueAt(settings, key), context);
      if (field && value !== undefined) setAt(spec, field.path, value);
    }
    return spec;
  }

  read(spec: JsonObject): { own: JsonObject; stack: JsonObject } {
    const keys = { own: {}, stack: {} };
    for (const [key, { field, adopt }] of this.rows) {
      const value = field && adopt?.read(valueAt(spec, field.path), spec);
      const inStack = typeof field?.change === "object" && field.change.inStack;
      if (value !== undefined) setAt(inStack ? keys.stack : keys.own, adopt?.into ?? key, value);
    }
    return keys;
  }

  private ruleOf(key: string, { field }: AnyRow): ChangeRule | undefined {
    if (!field || field.change === "free") return undefined;
    const { path, change, isOverride } = field;
    const rule = {
      key: isOverride ? `overrides.${path}` : key,
      path,
      ...(typeof change === "string" ? { effect: change } : change),
    };
    const otherKeys = this.rows.filter(([, row]) => row.withoutField?.via === rule.key).map(([other]) => other);
    return otherKeys.length > 0 ? { otherKeys, ...rule } : rule;
  }
}

function flatten(entry: unknown, keys: readonly string[]): [key: string, row: AnyRow][] {
  if (entry instanceof Row) return [[keys.join("."), entry]];
  if (Array.isArray(entry)) return entry.flatMap((row) => flatten(row, keys));
  return Object.entries(entry as JsonObject).flatMap(([key, child]) => flatten(child, [...keys, key]));
}

/** A refused change, with further members of its change rule. */
export function refused(more: Partial<Omit<ChangeRule, "path" | "effect">>): Change {
  return { ...more, effect: "refused" };
}

/** A change that rolls nodes, with further members of its change rule. */
export function rolls(more: Partial<Omit<ChangeRule, "path" | "effect">>): Change {
  return { ...more, effect: "rolls" };
}
