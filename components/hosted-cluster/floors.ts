import { type Concern, refusedIfNew } from "../input/concerns";
import { minorsBetween, parseRelease } from "../input/release";
import type { ClusterSettings } from "./settings";

interface ReleaseFloor {
  readonly key: string;
  /** The first minor release whose control plane operator reads the field. */
  readonly release: string;
  /** What an older release does with the field, if it does not ignore it. */
  readonly fault?: string;
  isUsed(settings: ClusterSettings): unknown;
}

const RELEASE_FLOORS: readonly ReleaseFloor[] = [
  { key: "networking.mtu", release: "4.22", isUsed: ({ networking }) => networking.mtu },
  { key: "networking.allocateNodeCIDRs", release: "4.22", isUsed: ({ networking }) => networking.allocateNodeCIDRs },
  {
    key: "networking.disableMultiNetwork",
    release: "4.20",
    isUsed: ({ networking }) => networking.disableMultiNetwork,
  },
  { key: "capabilities.enabled", release: "4.20", isUsed: ({ capabilities }) => capabilities?.enabled?.length },
  {
    key: "capabilities.disabled",
    release: "4.20",
    isUsed: ({ capabilities }) => capabilities?.disabled?.some((name) => name !== "ImageRegistry"),
  },
  {
    key: "capabilities.disabled",
    release: "4.18",
    isUsed: ({ capabilities }) => capabilities?.disabled?.includes("ImageRegistry"),
  },
  { key: "kubeAPIServerDNSName", release: "4.19", isUsed: ({ kubeAPIServerDNSName }) => kubeAPIServerDNSName },
  { key: "autoscaling.scaling", release: "4.18", isUsed: ({ autoscaling }) => autoscaling?.scaling === "ScaleUpOnly" },
  { key: "autoscaling.scaleDown", release: "4.18", isUsed: ({ autoscaling }) => autoscaling?.scaleDown },
  { key: "externalOIDC", release: "4.15", isUsed: ({ externalOIDC }) => externalOIDC },
  // An older control plane looks for a Secret of every client, and a public one has none.
  { key: "externalOIDC.cli", release: "4.19", isUsed: ({ externalOIDC }) => externalOIDC?.cli, fault: "fails on" },
];

/** The control plane operator comes from the cluster's release, and an older one silently ignores a newer field. */
export function releaseFloorConcerns(settings: ClusterSettings): Concern[] {
  const { version } = parseRelease(settings.release);
  return RELEASE_FLOORS.filter(
    ({ release, isUsed }) => version && minorsBetween(release, version) < 0 && isUsed(settings),
  ).map(({ key, release, fault = "ignores" }) =>
    refusedIfNew(
      key,
      `needs release ${release} or later, and ${version} ${fault} it. Raise the release, or remove it.`,
    ),
  );
}
