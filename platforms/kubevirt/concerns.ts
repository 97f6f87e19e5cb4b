import { publishingConcerns } from "../../components/hosted-cluster/publishing";
import type { ClusterSettings } from "../../components/hosted-cluster/settings";
import { clusterField } from "../../components/hypershift/hosted-cluster-api";
import { type Concern, refusedIfNew, warning } from "../../components/input/concerns";
import { quantityValue } from "../../components/input/units";
import { lacksApiHostname, NO_API_HOSTNAME, publishingOf } from "./publishing";
import type { KubeVirtClusterSettings, KubeVirtPoolSettings } from "./settings";
import { operationsOf } from "./vm-patch";

const BOOT_IMAGE_SIZE = "16Gi";

export function kubevirtClusterConcerns(name: string, settings: ClusterSettings & KubeVirtClusterSettings): Concern[] {
  const ingressDomains = (["configuration.ingress.domain", "configuration.ingress.appsDomain"] as const).filter(
    (path) => !settings.baseDomain && clusterField(settings.overrides, path),
  );
  return [
    ...publishingConcerns({ ...settings, ...publishingOf(name, settings) }),
    ...patchConcerns(settings),
    // The checks refuse this for a new cluster. Here it only warns, so that what `convert` prints passes `check`.
    ...(lacksApiHostname(settings) ? [warning("overrides.services", NO_API_HOSTNAME)] : []),
    ...ingressDomains.map((path) =>
      refusedIfNew(
        `overrides.${path}`,
        "needs a `baseDomain`: the Route to a cluster without one serves only its usual names. Remove it, or set baseDomain.",
      ),
    ),
  ];
}

/** The operator's template shares these two values with the NodePool, so a patch of one would change the pool's own spec. */
function patchConcerns({ vmPatch }: Pick<KubeVirtPoolSettings, "vmPatch">): Concern[] {
  return operationsOf(vmPatch)
    .filter(({ path }) => /^\/spec\/dataVolumeTemplates\/.*\/(storageClassName|volumeMode)$/.test(path))
    .map(({ path }) =>
      warning(
        "vmPatch",
        `patches ${path}, which the operator may write back into the pool. Use the pool's rootVolume.`,
      ),
    );
}

export function kubevirtPoolConcerns({ rootVolume, vmPatch }: KubeVirtPoolSettings): Concern[] {
  const { size, cacheStrategy, containerDiskImage } = rootVolume;
  const isTooSmall = quantityValue(size) < quantityValue(BOOT_IMAGE_SIZE);
  return [
    ...patchConcerns({ vmPatch }),
    ...(isTooSmall
      ? [refusedIfNew("rootVolume.size", `${size} does not hold the boot image. Give at least ${BOOT_IMAGE_SIZE}.`)]
      : []),
    ...(cacheStrategy === "PVC" && containerDiskImage
      ? [warning("rootVolume.cacheStrategy", "has no effect with containerDiskImage. Remove one of the two.")]
      : []),
  ];
}
