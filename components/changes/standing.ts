import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../input/json";
import type { AnyObject } from "../kubernetes/objects";
import { isOutsider, isPulumi, ownerOf } from "../management/marks";
import { UNKNOWN } from "../run/unknown";
import { declaredFields, describeField, fieldAt, type FieldPath, holds, sameAmount, writersOf } from "./fields";

// The provider writes an object only when the program differs from the state, and never looks at the live object. Nor
// is the program told what `--target` leaves out. So this file works out what happened to an object by comparing three
// copies of it: the program's, the state's and the live one.

/** What happened to an object in this run. In a preview, what would happen to it. */
export interface Standing {
  /**
   * `written`: this run gave it new content. `unchanged`: it had what the stack says. `leftOut`: the stack says
   * something new, which the engine did not write. `edited` and `missing`: somebody changed or deleted it.
   */
  readonly state: "written" | "unchanged" | "leftOut" | "edited" | "missing";
  /** The fields that were left out or edited. For a written object, the edits by hand that this run undoes. */
  readonly fields?: readonly FieldPath[];
  /** The declared lists to which somebody added items. A refresh does not see those. */
  readonly longerLists?: readonly FieldPath[];
  readonly live?: AnyObject;
}

export interface Copies {
  /** What the program declares, after its transformations. */
  readonly wanted: JsonObject;
  /** The resource's `ignoreChanges`. */
  readonly ignored: readonly string[];
  /** The resource's outputs: the object as Pulumi last wrote or refreshed it. */
  readonly recorded: AnyObject;
  /** The inputs that the provider recorded with those outputs. */
  readonly recordedInputs?: unknown;
  /** The live object, as the checks found it. */
  readonly before?: AnyObject;
  /** The run has no targets, so any difference left between state and program comes from the engine's `transforms`. */
  readonly isWholeRun?: boolean;
}

/** Resource versions are etcd's revisions, which only grow. */
function isOlderCopy(copy: AnyObject, other: AnyObject): boolean {
  const [own, theirs] = [copy.metadata, other.metadata];
  return own.uid !== theirs.uid || Number(own.resourceVersion) < Number(theirs.resourceVersion);
}

function wasWritten({ recorded, before }: Copies): boolean {
  if (!before || isOlderCopy(recorded, before)) return false;
  const content = ({ spec, data, metadata }: AnyObject): unknown => [spec, data, metadata.labels, metadata.annotations];
  return !isDeepStrictEqual(content(recorded), content(before));
}

function comparedFields(manifest: unknown, ignored: readonly string[]): FieldPath[] {
  // Pulumi takes both `data.key` and `data["key"]`, and `*` for any key. A list is ignored whole if a part of it is.
  const patterns = ignored.map((path) => [...path.matchAll(/"([^"]*)"|[^.[\]"]+/g)].map(([all, key]) => key ?? all));
  return declaredFields(manifest).filter(
    (path) => !patterns.some((keys) => keys.every((key, at) => key === "*" || (path[at] ?? key) === key)),
  );
}

function leftOutFields({ wanted, recorded, recordedInputs = recorded, ignored }: Copies): FieldPath[] {
  // A webhook may change what it is sent. The recorded inputs then still show that the engine sent it.
  const unsent = comparedFields(wanted, ignored).filter(
    (path) => !holds(recorded, wanted, path) && !holds(recordedInputs, wanted, path),
  );
  if (recordedInputs === recorded) return unsent;
  const unremoved = comparedFields(recordedInputs, ignored).filter((path) => {
    const [value, old] = [fieldAt(wanted, path), fieldAt(recordedInputs, path)];
    const isShorter = Array.isArray(value) && Array.isArray(old) && value.length < old.length;
    return (
      path[0] !== "metadata" &&
      (value === undefined || isShorter) &&
      !unsent.some((one) => isDeepStrictEqual(one, path))
    );
  });
  return [...unsent, ...unremoved];
}

/**
 * Whether the operator, and not a person, chose a field's live value. Durations and sizes never count: the operator
 * also becomes the manager of one that a person typed, when it rewrites the value in Go's format.
 */
function isOperatorsChoice(live: AnyObject, wanted: JsonObject, path: FieldPath): boolean {
  const writers = writersOf(live, path).filter((writer) => !isPulumi(writer));
  const isAmount = sameAmount(fieldAt(live, path), fieldAt(wanted, path)) !== undefined;
  return writers.length > 0 && !writers.some((writer) => isOutsider(writer) || writer.subresource) && !isAmount;
}

function editedFields(live: AnyObject, { wanted, recorded, ignored }: Copies): FieldPath[] {
  return comparedFields(wanted, ignored).filter(
    (path) =>
      !holds(live, wanted, path) &&
      !isDeepStrictEqual(fieldAt(live, path), fieldAt(recorded, path)) &&
      !isOperatorsChoice(live, wanted, path),
  );
}

function longerLists(live: AnyObject, { wanted, ignored }: Copies): FieldPath[] {
  return comparedFields(wanted, ignored).filter((path) => {
    const [found, declared] = [fieldAt(live, path), fieldAt(wanted, path)];
    const isLonger = Array.isArray(found) && Array.isArray(declared) && found.length > declared.length;
    return isLonger && writersOf(live, path).some(isOutsider);
  });
}

/** The standing of an object that this run writes. A write sends every declared field, whoever changed it last. */
export function overwritten({ wanted, ignored, before }: Pick<Copies, "wanted" | "ignored" | "before">): Standing {
  if (!before || !ownerOf(before)) return { state: "written" };
  const fields = comparedFields(wanted, ignored).filter((path) => {
    const writers = writersOf(before, path);
    return !holds(before, wanted, path) && writers.some(isOutsider) && !writers.some(isPulumi);
  });
  return { state: "written", fields, live: before };
}

/** `readAgain` gives the live object as it is now. It is called only if the copy from the checks seems wrong. */
export async function judgeStanding(
  copies: Copies,
  readAgain: () => Promise<AnyObject | undefined>,
): Promise<Standing> {
  const { recorded, before } = copies;
  if (wasWritten(copies)) return overwritten(copies);
  const isSuspect = !before || editedFields(before, copies).length > 0;
  const live = isSuspect ? await readAgain() : before;
  if (!live) return { state: "missing" };
  const isNew = live.metadata.uid !== before?.metadata.uid && live.metadata.uid === recorded.metadata.uid;
  const unwritten = isNew || copies.isWholeRun ? [] : leftOutFields(copies);
  if (unwritten.length > 0) return { state: "leftOut", fields: unwritten, live };
  const edited = editedFields(live, copies);
  if (edited.length > 0) return { state: "edited", fields: edited, live };
  return isNew ? { state: "written" } : { state: "unchanged", longerLists: longerLists(live, copies), live };
}

/** Whether the engine gave back an object that the server has seen. */
export function isRecorded(outputs: unknown): outputs is AnyObject {
  const uid = fieldAt(outputs, ["metadata", "uid"]);
  return typeof uid === "string" && uid !== UNKNOWN;
}

const MOST_FIELDS_NAMED = 5;

/** Names the fields for a message. It never shows their values, which may be secret. */
export function listFields(fields: readonly FieldPath[]): string {
  const more = fields.length - MOST_FIELDS_NAMED;
  return fields.slice(0, MOST_FIELDS_NAMED).map(describeField).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** What is wrong with an object that was edited or deleted. */
export function describeDrift(object: string, { state, fields = [], live }: Standing): string | undefined {
  if (state === "missing") return `its ${object} is missing`;
  if (state !== "edited" || !live) return undefined;
  const editors = new Set(fields.flatMap((path) => writersOf(live, path).filter(isOutsider)).map((one) => one.manager));
  const by = editors.size > 0 ? ` (by ${[...editors].join(", ")})` : "";
  return `its ${object} was changed outside Pulumi${by}, in ${listFields(fields)}`;
}

export function hasDrifted({ state }: Standing): boolean {
  return state === "edited" || state === "missing";
}
