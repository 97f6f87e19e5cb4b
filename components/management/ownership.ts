import type * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../input/invalid";
import { type AnyObject, type Manifest, type ObjectRef, refOf } from "../kubernetes/objects";
import { KubernetesObject } from "../kubernetes/resource";
import { namesOf } from "../run/aliases";
import { hasStatus } from "../run/http";
import { RESOURCE_ANNOTATION, STACK_LABEL } from "../run/mark";
import { mergeOptions } from "../run/options";
import { step } from "../run/step";
import type { Management } from "./management";
import { STACK_ID_ANNOTATION } from "./marks";
import { type Adoption, ownershipProblem, renamedResource, stateProblem } from "./ownership-problems";
import { MANAGEMENT_STEPS } from "./step-list";

export const FIELD_MANAGER_ANNOTATION = "pulumi.com/patchFieldManager";

/** The field manager under which the provider last wrote an object. */
export function fieldManagerOf(object: AnyObject | undefined): string | undefined {
  return object?.metadata.managedFields?.findLast((entry) => entry.manager.startsWith("pulumi-kubernetes"))?.manager;
}

/**
 * Adds annotations to a manifest. Pulumi resolves the values that are outputs or promises, and drops undefined ones.
 */
export function annotated(manifest: Manifest, more: Record<string, pulumi.Input<string | undefined>>): Manifest {
  const annotations = { ...manifest.metadata.annotations, ...more } as Record<string, string>;
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}

/** Adds the mark, which says which stack, and which resource in it, the object belongs to. */
export function marked(
  manifest: Manifest,
  { owner, stackId }: Pick<Management, "owner" | "stackId">,
  resourceName: string,
): Manifest {
  const labels = { ...manifest.metadata.labels, [STACK_LABEL]: owner };
  return annotated(
    { ...manifest, metadata: { ...manifest.metadata, labels } },
    {
      [RESOURCE_ANNOTATION]: resourceName,
      ...(stackId && { [STACK_ID_ANNOTATION]: stackId }),
      // What the stack declares wins over a later `oc scale` or `oc edit`.
      "pulumi.com/patchForce": "true",
      // kubectl also deletes in the background. Pulumi's default, foreground deletion, stalls some controllers.
      "pulumi.com/deletionPropagationPolicy": "background",
    },
  );
}

export interface OwnershipOptions {
  /** The key that messages name. */
  readonly key: string;
  /** The cluster's `adopt`. */
  readonly adopt?: Adoption;
}

/**
 * Makes a 403 fail a check that would otherwise be skipped. Use it where the check decides between making a shared
 * object and using somebody else's, since skipping it would take that object over.
 */
export async function neverSkipped<T>(reading: Promise<T>): Promise<T> {
  try {
    return await reading;
  } catch (error) {
    throw hasStatus(error, 403) ? new Error(`${messageOf(error)}. Sign in as an identity that may read it.`) : error;
  }
}

/** Refuses a shared object, such as the operator, that has this stack's owner or its stack id, but not both. */
export function checkSameState(
  management: Management,
  key: string,
  object: Promise<AnyObject | undefined> | AnyObject | undefined,
): void {
  void management.check(key, "which state made it", async (report) => {
    const problem = stateProblem(await object, await management.writer);
    if (problem) report.error(problem.key, problem.message);
  });
}

/**
 * Records that this stack declares an object, and adds a check that refuses to take over somebody else's. Returns the
 * live object, if there is one. `names` are the resource's name and its former names.
 */
export function checkOwnership(
  management: Management,
  names: readonly string[],
  ref: ObjectRef,
  { key, adopt }: OwnershipOptions,
): Promise<AnyObject | undefined> {
  const earlier = management.declare(ref, key);
  return management.inspect(key, `who owns its ${ref.kind}s`, async (live, report) => {
    if (earlier) report.error(key, `its ${ref.kind} ${ref.name} is also that of ${earlier}. Give one another name.`);
    const [existing, writer] = await Promise.all([live.find(ref), management.writer]);
    if (!existing) return undefined;
    const problem = ownershipProblem(ref.kind, existing, { ...writer, adopt }, key);
    if (problem) report.error(problem.key, problem.message);
    const renamed = !earlier && renamedResource(ref.kind, existing, writer, names);
    if (renamed) report.error(key, renamed);
    return existing;
  });
}

/**
 * Makes an object that may exist already, after a killed run, lost state or adoption, and reuses its field manager. The
 * provider would write under a new one, and the old manager would keep every field that the stack later removes.
 */
export function markedObject(
  management: Management,
  resourceName: string,
  manifest: Manifest,
  existing: Promise<AnyObject | undefined>,
  opts: pulumi.CustomResourceOptions,
): KubernetesObject {
  const manager = existing.then(fieldManagerOf);
  return new KubernetesObject(
    resourceName,
    annotated(marked(manifest, management, resourceName), { [FIELD_MANAGER_ANNOTATION]: manager }),
    {
      // Only a create needs the field manager's name, since the state keeps it from then on.
      ...mergeOptions(opts, { ignoreChanges: [`metadata.annotations["${FIELD_MANAGER_ANNOTATION}"]`] }),
      provider: management.provider,
    },
  );
}

/** Checks who owns an object, and makes it. */
export function ownedObject(
  management: Management,
  resourceName: string,
  manifest: Manifest,
  ownership: OwnershipOptions,
  opts: pulumi.CustomResourceOptions,
): KubernetesObject {
  const existing = checkOwnership(management, namesOf(resourceName, opts), refOf(manifest), ownership);
  return markedObject(management, resourceName, manifest, existing, opts);
}

/** After adopting an object, makes Pulumi the only writer of its fields besides the controllers. */
export function takeOverFields(
  management: Management,
  resourceName: string,
  object: KubernetesObject,
  parent: pulumi.Resource,
): void {
  step(
    `${resourceName}-take-over`,
    {
      step: MANAGEMENT_STEPS["take-over-fields"],
      actions: ["apply"],
      args: { access: management.access, object: object.ref },
    },
    { parent, dependsOn: object },
  );
}
