import type { AnyObject } from "../kubernetes/objects";
import { isOwnedBy, type StackMarks } from "../management/marks";
import { explained, type Progress, waiting } from "../management/progress";
import { assessSubscription, type LiveSubscription, SUBSCRIPTION } from "../olm/subscription";
import type { Connection } from "./connection";
import { identityOf, type PlannedObject } from "./plan";

/** What OLM reports while a catalog's pod is still starting, which takes minutes on a new cluster. */
const CATALOG_IS_STARTING = /ErrorPreventedResolution|no operators found from catalog/;

export function assessGuestOperator(subscription: LiveSubscription | undefined, csvs: AnyObject[]): Progress {
  const progress = assessSubscription(subscription, csvs);
  if (progress.state !== "failing") return progress;
  if (CATALOG_IS_STARTING.test(progress.message)) return waiting(`waiting for its catalog: ${progress.message}`);
  const isWrongGroup = progress.message.includes("UnsupportedOperatorGroup");
  return explained(
    progress,
    isWrongGroup ? "give it a `namespace` and an `operatorGroup` that it supports" : undefined,
  );
}

/**
 * Deletes the stack's Subscriptions that never installed anything and that it no longer has, such as a misspelt one. OLM
 * fails a whole namespace over one of those, and Pulumi would delete it only after the waits that it blocks.
 */
export async function dropFailedSubscriptions(
  { api }: Connection,
  wanted: readonly PlannedObject[],
  marks: StackMarks,
): Promise<void> {
  const declared = new Set(wanted.map(({ manifest }) => identityOf(manifest)));
  for (const subscription of await api.list<LiveSubscription>(SUBSCRIPTION)) {
    const { metadata, status } = subscription;
    const isLeftOver = isOwnedBy(subscription, marks) && !declared.has(identityOf({ ...SUBSCRIPTION, metadata }));
    if (isLeftOver && !status?.installedCSV)
      await api.delete({ ...SUBSCRIPTION, namespace: metadata.namespace, name: metadata.name });
  }
}
