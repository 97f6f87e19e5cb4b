import type { KubeObject } from "../common/kubernetes";
import type { Layout } from "../layout";
import { type Conditions, type Controller, STARTED_AT, type World } from "../simulator/world";
import { installCrds } from "./crds";
import { plainConditions } from "./engine";
import { CSV, ENGINE, OPERATOR_BRANCHES, OPERATOR_GROUP, PACKAGE, SUBSCRIPTION } from "./engine-kinds";

const DEFAULT_CHANNEL = "stable-2.10";
const WEBHOOK = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingWebhookConfiguration" };

/** It names a Service that does not exist, so the API server answers as it does while the real operator starts. */
async function registerDeadWebhook(world: World, namespace: string): Promise<void> {
  const rules = [
    { apiGroups: ["multicluster.openshift.io"], apiVersions: ["v1"], operations: ["CREATE"], resources: ["*"] },
  ];
  const clientConfig = { service: { namespace, name: "not-started" } };
  const webhook = {
    name: "engine.sandbox.example",
    rules,
    clientConfig,
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  };
  await world.apply({ ...WEBHOOK, metadata: { name: PACKAGE }, webhooks: [webhook] });
}

/**
 * `syncResolvingNamespace` in pkg/controller/operators/catalog/operator.go of OLM reports this on every Subscription of
 * the namespace, installed or not. The fault `mce.catalog: down` stands for any catalog that does not answer.
 */
function resolutionFault(version: string, world: World): Conditions[string] {
  if (world.fault("mce", "catalog") === "down") {
    const message = "error using catalogsource openshift-marketplace/community-operators: connection refused";
    return [true, "ErrorPreventedResolution", message];
  }
  return version in OPERATOR_BRANCHES
    ? undefined
    : [true, "ConstraintsNotSatisfiable", "no operators found in channel"];
}

/** OLM. `mce.crd-seconds` is how long after a Subscription its CRD arrives. */
export function subscriptions(layout: Layout): Controller<KubeObject> {
  const seenAt = new Map<string | undefined, number>();
  async function reconcile(subscription: KubeObject, world: World): Promise<void> {
    const { namespace = "", uid, deletionTimestamp } = subscription.metadata;
    if (deletionTimestamp || subscription.spec?.name === "redhat-oadp-operator") return;
    const version = String(subscription.spec?.channel ?? DEFAULT_CHANNEL).replace(/^stable-/, "");
    const name = `${PACKAGE}.v${version}.0`;
    const fault = resolutionFault(version, world);
    const resolves = !fault;
    const reported = plainConditions(subscription, {
      CatalogSourcesUnhealthy: [false, "AllCatalogSourcesHealthy"],
      ResolutionFailed: fault,
    });
    if (subscription.status?.installedCSV) {
      if (world.elapsed(subscription, "webhook", 8) && (await world.all(WEBHOOK)).length > 0)
        await world.remove(WEBHOOK, { name: PACKAGE });
      return world.setStatus(SUBSCRIPTION, subscription, { conditions: reported });
    }
    const status = { lastUpdated: STARTED_AT, currentCSV: resolves ? name : undefined, conditions: reported };
    seenAt.set(uid, seenAt.get(uid) ?? Date.now());
    const due = Date.now() - (seenAt.get(uid) ?? 0) >= Number(world.fault("mce", "crd-seconds") ?? 1) * 1000;
    if (!resolves || !due) return world.setStatus(SUBSCRIPTION, subscription, status);

    const { length: groups } = await world.all({ ...OPERATOR_GROUP, namespace });
    const spec = { displayName: PACKAGE, install: { strategy: "deployment" } };
    await world.apply({ ...CSV, metadata: { name, namespace }, spec });
    if (groups === 1)
      await Promise.all([registerDeadWebhook(world, namespace), installCrds(world.api, layout, [ENGINE])]);
    const outcome =
      groups === 1
        ? { phase: "Succeeded" }
        : { phase: "Failed", reason: groups ? "TooManyOperatorGroups" : "NoOperatorGroup" };
    await world.api.mergePatch({ ...CSV, namespace, name }, { status: outcome }, "status");
    await world.setStatus(SUBSCRIPTION, subscription, { ...status, installedCSV: name });
  }
  return { kind: SUBSCRIPTION, reconcile };
}
