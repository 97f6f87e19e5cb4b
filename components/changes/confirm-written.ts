import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../input/invalid";
import type { JsonObject } from "../input/json";
import type { AnyObject, ObjectRef } from "../kubernetes/objects";
import { KubernetesObject } from "../kubernetes/resource";
import type { Snapshot } from "../kubernetes/snapshot";
import type { Management } from "../management/management";
import { failure, type WaitResult } from "../run/failure";
import { logWarning } from "../run/messages";
import { appliesChanges, isWholeRun, passiveOperation } from "../run/operation";
import { UNKNOWN } from "../run/unknown";
import { resolveInputs } from "../run/values";
import { asStored } from "./fields";
import { describeDrift, isRecorded, judgeStanding, listFields, overwritten, type Standing } from "./standing";

/** The SDK runs a parent's transformations after all others, so only the parent's last one sees the final inputs. */
interface Transformed {
  __transformations?: pulumi.ResourceTransformation[];
}

/** The output in which the Kubernetes provider keeps the inputs of its last write. */
const RECORDED_INPUTS = "__inputs";

interface Tracked {
  readonly inputs: JsonObject;
  readonly ignored: readonly string[];
  /** The object as the checks found it. Absent if the management cluster does not exist yet, or forbids the read. */
  readonly found: Promise<{ live: Snapshot; before?: AnyObject } | undefined>;
  standing?: Promise<Standing>;
}

const tracked = new WeakMap<pulumi.Resource, Tracked>();
const groups = new WeakMap<pulumi.Resource, KubernetesObject[]>();
const waitResults = new WeakMap<pulumi.Resource, Promise<WaitResult>>();

/**
 * Tracks a component's Kubernetes objects, to detect edits by hand. Call it before declaring them. `untilObject` then
 * confirms one object and those declared before it, and `confirmWritten` on the component confirms them all.
 */
export function trackObjects(management: Management, component: pulumi.ComponentResource, key: string): void {
  const group: KubernetesObject[] = [];
  groups.set(component, group);
  const record: pulumi.ResourceTransformation = ({ resource, props, opts }) => {
    if (opts.parent !== component || !(resource instanceof KubernetesObject)) return undefined;
    const found = management.inspect(key, "its live objects", (live) =>
      // The check of who owns the object reports why it cannot be read.
      live.find(resource.ref).then(
        (before) => ({ live, before }),
        () => undefined,
      ),
    );
    tracked.set(resource, { inputs: props, ignored: opts.ignoreChanges ?? [], found });
    group.push(resource);
    // The group leaves out later objects, since they may depend on the wait for this one.
    groups.set(resource, [...group]);
    // An undefined input is not sent. It only makes the SDK hand over the output of that name.
    return { props: { ...props, [RECORDED_INPUTS]: undefined }, opts };
  };
  const parent = component as Transformed;
  parent.__transformations = [...(parent.__transformations ?? []), record];
}

/** A tracked object's inputs, after the program's transformations. */
export function declaredInputs(object: KubernetesObject): JsonObject | undefined {
  return tracked.get(object)?.inputs;
}

/** A component's tracked objects. Given one of those objects, it returns that one and those declared before it. */
export function objectsOf(resource: pulumi.Resource): readonly KubernetesObject[] {
  return groups.get(resource) ?? [];
}

/** An object's outputs from the engine, and the inputs that the provider last received for it. */
export async function recordedCopy(object: KubernetesObject): Promise<{ outputs: JsonObject; inputs?: unknown }> {
  const { metadata, spec, data, [RECORDED_INPUTS]: sent } = object as unknown as JsonObject;
  const [outputs, inputs] = await Promise.all([resolveInputs({ metadata, spec, data }), resolveInputs(sent)]);
  return { outputs: outputs as JsonObject, inputs: inputs === UNKNOWN ? undefined : inputs };
}

async function findStanding(object: KubernetesObject, { inputs, ignored, found }: Tracked): Promise<Standing> {
  const [seen, id, recorded] = await Promise.all([found, resolveInputs(object.id), recordedCopy(object)]);
  const isPreview = pulumi.runtime.isDryRun();
  if (!seen) return { state: "written" };
  const { live, before } = seen;
  const wanted = asStored((await resolveInputs(inputs)) as JsonObject);
  // In a preview, an object that would be created has no id, and one that the server did not dry-run has no uid.
  if (isPreview && (id === UNKNOWN || !isRecorded(recorded.outputs))) return overwritten({ wanted, ignored, before });
  if (!isRecorded(recorded.outputs)) return { state: "leftOut", live: before };
  return judgeStanding(
    {
      wanted,
      ignored,
      before,
      isWholeRun: isWholeRun(),
      recorded: recorded.outputs,
      recordedInputs: recorded.inputs && asStored(recorded.inputs as JsonObject),
    },
    async () => (isPreview ? before : live.api.get(object.ref)),
  );
}

/** Resolves once the engine has written or skipped the object. An object that is not tracked counts as written. */
export function standingOf(object: KubernetesObject): Promise<Standing> {
  const entry = tracked.get(object);
  return entry ? (entry.standing ??= findStanding(object, entry)) : Promise.resolve({ state: "written" });
}

function named({ kind, name }: ObjectRef): string {
  return `${kind} ${name}`;
}

function warningsOf({ ref }: KubernetesObject, { state, fields, longerLists = [] }: Standing): string[] {
  // A refresh or a destroy writes no object, so it leaves none out.
  if (passiveOperation()) return [];
  if (state === "leftOut") {
    return [
      `this run left out its ${named(ref)}${fields ? ` (${listFields(fields)})` : ""}, and does not wait for it. ` +
        "Run `pulumi up` without --target or --exclude to write it.",
    ];
  }
  if (state === "written" && fields?.length)
    return [`this run undoes what was changed outside Pulumi in its ${named(ref)}: ${listFields(fields)}.`];
  if (longerLists.length === 0) return [];
  return [
    `its ${named(ref)} was given more items outside Pulumi, in ${listFields(longerLists)}. A refresh does not see them, ` +
      "and the next change to the object may remove them. Add them to the stack, or remove them by hand.",
  ];
}

async function confirm(objects: readonly KubernetesObject[], subject: string): Promise<WaitResult> {
  const failed = (message: string): WaitResult => ({ ok: false, error: failure(`${subject}: ${message}`) });
  const warn = (message: string): void => logWarning(`${subject}: ${message}`);
  // A resource that fails is reported by the engine, so only a failed read is caught below.
  await Promise.all(objects.map((object) => object.written()));
  const problems: string[] = [];
  try {
    for (const [object, standing] of await Promise.all(
      objects.map(async (one) => [one, await standingOf(one)] as const),
    )) {
      warningsOf(object, standing).forEach(warn);
      const problem = describeDrift(named(object.ref), standing);
      if (problem) problems.push(problem);
    }
  } catch (error) {
    return failed(`could not read its objects: ${messageOf(error)}. Run the same command again.`);
  }
  if (problems.length === 0) return { ok: true };
  const message =
    `${problems.join("; ")}. A plain \`pulumi up\` does not undo that, and stops here. ` +
    "Run `pulumi up --refresh` to restore what the stack says, or change the stack to match.";
  if (appliesChanges()) return failed(message);
  warn(message);
  return { ok: true };
}

/**
 * Fails if one of a component's tracked objects was edited or deleted, and this run did not restore it. A preview only
 * warns. `resource` is the component or one of its objects, and `subject` starts each message, such as `cluster web`.
 */
export function confirmWritten(resource: pulumi.Resource, subject: string): Promise<WaitResult> {
  const waitResult = waitResults.get(resource) ?? confirm(objectsOf(resource), subject);
  waitResults.set(resource, waitResult);
  return waitResult;
}
