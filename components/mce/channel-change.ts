import semver from "semver";
import { DEPLOYMENT } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { ownerOf } from "../management/marks";
import { DONE, failing, type Progress, waiting } from "../management/progress";
import type { Deployment } from "../management/rollout";
import type { Wait } from "../management/wait";
import { awaitsApproval, type LiveSubscription, SUBSCRIPTION, subscriptionFault } from "../olm/subscription";
import { runningOperator } from "../operator/checks";
import { DEFAULT_OPERATOR_NAMESPACE } from "../operator/settings";
import type { WaitResult } from "../run/failure";
import { MCE } from "./manifests";
import type { LiveMce } from "./status";
import type { Survey } from "./survey";

/** An upgrade of MCE that this run starts. Until it is over, every condition describes the old version of MCE. */
export interface ChannelChange {
  readonly channel: string;
  readonly subscription: LiveSubscription;
  /** The image of the HyperShift operator before the run. */
  readonly earlierImage?: string;
}

type Stage = Pick<Wait<LiveMce & Deployment>, "of" | "related" | "assess">;

/** MCE sets `currentVersion` only once all of its components run at that version. */
function isBehind(mceObject: LiveMce | undefined, channel: string): boolean {
  const [running, wanted] = [semver.coerce(mceObject?.status?.currentVersion), semver.coerce(channel)];
  return running !== null && wanted !== null && semver.lt(running, wanted);
}

function imageOf(operator: Deployment | undefined): string | undefined {
  return operator?.spec?.template.spec.containers[0]?.image;
}

/** Gives nothing if MCE already runs the channel's version or a newer one, since OLM never downgrades. */
export async function channelChange(
  live: Snapshot,
  { owner, settings: { channel } }: Pick<Survey, "owner" | "settings">,
): Promise<ChannelChange | undefined> {
  if (!channel) return undefined;
  const [mceObject] = await live.list<LiveMce>(MCE);
  if (!isBehind(mceObject, channel)) return undefined;
  const subscription = (await live.list<LiveSubscription>(SUBSCRIPTION)).find((own) => ownerOf(own) === owner);
  if (!subscription || subscription.spec?.channel === channel) return undefined;
  return { channel, subscription, earlierImage: imageOf(await runningOperator(live, DEFAULT_OPERATOR_NAMESPACE)) };
}

function assessUpgrade(channel: string, mceObject?: LiveMce, subscription?: LiveSubscription): Progress {
  if (!isBehind(mceObject, channel)) return DONE;
  const fault = subscriptionFault(subscription);
  if (fault) return failing(`${fault}. Check its channel and source.`);
  if (awaitsApproval(subscription))
    return failing(`approve its InstallPlan in the namespace ${subscription?.metadata.namespace}.`);
  return waiting(`upgrading from ${mceObject?.status?.currentVersion} to ${channel}`);
}

/** Waits for the new MCE, then for the new HyperShift Deployment, which `hypershift install` writes after the CRDs. */
export async function followChannel(
  { channel, subscription, earlierImage }: ChannelChange,
  until: (stage: Stage) => Promise<WaitResult>,
): Promise<WaitResult> {
  const { namespace, name } = subscription.metadata;
  const upgraded = await until({
    of: MCE,
    related: { ...SUBSCRIPTION, namespace, name },
    assess: ([mceObject], [live]) => assessUpgrade(channel, mceObject, live as LiveSubscription | undefined),
  });
  if (!upgraded.ok || !earlierImage) return upgraded;
  return until({
    of: { ...DEPLOYMENT, namespace: DEFAULT_OPERATOR_NAMESPACE, name: "operator" },
    assess: ([operator]) =>
      imageOf(operator) === earlierImage ? waiting("its add-on is replacing the HyperShift operator") : DONE,
  });
}
