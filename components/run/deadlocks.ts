import type * as pulumi from "@pulumi/pulumi";
import { failure } from "./failure";
import { hasFailed, isInline } from "./this-run";
import { resolveInputs } from "./values";

export type DependsOn = pulumi.ResourceOptions["dependsOn"];

// The SDK has these, but leaves them out of its typings.
interface Family {
  readonly __parentResource?: pulumi.Resource;
  readonly __childResources?: Set<pulumi.Resource>;
}

const family = (resource: pulumi.Resource | undefined): Family => (resource ?? {}) as Family;

/** A resource, its parent, and so on up to the stack. */
export function lineage(resource: pulumi.Resource | undefined): pulumi.Resource[] {
  return resource ? [resource, ...lineage(family(resource).__parentResource)] : [];
}

/**
 * Excludes a child from `dependsOn: [component]`, which otherwise covers all children. The child's URN stays the same.
 * A child that waits for the component's users, as a guard does, would deadlock any user that depends on the component.
 */
export function apartFromParent<R extends pulumi.Resource>(child: R): R {
  family(family(child).__parentResource).__childResources?.delete(child);
  return child;
}

/** Removes one resource from `dependsOn`, if it is given directly and not through a promise or an output. */
export function dependsOnExcept(dependsOn: DependsOn, left: pulumi.Resource): DependsOn {
  if (Array.isArray(dependsOn)) return dependsOn.filter((one) => one !== left);
  return dependsOn === left ? undefined : dependsOn;
}

/** The resources that are not registered yet, each with the name of the component whose options may be blocking it. */
const unregistered = new Map<pulumi.Resource, string | undefined>();
let isListening = false;

/**
 * Fails the run if the program runs out of work before this resource is registered. Pulumi would only count "promises
 * that were still active", and its SDK would first tell the engine that the program has declared everything. Once
 * `suspect` resolves, it names the component whose options the error blames.
 */
export function watchForDeadlock(resource: pulumi.Resource, suspect?: string | Promise<string>): void {
  if (isInline()) return;
  if (!isListening) process.once("beforeExit", failIfDeadlocked);
  isListening = true;
  unregistered.set(resource, undefined);
  Promise.resolve(suspect).then(
    (name) => unregistered.has(resource) && unregistered.set(resource, name),
    // If the checks fail, the resources that depend on them report it.
    () => undefined,
  );
  const forget = (): boolean => unregistered.delete(resource);
  resolveInputs(resource.urn).then(forget, forget);
}

function failIfDeadlocked(): void {
  isListening = false;
  // Any failure also leaves the resources that waited for the failed part unregistered, and that is no deadlock.
  if (unregistered.size === 0 || hasFailed()) return;
  const suspects = [...new Set(unregistered.values())].filter((name) => name !== undefined);
  const cause =
    suspects.length > 0
      ? `The \`dependsOn\` or \`parent\` of ${suspects.join(" or ")} leads to a resource that waits for it in turn. Remove that option.`
      : "A `dependsOn`, a `parent` or an argument leads to a resource that waits for its component in turn. Remove it.";
  void Promise.reject(
    failure(
      `The program waits for itself, so the run stopped. ${cause} ` +
        "Every component waits for the checks, a cluster for all that its pools use, and its `ready` for its pools.",
    ),
  );
}
