import { type AnyObject, condition, describeCondition, type KubeObject } from "../kubernetes/objects";
import { DONE, failing, type Progress, waiting } from "../management/progress";
import { assessRollout, type Deployment } from "../management/rollout";
import { type OperatorNeeds, unmetNeed } from "../operator/checks";

export type LiveMce = KubeObject<
  {
    targetNamespace?: string;
    localClusterName?: string;
    overrides?: { components?: { name: string; enabled: boolean }[] };
  },
  { phase?: string; currentVersion?: string; components?: { name?: string; status?: string; type?: string }[] }
>;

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
