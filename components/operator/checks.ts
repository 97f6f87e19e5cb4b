import * as pulumi from "@pulumi/pulumi";
import { DEPLOYMENT, type KubeObject, type Manifest, qualifiedName, refOf } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { ownerOf, stackIdOf } from "../management/marks";
import { renamedResource, stateProblem, type Writer } from "../management/ownership-problems";
import { lacksClusterAdmin } from "../management/requirements";
import type { Deployment, DeploymentSpec } from "../management/rollout";
import { hasStatus } from "../run/http";
import { STACK_LABEL } from "../run/mark";
import type { Report } from "../run/scope";
import { missingKinds } from "./missing-crds";
import { isPullSecret, operatorContainer } from "./rendering";
import type { CrdPlatform } from "./settings";

/** What the stack's clusters need of the operator. */
export interface OperatorNeeds {
  readonly platform?: CrdPlatform;
  readonly techPreview?: boolean;
  /** The components of the multicluster engine that must be on, besides those that host clusters. */
  readonly mceComponents?: readonly string[];
}

export function unmetNeed(
  deployment: { spec?: DeploymentSpec },
  { platform, techPreview }: OperatorNeeds,
): string | undefined {
  const variable = (name: string): string | undefined =>
    operatorContainer(deployment)?.env?.find((entry) => entry.name === name)?.value;
  if (techPreview && variable("HYPERSHIFT_FEATURESET") !== "TechPreviewNoUpgrade") {
    return "the operator lacks the tech-preview features that this stack needs. Install it with --tech-preview-no-upgrade.";
  }
  const installed = variable("PLATFORMS_INSTALLED");
  if (platform && installed && !installed.toLowerCase().split(",").includes(platform.toLowerCase())) {
    return `the operator has the CRDs of ${installed} only. Add ${platform} to its platforms.`;
  }
  return undefined;
}

export function runningOperator(live: Snapshot, namespace: string): Promise<Deployment | undefined> {
  return live.get<Deployment>({ ...DEPLOYMENT, namespace, name: "operator" });
}

/** Why a stack cannot use an operator that it does not install, if it cannot. */
export async function unusableOperator(
  live: Snapshot,
  namespace: string,
  needs: OperatorNeeds,
  key: string,
): Promise<string | undefined> {
  const deployment = await runningOperator(live, namespace);
  if (!deployment)
    return `no operator runs in the namespace ${namespace}. Set ${key}.namespace, or install one with \`source: cli\`.`;
  const missing = await missingKinds(live);
  if (missing.length > 0) {
    const owner = ownerOf(deployment);
    const fix = owner
      ? `Run \`pulumi up\` in the stack ${owner}, which installed the operator.`
      : "Install the operator again.";
    return `the management cluster has no CRD for ${missing.join(" or ")}. ${fix}`;
  }
  if (!deployment.status?.availableReplicas)
    return `the operator in the namespace ${namespace} has no ready pod. Repair it first.`;
  return unmetNeed(deployment, needs);
}

export async function checkClusterAdmin(live: Snapshot, key: string, report: Report): Promise<void> {
  const lack = await lacksClusterAdmin(live);
  if (!lack) return;
  if (pulumi.runtime.isDryRun())
    report.note(key, "skipped the check for cluster-admin, which `pulumi up` needs and a preview does not.");
  else report.error(key, lack);
}

/** The namespace of the operator that this stack installed, if it installed one. */
export async function ownOperatorNamespace(live: Snapshot, owner: string): Promise<string | undefined> {
  const own = await live.api.list(
    DEPLOYMENT,
    `?labelSelector=${STACK_LABEL}=${owner}&fieldSelector=metadata.name=operator`,
  );
  return own[0]?.metadata.namespace;
}

/** Kinds that others may have made first. They are then used as they are, and never deleted. */
const SHARED_KINDS = ["Namespace", "PriorityClass"];

/** The live object for each of the operator's manifests, or `undefined` if it does not exist. */
export type LiveObjects = ReadonlyMap<Manifest, KubeObject | undefined>;

/** A read-only identity may be forbidden to read a Secret. That Secret is left out, and the other objects are kept. */
export async function findObjects(live: Snapshot, objects: readonly Manifest[]): Promise<LiveObjects> {
  const look = (object: Manifest): Promise<[Manifest, KubeObject | undefined][]> =>
    live.get(refOf(object)).then(
      (existing) => [[object, existing]],
      (error: unknown) => (hasStatus(error, 403) && object.kind === "Secret" ? [] : Promise.reject(error)),
    );
  return new Map((await Promise.all(objects.map(look))).flat());
}

export function isLeftToOthers(object: Manifest, existing: KubeObject | undefined, owner: string): boolean {
  return SHARED_KINDS.includes(object.kind) && existing !== undefined && ownerOf(existing) !== owner;
}

/** Refuses live objects that belong to another operator, another state, or another component of this program. */
export function checkObjects(
  found: LiveObjects,
  { key, writer, namesOf }: { key: string; writer: Writer; namesOf(object: Manifest): string[] },
  report: Report,
): void {
  // Each message names only one object, so Deployments come first: they tell the user the most.
  const existing = [...found]
    .flatMap(([object, live]) => (live && !SHARED_KINDS.includes(object.kind) ? { object, live } : []))
    .toSorted(
      (first, second) => Number(second.object.kind === "Deployment") - Number(first.object.kind === "Deployment"),
    );
  const otherState = existing.map(({ live }) => stateProblem(live, writer)).find(Boolean);
  if (otherState) return report.error(otherState.key, otherState.message);

  const clash = existing.find(({ object, live }) => ownerOf(live) !== writer.owner && !isPullSecret(object));
  if (clash) {
    const otherOwner = ownerOf(clash.live);
    // Release 0.1.0 wrote no stack id, so an object without one may be this stack's own, from before a rename.
    const ifRenamed =
      otherOwner && !stackIdOf(clash.live)
        ? ` If this is that stack under a new name, set \`hypershift:owner: ${otherOwner}\` instead.`
        : "";
    return report.error(
      `${key}.source`,
      `the management cluster has an operator already: ${clash.object.kind} ${qualifiedName(clash.object.metadata)} ` +
        `${otherOwner ? `belongs to the stack ${otherOwner}` : "was not made by a stack"}. Set \`source: existing\` to use it.${ifRenamed}`,
    );
  }
  const renamed = existing
    .map(({ object, live }) => renamedResource(object.kind, live, writer, namesOf(object)))
    .find(Boolean);
  if (renamed) report.error(key, renamed);
}

const MONITORING_GROUP = "monitoring.coreos.com/v1";

export async function checkMonitoringApi(live: Snapshot, objects: Manifest[], report: Report): Promise<void> {
  if (!objects.some(({ apiVersion }) => apiVersion === MONITORING_GROUP) || (await live.serves(MONITORING_GROUP)))
    return;
  report.error(
    "management",
    `it has no ${MONITORING_GROUP} API, which the operator's manifests use. Use an OpenShift cluster.`,
  );
}
