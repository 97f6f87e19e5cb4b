import type { ChildProcess } from "node:child_process";
import { installCrds } from "../agent/crds";
import { plainConditions } from "../agent/engine";
import { CSV, OPERATOR_GROUP, SUBSCRIPTION } from "../agent/engine-kinds";
import { DEPLOYMENT, type Kind, type KubeObject, SECRET } from "../common/kubernetes";
import type { Layout } from "../layout";
import { type Controller, ownedBy, STARTED_AT, type World } from "../simulator/world";
import { type Application, refusalOf } from "./application";
import { hasVelero, installVeleroCrds, startVelero } from "./velero";

const PACKAGE = "redhat-oadp-operator";
const CSV_NAME = "oadp-operator.v1.5.0";

const APPLICATION: Kind = { apiVersion: "oadp.openshift.io/v1alpha1", kind: "DataProtectionApplication" };
const LOCATION: Kind = { apiVersion: "velero.io/v1", kind: "BackupStorageLocation" };

/** OLM's part. OADP's CSV supports only the install mode OwnNamespace. */
async function install(subscription: KubeObject, world: World, layout: Layout): Promise<void> {
  const { namespace } = subscription.metadata;
  if (!hasVelero(layout) || (subscription.spec?.channel ?? "stable") !== "stable") {
    const message = hasVelero(layout) ? "no operators found in channel" : `no operators found in package ${PACKAGE}`;
    const conditions = plainConditions(subscription, {
      ResolutionFailed: [true, "ConstraintsNotSatisfiable", message],
    });
    return world.setStatus(SUBSCRIPTION, subscription, { lastUpdated: STARTED_AT, conditions });
  }
  const groups = await world.api.list({ ...OPERATOR_GROUP, namespace });
  const reason =
    (groups.length === 0 && "NoOperatorGroup") ||
    (groups.length > 1 && "TooManyOperatorGroups") ||
    (String(groups[0]?.spec?.targetNamespaces) !== namespace && "UnsupportedOperatorGroup");
  const spec = { displayName: "OADP Operator", install: { strategy: "deployment" } };
  await world.apply({ ...CSV, metadata: { name: CSV_NAME, namespace }, spec });
  if (!reason) await Promise.all([installVeleroCrds(world.api, layout), installCrds(world.api, layout, [APPLICATION])]);
  const status = reason ? { phase: "Failed", reason } : { phase: "Succeeded" };
  await world.api.mergePatch({ ...CSV, namespace, name: CSV_NAME }, { status }, "status");
  const installed = { lastUpdated: STARTED_AT, currentCSV: CSV_NAME, installedCSV: CSV_NAME, conditions: null };
  await world.api.mergePatch({ ...SUBSCRIPTION, ...subscription.metadata }, { status: installed }, "status");
}

/** `StripDefaultPorts`. */
function withoutDefaultPort(url: string): string {
  return url.replace(/^(http:\/\/[^/]+):80(?=\/|$)/, "$1").replace(/^(https:\/\/[^/]+):443(?=\/|$)/, "$1");
}

/** `ReconcileBackupStorageLocations`. OADP turns off the checksums that S3 services other than Amazon's refuse. */
async function makeLocations(application: Application, world: World): Promise<void> {
  const { name: owner, namespace } = application.metadata;
  for (const [at, { name = `${owner}-${at + 1}`, velero }] of (application.spec?.backupLocations ?? []).entries()) {
    const s3Url = velero?.config?.s3Url;
    const config = { checksumAlgorithm: "", ...velero?.config, ...(s3Url && { s3Url: withoutDefaultPort(s3Url) }) };
    const spec = { ...velero, config };
    await world.apply({ ...LOCATION, metadata: { name, namespace, ...ownedBy(APPLICATION, application) }, spec });
  }
}

/** `ReconcileVeleroDeployment`. No pod runs, but each restore reads Velero's own image from this Deployment. */
function makeDeployment(application: Application, world: World): Promise<void> {
  const labels = { deploy: "velero" };
  const containers = [{ name: "velero", image: "registry.example/oadp/velero:v1.18" }];
  return world.apply({
    ...DEPLOYMENT,
    metadata: { name: "velero", namespace: application.metadata.namespace, ...ownedBy(APPLICATION, application) },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
  });
}

function isOadp(subscription: KubeObject): boolean {
  return subscription.spec?.name === PACKAGE;
}

/**
 * OADP's operator, which runs the real Velero as a process in place of a pod. It follows its
 * Subscription, so a sandbox without one watches none of OADP's kinds.
 */
export function oadpOperator(layout: Layout): Controller<KubeObject> {
  let running: { readonly uid?: string; readonly velero: ChildProcess } | undefined;
  let reconciled: string | undefined;

  function stop(): void {
    running?.velero.kill();
    running = undefined;
  }

  async function reconcile(subscription: KubeObject, world: World): Promise<void> {
    if (!isOadp(subscription)) return;
    if (!subscription.status?.installedCSV) return install(subscription, world, layout);
    const { namespace = "" } = subscription.metadata;
    const all = await world.all<Application>({ ...APPLICATION, namespace });
    if (!all.some(({ metadata }) => metadata.uid === running?.uid)) stop();
    for (const application of all) {
      const { uid, generation } = application.metadata;
      const refusal = refusalOf(application, all, await world.all({ ...SECRET, namespace, acrossNamespaces: true }));
      if (!refusal && reconciled !== `${uid} ${generation}`) {
        await makeLocations(application, world);
        await makeDeployment(application, world);
        running ??= { uid, velero: startVelero(layout, namespace) };
        reconciled = `${uid} ${generation}`;
      }
      const Reconciled: [boolean, string, string] = refusal
        ? [false, "Error", refusal]
        : [true, "Complete", "Reconcile complete"];
      await world.setStatus(APPLICATION, application, { conditions: plainConditions(application, { Reconciled }) });
    }
  }

  return { kind: SUBSCRIPTION, reconcile, afterRound: (all) => all.some(isOadp) || stop() };
}
