import type { KubeObject } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { ownerOf } from "../management/marks";
import { SUBSCRIPTION } from "../olm/subscription";
import { runningOperator, unmetNeed } from "../operator/checks";
import { DEFAULT_OPERATOR_NAMESPACE } from "../operator/settings";
import type { Survey } from "./survey";

/** Whether this run installs the operator or changes its CRDs. If so, the live CRDs cannot validate the clusters. */
export async function operatorWillChange(live: Snapshot, { owner, settings, needs }: Survey): Promise<boolean> {
  const operator = await runningOperator(live, DEFAULT_OPERATOR_NAMESPACE);
  if (!operator || unmetNeed(operator, needs)) return true;
  if (!settings.channel) return false;
  const subscriptions = await live.list<KubeObject<{ channel?: string }>>(SUBSCRIPTION);
  return subscriptions.some((own) => ownerOf(own) === owner && own.spec?.channel !== settings.channel);
}
