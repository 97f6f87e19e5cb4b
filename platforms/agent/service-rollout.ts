import type { KubeObject } from "../../components/kubernetes/objects";
import { DONE, type Progress, waiting } from "../../components/management/progress";
import type { OsImage } from "./os-images";

export const IMAGE_SERVICE = "assisted-image-service";

/** A Deployment or a StatefulSet. */
export type Workload = KubeObject<
  { replicas?: number; template?: { spec?: { containers?: { env?: { name: string; value?: string }[] }[] } } },
  { observedGeneration?: number; replicas?: number; updatedReplicas?: number; readyReplicas?: number }
>;

/** Whether all of the workload's pods are ready and use its current template. */
export function hasRolledOut({ metadata, spec, status }: Workload): boolean {
  const counts = [status?.replicas, status?.updatedReplicas, status?.readyReplicas];
  const isCurrent = (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);
  return isCurrent && counts.every((count = 0) => count === (spec?.replicas ?? 1));
}

/** The images that the operator has told the image service to serve. */
function servedImages({ spec }: Workload): string[] | undefined {
  const variables = spec?.template?.spec?.containers?.flatMap(({ env = [] }) => env);
  try {
    const list = variables?.find(({ name }) => name === "RHCOS_VERSIONS")?.value ?? "";
    return (JSON.parse(list) as Record<string, string>[]).map((image) => `${image.openshift_version} ${image.url}`);
  } catch {
    // If the operator passes the list in some other way, only the rollout is checked.
    return undefined;
  }
}

/**
 * With no `wanted` images the service returns to its built-in ones. Those are not known here, so any list other than
 * the `earlier` one counts.
 */
export function assessImageService(
  imageService: Workload,
  wanted: readonly OsImage[] = [],
  earlier: readonly OsImage[] = [],
): Progress {
  const served = servedImages(imageService);
  const serves = (images: readonly OsImage[]): boolean =>
    served?.length === images.length &&
    images.every(({ openshiftVersion, url }) => served.includes(`${openshiftVersion} ${url}`));
  const isStale = served && (wanted.length > 0 ? !serves(wanted) : earlier.length > 0 && serves(earlier));
  if (isStale) return waiting("waiting for its operator to take up the new OS images");
  const { name, namespace } = imageService.metadata;
  return hasRolledOut(imageService)
    ? DONE
    : waiting("downloading its OS images", `see the log of the StatefulSet ${namespace}/${name}`);
}
