import { Output } from "@pulumi/pulumi";
import { listProblems } from "../input/invalid";
import { isPlainObject, type JsonObject, mapValues } from "../input/json";
import type { AnyObject } from "../kubernetes/objects";
import type { KubernetesObject } from "../kubernetes/resource";
import { failure } from "../run/failure";
import type { Report } from "../run/scope";
import { holdsUnknown } from "../run/unknown";
import { resolveInputs, resolveWithoutOutputs } from "../run/values";
import { type Change, findChanges, refusals } from "./compare";
import { declaredInputs, recordedCopy } from "./confirm-written";
import { fieldAt } from "./fields";
import type { ChangeRule } from "./rule";
import { isRecorded } from "./standing";

/** Restores the plain strings that a component wrapped as secret outputs, since the checks cannot read outputs. */
function withPlainValues(declared: unknown, plain: unknown): unknown {
  if (Output.isInstance(declared) && typeof plain === "string") return plain;
  if (!isPlainObject(declared)) return declared;
  return mapValues(declared, (value, key) => withPlainValues(value, fieldAt(plain, [key])));
}

/**
 * Applies the change rules to a wanted spec and the live object. A server-side dry run cannot replace this, because a
 * read-only identity never gets one.
 */
export class Review {
  constructor(
    private readonly key: string,
    private readonly rules: readonly ChangeRule[],
    private spec: JsonObject,
    /** Completes "Restore the old value, or ...". */
    private readonly remedy: string,
  ) {}

  /** Switches to the spec as the program's `transformations` left it. Call it as soon as the object is declared. */
  follow(object: KubernetesObject, existing: Promise<AnyObject | undefined>): void {
    this.spec = withPlainValues(declaredInputs(object)?.spec ?? this.spec, this.spec) as JsonObject;
    void existing.then(async (live) => {
      // A resource that fails is reported by the engine.
      const recorded = live ? undefined : await recordedCopy(object).catch(() => undefined);
      // Without the server's dry run, a preview gives the inputs back as outputs.
      const sent = recorded?.inputs ?? (isRecorded(recorded?.outputs) ? undefined : recorded?.outputs);
      await this.refuseTransforms(fieldAt(sent, ["spec"]));
    });
  }

  /**
   * Fails if one of the engine's `transforms` sets a field that cannot change. The program never sees their result, so
   * every later run would take the difference for a refused change.
   */
  async refuseTransforms(sentSpec: unknown): Promise<void> {
    if (!isPlainObject(sentSpec)) return;
    const problems = findChanges(this.rules, { metadata: { name: "" }, spec: sentSpec }, await resolveInputs(this.spec))
      .filter(({ rule, live, wanted }) => rule.effect === "refused" && !holdsUnknown(live) && !holdsUnknown(wanted))
      .map(({ rule }) => ({
        key: `${this.key}.overrides.${rule.path}`,
        message: "a transform sets this fixed field, so every later run would be refused. Set it here instead.",
      }));
    if (problems.length > 0) throw failure(listProblems(`${this.key} has`, problems));
  }

  /** For the checks: reports the refused changes and returns the others. Outputs are left to `onceKnown`. */
  async beforeAnything(live: AnyObject, report: Report): Promise<Change[]> {
    const changes = findChanges(this.rules, live, await resolveWithoutOutputs(this.spec)).filter(
      ({ wanted }) => !holdsUnknown(wanted),
    );
    for (const { key, message } of refusals(changes, this.key, this.remedy)) report.error(key, message);
    return changes.filter(({ rule }) => rule.effect !== "refused");
  }

  /** The changes that `beforeAnything` could not see because their values are outputs. */
  async onceKnown(live: AnyObject): Promise<Change[]> {
    const unseen = findChanges(this.rules, live, await resolveWithoutOutputs(this.spec)).filter(({ wanted }) =>
      holdsUnknown(wanted),
    );
    if (unseen.length === 0) return [];
    return findChanges(this.rules, live, await resolveInputs(this.spec)).filter(
      ({ rule, wanted }) =>
        rule.effect !== "refused" && !holdsUnknown(wanted) && unseen.some((change) => change.rule === rule),
    );
  }

  /** For `dependsOn`: fails if an output, even one that is still unknown, changes a field that is fixed at creation. */
  async beforeWriting(existing: Promise<AnyObject | undefined>, checked?: Promise<void>): Promise<[]> {
    // What the checks have refused already is not reported a second time.
    const [live] = await Promise.all([existing, checked]);
    const problems = live
      ? refusals(findChanges(this.rules, live, await resolveInputs(this.spec)), this.key, this.remedy)
      : [];
    if (problems.length > 0) throw failure(listProblems(`${this.key} was not changed. It has`, problems));
    return [];
  }
}
