import type { Problem } from "../input/invalid";
import { type AnyObject, qualifiedName, refOf } from "../kubernetes/objects";
import { isOwnedBy, ownerOf } from "../management/marks";
import { ownershipProblem, renamedResource, type Writer } from "../management/ownership-problems";
import { OPERATOR_GROUP } from "../olm/subscription";
import type { Connection } from "./connection";
import type { PlannedObject } from "./plan";

export interface Finding {
  readonly live?: AnyObject;
  /** Why the stack may not write the object. */
  readonly problem?: Problem;
}

/** Looks at one object before anything in its cluster is written. `names` are its resource's name and former names. */
export async function survey(
  connection: Connection,
  planned: PlannedObject,
  key: string,
  writer: Writer,
  names: readonly string[],
): Promise<Finding> {
  const { manifest, mode } = planned;
  const live = await connection.read(refOf(manifest));
  const subject = `the ${manifest.kind} ${qualifiedName(manifest.metadata)}`;
  const refused = (message: string | undefined): Finding => ({ live, problem: message ? { key, message } : undefined });
  if (mode === "ensured") return { live };
  // As a patch, the object would be a new resource, and Pulumi would then delete the old one and with it the object.
  if (mode === "patch")
    return refused(
      live && isOwnedBy(live, writer)
        ? `this stack made ${subject}, and would now delete it. Remove \`patch\`.`
        : undefined,
    );
  if (!live) return refused(await rivalGroup(connection, planned, writer));
  if (!ownerOf(live)) {
    const fix = planned.key.startsWith("manifests")
      ? "To change only the fields that you give, list its file as `{path: ..., patch: true}`."
      : "Delete it, or do without this key.";
    return refused(`${subject} exists, and no stack made it. ${fix}`);
  }
  const problem = ownershipProblem(manifest.kind, live, writer, key);
  return problem ? { live, problem } : refused(renamedResource(manifest.kind, live, writer, names));
}

/** A second OperatorGroup in a namespace makes every operator there fail. */
async function rivalGroup(
  { before }: Connection,
  { manifest }: PlannedObject,
  writer: Writer,
): Promise<string | undefined> {
  if (manifest.kind !== OPERATOR_GROUP.kind) return undefined;
  const { namespace } = manifest.metadata;
  const rival = (await before.list({ ...OPERATOR_GROUP, namespace })).find((group) => !isOwnedBy(group, writer));
  return (
    rival &&
    `the namespace ${namespace} has the OperatorGroup ${rival.metadata.name}, and may have only one. Set \`operatorGroup: existing\` on its operators.`
  );
}
