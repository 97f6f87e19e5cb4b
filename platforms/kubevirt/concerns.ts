import { networksOf, networkTypeOf } from "../../components/hosted-cluster/network-concerns";
import { publishingConcerns } from "../../components/hosted-cluster/publishing";
import type { ClusterSettings } from "../../components/hosted-cluster/settings";
import { clusterField } from "../../components/hypershift/hosted-cluster-api";
import { cidrsOverlap } from "../../components/input/addresses";
import { type Concern, refusedIfNew, warning } from "../../components/input/concerns";
import { quantityValue } from "../../components/input/units";
import { lacksApiHostname, NO_API_HOSTNAME, publishingOf } from "./publishing";
import type { KubeVirtClusterSettings, KubeVirtPoolSettings } from "./settings";
import { operationsOf } from "./vm-patch";

const BOOT_IMAGE_SIZE = "16Gi";

/** Here OVNKubernetes' join subnet is moved off that of the cluster that runs the VMs. The operator of 4.19 takes the first. */
const JOIN_SUBNETS = [
  { subnet: "100.65.0.0/16", concern: warning },
  { subnet: "100.66.0.0/16", concern: refusedIfNew },
  { subnet: "fd99::/64", concern: refusedIfNew },
];

function joinSubnetConcerns(settings: ClusterSettings): Concern[] {
  const isMoved = clusterField(settings.overrides, "operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig");
  if (isMoved || networkTypeOf(settings).type !== "OVNKubernetes") return [];
  const networks = (["clusterNetwork", "serviceNetwork", "machineNetwork"] as const).flatMap((list) =>
    networksOf(settings, list),
  );
  return networks.flatMap(({ key, cidr }) =>
    JOIN_SUBNETS.filter(({ subnet }) => cidrsOverlap(cidr, subnet)).map(({ subnet, concern }) =>
      concern(
        key,
        `${cidr} overlaps ${subnet}, which OVNKubernetes keeps as its join subnet on KubeVirt. Choose another network.`,
      ),
    ),
  );
}

export function kubevirtClusterConcerns(name: string, settings: ClusterSettings & KubeVirtClusterSettings): Concern[] {
  const ingressDomains = (["configuration.ingress.domain", "configuration.ingress.appsDomain"] as const).filter(
    (path) => !settings.baseDomain && clusterField(settings.overrides, path),
  );
  return [
    ...publishingConcerns({ ...settings, ...publishingOf(name, settings) }),
    ...patchConcerns(settings),
    ...joinSubnetConcerns(settings),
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

function patchConcerns({ vmPatch }: Pick<KubeVirtPoolSettings, "vmPatch">): Concern[] {
  return operationsOf(vmPatch).flatMap(({ op, path, from }) => {
    if (from)
      return warning(
        "vmPatch",
        `has the operation ${op}, which the operator's validating webhook refuses where it is on. Use add.`,
      );
    // The operator's template shares these two values with the NodePool.
    const isShared = /^\/spec\/dataVolumeTemplates\/.*\/(storageClassName|volumeMode)$/.test(path);
    return isShared
      ? warning(
          "vmPatch",
          `patches ${path}, which the operator may write back into the pool. Use the pool's rootVolume.`,
        )
      : [];
  });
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
