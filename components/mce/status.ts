import { type AnyObject, condition, describeCondition, type KubeObject } from "../kubernetes/objects";
import { DONE, failing, type Progress, waiting } from "../management/progress";
import { assessRollout, type Deployment } from "../management/rollout";
import { type OperatorNeeds, unmetNeed } from "../operator/checks";

export type LiveSubscription = KubeObject<
  { name?: string; channel?: string },
  { currentCSV?: string; installedCSV?: string; state?: string }
>;

type LiveCsv = KubeObject<unknown, { phase?: string; reason?: string; message?: string }>;

export type LiveMce = KubeObject<
  {
    targetNamespace?: string;
    localClusterName?: string;
    overrides?: { components?: { name: string; enabled: boolean }[] };
  },
  { phase?: string; currentVersion?: string; components?: { name?: string; status?: string; type?: string }[] }
>;

/** What keeps OLM from installing or upgrading. A fault in any catalog shows on every Subscription of the namespace. */
export function subscriptionFault(subscription: LiveSubscription | undefined): string | undefined {
  const fault = ["ResolutionFailed", "InstallPlanFailed", "BundleUnpackFailed"]
    .map((type) => condition(subscription, type))
    .find((found) => found?.status === "True");
  return fault && describeCondition(fault);
}

export function awaitsApproval(subscription: LiveSubscription | undefined): boolean {
  return condition(subscription, "InstallPlanPending")?.reason === "RequiresApproval";
}

/** Only the CSV shows that the operator and its CRDs are installed. `CatalogSourcesUnhealthy` is about the catalog. */
export function assessSubscription(subscription: LiveSubscription | undefined, csvs: AnyObject[]): Progress {
  const { installedCSV, currentCSV } = subscription?.status ?? {};
  const name = installedCSV ?? currentCSV;
  const status = (csvs as LiveCsv[]).find(({ metadata }) => metadata.name === name)?.status;
  if (status?.phase === "Succeeded") return DONE;
  const fault = subscriptionFault(subscription);
  // An operator that is installed needs no catalog to start.
  if (fault && !(installedCSV && status)) return failing(`${fault}. Check its channel and source.`);
  if (status?.phase === "Failed") return failing(`${name} failed (${status.reason}): ${status.message}`);
  if (awaitsApproval(subscription)) {
    return waiting(`approve its InstallPlan in the namespace ${subscription?.metadata.namespace}`);
  }
  return waiting(name ? `installing ${name}` : "waiting for the catalog", status?.message);
}

/**
 * The phase `Error` alone means little. MCE shows it whenever one object could not be applied, as while a webhook's
 * image is pulled, and tries again every 15 seconds. Only `Progressing=False` says that MCE is stuck.
 */
export function assessMce(mceObject: LiveMce | undefined): Progress {
  const available = condition(mceObject, "Available");
  if (available?.status === "True" && mceObject?.status?.phase === "Available") return DONE;
  const progressing = condition(mceObject, "Progressing");
  if (progressing?.status === "False") return failing(`it reports an error: ${describeCondition(progressing)}`);
  const late = mceObject?.status?.components?.filter(({ status }) => status !== "True").map(({ name }) => name);
  const detail = [available?.message, late?.length && `not ready: ${late.join(", ")}`].filter(Boolean).join("; ");
  const failure = mceObject?.status?.conditions?.find(({ type }) => type.startsWith("ComponentFailure"));
  return waiting(failure ? `starting, and trying again after: ${failure.message}` : "starting", detail);
}

/** The add-on reports `Available` long before the operator runs, but stays `Degraded` until it does. */
export function assessAddOn(addOn: AnyObject | undefined): Progress {
  const degraded = condition(addOn, "Degraded");
  if (condition(addOn, "Available")?.status === "True" && degraded?.status === "False") return DONE;
  return waiting("its add-on is installing the HyperShift operator", degraded && describeCondition(degraded));
}

export function assessOperator(deployment: Deployment | undefined, pods: AnyObject[], needs: OperatorNeeds): Progress {
  if (!deployment) return waiting("waiting for the HyperShift operator");
  const unmet = unmetNeed(deployment, needs);
  return unmet ? waiting("its add-on is applying the operator's flags", unmet) : assessRollout(deployment, pods);
}
