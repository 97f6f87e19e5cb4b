import { type Concern, refusedIfNew } from "../../components/input/concerns";
import { isOlder, minorsBetween, parseRelease } from "../../components/input/release";

/**
 * The oldest OpenShift release and the oldest HyperShift operator that have a feature. Both count, because the
 * control-plane operator is part of a cluster's release.
 */
export interface Floor {
  readonly feature: string;
  /** The key that turns the feature on. It is relative to a cluster, unless it starts with `azure.`. */
  readonly key: string;
  /** The first minor release of OpenShift. */
  readonly release: string;
  /** The first tag of the HyperShift operator. */
  readonly operator: string;
}

export const FLOORS = {
  // Older operators have workload identities too, but only from this tag on do they find a pool's image in its release.
  cluster: { feature: "Azure with workload identities", key: "release", release: "4.21", operator: "v0.1.70" },
  topology: { feature: "a private topology", key: "topology", release: "4.22", operator: "v0.1.75" },
  oauth: { feature: "OAuth behind a load balancer", key: "oauthPublishing", release: "4.22", operator: "v0.1.76" },
  kms: { feature: "a key in a Key Vault", key: "kms", release: "4.23", operator: "v0.1.77" },
  // This feature reached upstream's main branch after v0.1.81.
  managedHsm: { feature: "a key in a Managed HSM", key: "kms.keyID", release: "5.1", operator: "v0.1.82" },
  emptyPool: {
    feature: "autoscaling from zero nodes",
    key: "nodePools.<pool>.autoScaling.min",
    release: "4.21",
    operator: "v0.1.79",
  },
  privateLink: {
    feature: "Private Link in the operator",
    key: "azure.privateLink",
    release: "4.22",
    operator: "v0.1.75",
  },
  // The flag `--scale-from-zero-provider` is older than this tag, but took only `aws`.
  scaleFromZero: {
    feature: "VM sizes for empty pools",
    key: "azure.scaleFromZero",
    release: "4.21",
    operator: "v0.1.79",
  },
} as const satisfies Record<string, Floor>;

export const AZURE_FLOORS: readonly Floor[] = Object.values(FLOORS);

/** What a program knows of its operator without asking the management cluster. */
export interface OperatorOrigin {
  /** As in a stack file's `management.operator`. */
  readonly source?: string;
  readonly image?: string;
}

/** The upstream version in the operator image's tag. A digest, or a downstream product's version, gives nothing. */
export function operatorTag({ image = "" }: OperatorOrigin = {}): string | undefined {
  return /:(v0\.[1-9]\d*\.\d+)(?:-[\w.-]+)?(?:@|$)/.exec(image)?.[1];
}

export function isBelowFloor(tag: string, floor: Floor): boolean {
  return isOlder(tag.slice(1), floor.operator.slice(1));
}

export function operatorFloorConcerns(floor: Floor, origin: OperatorOrigin | undefined, key = floor.key): Concern[] {
  const tag = operatorTag(origin);
  if (!tag || !isBelowFloor(tag, floor)) return [];
  return [
    refusedIfNew(
      key,
      `the operator ${tag} is too old for ${floor.feature}, which needs ${floor.operator} or later. Raise management.operator.image.`,
    ),
  ];
}

export function releaseFloorConcerns(floor: Floor, release: string): Concern[] {
  const { version } = parseRelease(release);
  if (!version || minorsBetween(floor.release, version) >= 0) return [];
  return [
    refusedIfNew(
      floor.key,
      `${floor.feature} needs the release ${floor.release} or later. With ${version} the cluster does not become ready. Raise \`release\`.`,
    ),
  ];
}
