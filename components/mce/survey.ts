import { type AnyObject, CONFIG_MAP, NAMESPACE } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { ownerOf } from "../management/marks";
import { type LiveSubscription, OPERATOR_GROUP, SUBSCRIPTION, subscriptionFault } from "../olm/subscription";
import { type OperatorNeeds, runningOperator, unmetNeed } from "../operator/checks";
import { missingKinds } from "../operator/missing-crds";
import { DEFAULT_OPERATOR_NAMESPACE } from "../operator/settings";
import type { Report } from "../run/scope";
import { FLAGS_NAME, MCE, PACKAGE } from "./manifests";
import { HOSTING_COMPONENTS, type MceSettings } from "./settings";
import type { LiveMce } from "./status";

/** The parts of an MCE installation that this stack did not make. They are used as they are, and never deleted. */
export interface ForeignParts {
  readonly namespace?: AnyObject;
  readonly operatorGroup?: AnyObject;
  readonly subscription?: LiveSubscription;
  readonly mceObject?: LiveMce;
}

export interface Survey {
  readonly key: string;
  readonly owner: string;
  readonly settings: MceSettings;
  readonly needs: OperatorNeeds;
  readonly flags: readonly string[];
}

export function localClusterOf(mceObject: LiveMce): string {
  return mceObject.spec?.localClusterName ?? "local-cluster";
}

export async function surveyMce(live: Snapshot, survey: Survey, report: Report): Promise<ForeignParts> {
  const { key, owner, settings } = survey;
  const namespace = settings.targetNamespace;
  const [[mceObject], operator] = await Promise.all([
    live.list<LiveMce>(MCE),
    runningOperator(live, DEFAULT_OPERATOR_NAMESPACE),
  ]);
  const foreign = <T extends AnyObject>(object: T | undefined): T | undefined =>
    ownerOf(object) === owner ? undefined : object;

  if (mceObject && foreign(mceObject)) {
    checkForeignMce(mceObject, operator && unmetNeed(operator, survey.needs), survey, report);
    return { mceObject };
  }

  const [subscriptions, [group], liveNamespace, liveFlags, hasOlm] = await Promise.all([
    live.list<LiveSubscription>(SUBSCRIPTION),
    live.list({ ...OPERATOR_GROUP, namespace }),
    live.get({ ...NAMESPACE, name: namespace }),
    live.get({ ...CONFIG_MAP, namespace: settings.localClusterName, name: FLAGS_NAME }),
    live.serves(SUBSCRIPTION.apiVersion),
  ]);
  if (survey.flags.length > 0 && foreign(liveFlags)) {
    report.error(
      `${key}.extraArgs`,
      `would overwrite the ConfigMap ${settings.localClusterName}/${FLAGS_NAME}, which this stack did not make. Copy its flags here, and delete it.`,
    );
  }
  if (mceObject) {
    const fixed = { targetNamespace: mceObject.spec?.targetNamespace, localClusterName: localClusterOf(mceObject) };
    for (const [field, value] of Object.entries(fixed)) {
      if (value !== settings[field as keyof typeof fixed])
        report.error(`${key}.mce.${field}`, `cannot change: it is fixed at creation. Restore ${value}.`);
    }
  } else if (operator) {
    report.error(
      `${key}.source`,
      "the management cluster has a HyperShift operator and no engine, which would install a second. Set `source: existing` to use it.",
    );
  } else if (!hasOlm) {
    report.error(
      `${key}.source`,
      "the management cluster has no Operator Lifecycle Manager. Use OpenShift, or `source: cli`.",
    );
  }

  const subscription = subscriptions.find(({ spec }) => spec?.name === PACKAGE);
  if (subscription && subscription.metadata.namespace !== namespace) {
    report.error(
      `${key}.mce.targetNamespace`,
      `the engine's operator is subscribed in the namespace ${subscription.metadata.namespace}. Set that here.`,
    );
  }
  const fault = subscription?.status?.installedCSV && subscriptionFault(subscription);
  if (fault) {
    report.warn(
      `${key}.mce`,
      `the engine stays at ${subscription.status?.installedCSV} and gets no updates: ${fault}. Check its channel and the cluster's catalogs.`,
    );
  }
  return { namespace: foreign(liveNamespace), operatorGroup: foreign(group), subscription: foreign(subscription) };
}

/**
 * Reports deleted HyperShift CRDs. MCE's add-on does not watch them, and installs them again only when its settings
 * change. See `Start` in pkg/install/upgrade.go of stolostron/hypershift-addon-operator.
 */
export async function lostCrds(live: Snapshot, mceObject: LiveMce | undefined): Promise<string | undefined> {
  // The operator writes this ConfigMap, so without it the first installation may still be under way.
  const listing = { ...CONFIG_MAP, namespace: DEFAULT_OPERATOR_NAMESPACE, name: "supported-versions" };
  if (!mceObject || !(await live.get(listing))) return undefined;
  const missing = await missingKinds(live);
  if (missing.length === 0) return undefined;
  return (
    `the management cluster has no CRD for ${missing.join(" or ")}. To have the engine install the operator again, add ` +
    `any entry to the ConfigMap ${localClusterOf(mceObject)}/${FLAGS_NAME}, which you may have to create. Once the CRD ` +
    "is back, remove what you added, and run `pulumi up --refresh`."
  );
}

function checkForeignMce(mceObject: LiveMce, unmet: string | undefined, survey: Survey, report: Report): void {
  const { key, needs, flags } = survey;
  const { name } = mceObject.metadata;
  const other = ownerOf(mceObject);
  const whose = `the engine ${name}, which ${other ? `belongs to the stack ${other}` : "no stack made"}`;
  const where = `installFlagsToAdd in the ConfigMap ${localClusterOf(mceObject)}/${FLAGS_NAME}`;
  report.note(key, `uses ${whose}. Its settings are left as they are.`);
  const needed = [...HOSTING_COMPONENTS, ...(needs.mceComponents ?? [])];
  for (const component of mceObject.spec?.overrides?.components ?? []) {
    if (!component.enabled && needed.includes(component.name))
      report.error(`${key}.source`, `${whose}, has its component ${component.name} off. Turn it on there.`);
  }
  if (unmet) report.error(`${key}.source`, `${unmet} With ${whose}, such flags go into ${where}.`);
  else if (flags.length > 0)
    report.note(key, `sets no flags on another's engine. ${where} should hold ${flags.join(" ")}.`);
}
