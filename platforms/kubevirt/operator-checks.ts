import { lacksExternalDns } from "../../components/dns/external-dns";
import type { ClusterSettings } from "../../components/hosted-cluster/settings";
import { type Concern, refusedIfNew } from "../../components/input/concerns";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { containerOf, deploymentsNamed } from "../../components/management/deployments";
import type { OperatorConfig } from "../../components/platform/config";
import type { Report } from "../../components/run/scope";

// No OpenShift release holds the image of Cluster API's KubeVirt provider. MCE gives it to its operator, and
// `hypershift install` does not. Operators before 4.22 then fall back to an image in Red Hat's own CI registry.

const IMAGE_VARIABLE = "IMAGE_KUBEVIRT_CAPI_PROVIDER";
const IMAGE_ANNOTATION = "hypershift.openshift.io/capi-provider-kubevirt-image";

const NO_IMAGE = "knows no image of cluster-api-provider-kubevirt, without which no VM is made.";

type Annotated = Pick<ClusterSettings, "annotations">;

/** The keys of the result are relative to the cluster. */
export function providerImageConcerns(
  { source, extraArgs = [] }: OperatorConfig,
  { annotations = {} }: Annotated,
): Concern[] {
  const isGiven =
    IMAGE_ANNOTATION in annotations ||
    extraArgs.some((word) => word.includes(IMAGE_VARIABLE) || word.startsWith("--image-refs"));
  if (source !== "cli" || isGiven) return [];
  const fix = `Use \`source: mce\`, or add --additional-operator-env-vars=${IMAGE_VARIABLE}=<image> to management.operator.extraArgs.`;
  return [refusedIfNew("", `the operator that \`source: cli\` installs ${NO_IMAGE} ${fix}`)];
}

/** Both only warn: this run may be about to change the operator, and the names may be published in another way. */
export async function checkOperator(
  live: Snapshot,
  report: Report,
  key: string,
  cluster: Annotated,
  externalDnsDomain: string | undefined,
): Promise<void> {
  const lack = externalDnsDomain && (await lacksExternalDns(live, externalDnsDomain));
  if (lack) report.warn(`${key}.externalDnsDomain`, lack);
  if (IMAGE_ANNOTATION in (cluster.annotations ?? {})) return;
  const variables = (await deploymentsNamed(live, "operator"))
    .flatMap((deployment) => containerOf(deployment)?.env ?? [])
    .map(({ name }) => name);
  // Other products may have a Deployment of that name. HyperShift's always has this variable.
  if (variables.includes("MY_NAMESPACE") && !variables.includes(IMAGE_VARIABLE))
    report.warn(
      key,
      `the operator that runs ${NO_IMAGE} Give it the variable ${IMAGE_VARIABLE}, or this cluster the annotation ${IMAGE_ANNOTATION}.`,
    );
}
