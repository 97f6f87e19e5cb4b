import * as pulumi from "@pulumi/pulumi";
import { DEPLOYMENT, type KubeObject, type Manifest, qualifiedName, refOf } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { ownerOf, STACK_LABEL } from "../management/marks";
import { lacksClusterAdmin } from "../management/requirements";
import type { Deployment, DeploymentSpec } from "../management/rollout";
import { hasStatus } from "../run/http";
import type { Report } from "../run/scope";
import { operatorContainer } from "./rendering";
import type { CrdPlatform } from "./settings";

/** What the stack's clusters need of the operator. */
export interface OperatorNeeds {
  readonly platform?: CrdPlatform;
  readonly techPreview?: boolean;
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

export async function checkClusterAdmin(live: Snapshot, key: string, report: Report): Promise<void> {
  const lack = await lacksClusterAdmin(live);
  if (!lack) return;
  if (pulumi.runtime.isDryRun())
    report.note(key, "skipped the check for cluster-admin, which `pulumi up` needs and a preview does not.");
  else report.error(key, lack);
}

/** Where the operator that this stack installed runs, if it installed one. */
export async function ownOperatorNamespace(live: Snapshot, owner: string): Promise<string | undefined> {
  const own = await live.api.list(
    DEPLOYMENT,
    `?labelSelector=${STACK_LABEL}=${owner}&fieldSelector=metadata.name=operator`,
  );
  return own[0]?.metadata.namespace;
}

/** Kinds that others may have made first. They are then used as they are, and never deleted. */
const SHARED_KINDS = ["Namespace", "PriorityClass"];

/** Gives the objects that exist already and stay somebody else's. Any other such object is another operator's. */
export async function findForeignObjects(
  live: Snapshot,
  objects: Manifest[],
  { key, owner }: { key: string; owner: string },
  report: Report,
): Promise<Manifest[]> {
  // A read-only identity may not see a Secret among them, which must not hide the others.
  const look = (object: Manifest): Promise<KubeObject | undefined> =>
    live
      .get(refOf(object))
      .catch((error: unknown) =>
        hasStatus(error, 403) && object.kind === "Secret" ? undefined : Promise.reject(error),
      );
  const found = await Promise.all(objects.map(async (object) => ({ object, existing: await look(object) })));
  const foreign = found.filter(({ existing }) => existing && ownerOf(existing) !== owner);
  const clashes = foreign.filter(({ object }) => !SHARED_KINDS.includes(object.kind));
  const clash = clashes.find(({ object }) => object.kind === "Deployment") ?? clashes[0];
  if (clash) {
    const otherOwner = ownerOf(clash.existing);
    report.error(
      `${key}.source`,
      `the management cluster has an operator already: ${clash.object.kind} ${qualifiedName(clash.object.metadata)} ` +
        `${otherOwner ? `belongs to the stack ${otherOwner}` : "was not made by a stack"}. Set \`source: existing\` to use it.`,
    );
  }
  return foreign.map(({ object }) => object);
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
