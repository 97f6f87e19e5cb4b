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

/** Takes back the secret marks that a component puts on plain values, which would hide those from the checks. */
function withPlainValues(declared: unknown, plain: unknown): unknown {
  if (Output.isInstance(declared) && typeof plain === "string") return plain;
  if (!isPlainObject(declared)) return declared;
  return mapValues(declared, (value, key) => withPlainValues(value, fieldAt(plain, [key])));
}

/** Compares a wanted spec with the live object. The server's dry run cannot: a read-only identity never gets one. */
export class Review {
  constructor(
    private readonly key: string,
    private readonly rules: readonly ChangeRule[],
    private spec: JsonObject,
    /** Completes "Restore the old value, or ...". */
    private readonly remedy: string,
  ) {}

  /** Reviews the spec as the program's `transformations` left it. Call it as soon as the object is declared. */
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

  /** The engine applies `transforms` out of the program's sight, so later runs would take their work for a change. */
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

  /** For the checks: reports what is refused, and gives the other changes. Values from resources come later. */
  async beforeAnything(live: AnyObject, report: Report): Promise<Change[]> {
    const changes = findChanges(this.rules, live, await resolveWithoutOutputs(this.spec)).filter(
      ({ wanted }) => !holdsUnknown(wanted),
    );
    for (const { key, message } of refusals(changes, this.key, this.remedy)) report.error(key, message);
    return changes.filter(({ rule }) => rule.effect !== "refused");
  }

  /** The changes that `beforeAnything` could not see, once resources have given their values. */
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

  /** For `dependsOn`: fails if a value that a resource gives, or will give, changes a fixed field. */
  async beforeWriting(existing: Promise<AnyObject | undefined>): Promise<[]> {
    const live = await existing;
    const problems = live
      ? refusals(findChanges(this.rules, live, await resolveInputs(this.spec)), this.key, this.remedy)
      : [];
    if (problems.length > 0) throw failure(listProblems(`${this.key} was not changed. It has`, problems));
    return [];
  }
}
