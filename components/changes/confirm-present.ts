import type { KubernetesObject } from "../kubernetes/resource";
import type { Management } from "../management/management";
import { failure, type WaitResult } from "../run/failure";
import { appliesChanges } from "../run/operation";

/**
 * Fails if one of these objects is in the state but not in the cluster. A preview cannot tell that from an object that
 * it would create, so it passes. Unlike `confirmWritten`, this suits objects whose controllers edit their spec.
 */
export async function confirmPresent(
  management: Management,
  objects: readonly KubernetesObject[],
  subject: string,
): Promise<WaitResult> {
  const written = await Promise.all(objects.map((object) => object.written()));
  if (!appliesChanges()) return { ok: true };
  const live = await Promise.all(objects.map(({ ref }, index) => written[index] && management.read(ref)));
  const missing = objects.filter((_, index) => written[index] && !live[index]);
  if (missing.length === 0) return { ok: true };
  const facts = missing.map(({ ref }) => `its ${ref.kind} ${ref.name} was deleted outside Pulumi`).join("; ");
  return {
    ok: false,
    error: failure(`${subject}: ${facts}. Run \`pulumi up --refresh\` to restore what the stack says.`),
  };
}
