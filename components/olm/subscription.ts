import { type AnyObject, condition, describeCondition, type Kind, type KubeObject } from "../kubernetes/objects";
import { DONE, failing, type Progress, waiting } from "../management/progress";

// How OLM installs an operator, in the management cluster and in a hosted one.

export const OPERATOR_GROUP: Kind = { apiVersion: "operators.coreos.com/v1", kind: "OperatorGroup" };
export const SUBSCRIPTION: Kind = { apiVersion: "operators.coreos.com/v1alpha1", kind: "Subscription" };
export const CSV: Kind = { apiVersion: "operators.coreos.com/v1alpha1", kind: "ClusterServiceVersion" };

export type LiveSubscription = KubeObject<
  { name?: string; channel?: string },
  { currentCSV?: string; installedCSV?: string; state?: string }
>;

type LiveCsv = KubeObject<unknown, { phase?: string; reason?: string; message?: string }>;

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
