import type { Problem } from "../input/invalid";
import { valueAt } from "../input/json";
import { type AnyObject, type Manifest, qualifiedName, refOf } from "../kubernetes/objects";
import { isOwnedBy, ownerOf } from "../management/marks";
import { ownershipProblem, renamedResource, type Writer } from "../management/ownership-problems";
import { type LiveSubscription, OPERATOR_GROUP, SUBSCRIPTION } from "../olm/subscription";
import type { Connection } from "./connection";
import { identityOf, type PlannedObject, watchesAllNamespaces } from "./plan";

export interface Finding {
  readonly live?: AnyObject;
  /** Why the stack may not write the object. */
  readonly problem?: Problem;
}

/** Pulumi deletes what a stack no longer has only after all waits, so the old and the new would stand side by side. */
const IN_TWO_RUNS = "Remove the old one in one run, and add the new one in the next.";

/**
 * Looks at one object before it is written. `names` are its resource's name and former names, and `declared` has the
 * identities of all objects that the stack puts into this cluster.
 */
export async function survey(
  connection: Connection,
  { key, manifest, mode }: PlannedObject,
  writer: Writer,
  names: readonly string[],
  declared: ReadonlySet<string>,
): Promise<Finding> {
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
  if (!live)
    return refused(
      (await rivalGroup(connection, manifest, writer)) ??
        (await rivalSubscription(connection, manifest, writer, declared)),
    );
  if (!ownerOf(live)) {
    const fix = /\.manifests\w*\.\d+$/.test(key)
      ? "To change only the fields that you give, list its file as `{path: ..., patch: true}`."
      : "Delete it, or do without this key.";
    return refused(`${subject} exists, and no stack made it. ${fix}`);
  }
  const problem = ownershipProblem(manifest.kind, live, writer, key);
  return problem ? { live, problem } : refused(renamedResource(manifest.kind, live, writer, names));
}

/** A second OperatorGroup in a namespace makes every operator there fail. */
async function rivalGroup({ before }: Connection, manifest: Manifest, writer: Writer): Promise<string | undefined> {
  if (manifest.kind !== OPERATOR_GROUP.kind) return undefined;
  const { namespace } = manifest.metadata;
  const [rival] = await before.list({ ...OPERATOR_GROUP, namespace });
  const fix = rival && (isOwnedBy(rival, writer) ? IN_TWO_RUNS : "Set `operatorGroup: existing` on its operators.");
  return (
    rival && `the namespace ${namespace} has the OperatorGroup ${rival.metadata.name}, and may have only one. ${fix}`
  );
}

/** OLM does not install an operator twice for one namespace. */
async function rivalSubscription(
  { before }: Connection,
  manifest: Manifest,
  writer: Writer,
  declared: ReadonlySet<string>,
): Promise<string | undefined> {
  if (manifest.kind !== SUBSCRIPTION.kind || manifest.apiVersion !== SUBSCRIPTION.apiVersion) return undefined;
  const name = String(valueAt(manifest, "spec.name"));
  const { namespace = "" } = manifest.metadata;
  const rival = (await before.list<LiveSubscription>(SUBSCRIPTION)).find(({ metadata, spec, status }) => {
    const theirs = metadata.namespace ?? "";
    const overlaps = theirs === namespace || [theirs, namespace].some((one) => watchesAllNamespaces(name, one));
    return (
      spec?.name === name &&
      status?.installedCSV &&
      overlaps &&
      !declared.has(identityOf({ ...SUBSCRIPTION, metadata }))
    );
  });
  const fix = rival && (isOwnedBy(rival, writer) ? IN_TWO_RUNS : "Uninstall that one, or do without this key.");
  return rival && `${name} is installed already, by the Subscription ${qualifiedName(rival.metadata)}. ${fix}`;
}
