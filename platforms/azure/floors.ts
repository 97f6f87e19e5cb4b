import { type Concern, refusedIfNew } from "../../components/input/concerns";
import { isOlder, minorsBetween, parseRelease } from "../../components/input/release";

/** The oldest software that has a feature. The control-plane operator is part of a cluster's release, so both count. */
export interface Floor {
  readonly feature: string;
  /** The key that turns it on: below a cluster, or from the top of the stack file if it starts with `azure.`. */
  readonly key: string;
  /** The first minor release of OpenShift. */
  readonly release: string;
  /** The first tag of the HyperShift operator. */
  readonly operator: string;
}

export const FLOORS = {
  // The operator has had the identities for longer, but finds a pool's image in its release only from this tag on.
  cluster: { feature: "Azure with workload identities", key: "release", release: "4.21", operator: "v0.1.70" },
  topology: { feature: "a private topology", key: "topology", release: "4.22", operator: "v0.1.75" },
  oauth: { feature: "OAuth behind a load balancer", key: "oauthPublishing", release: "4.22", operator: "v0.1.76" },
  kms: { feature: "a key in a Key Vault", key: "kms", release: "4.23", operator: "v0.1.77" },
  // It reached upstream's main branch after v0.1.81.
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
  // The flag is older, but took only `aws`.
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

/** Upstream's tag of the operator's image. A digest, or the number of a product that ships it, tells nothing. */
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
