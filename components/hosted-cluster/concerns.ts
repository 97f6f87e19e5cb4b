import { clusterField, type HostedClusterSpec } from "../hypershift/hosted-cluster-api";
import { type Concern, warning } from "../input/concerns";
import { readable } from "../input/fields";
import { holdsOutput } from "../input/outputs";
import type { Path } from "../input/paths";
import { certificateConcerns } from "./certificate-concerns";
import { endpointConcerns } from "./endpoint-concerns";
import { releaseFloorConcerns } from "./floors";
import { identityConcerns } from "./identity-concerns";
import { mirrorConcerns } from "./mirror-concerns";
import { networkConcerns } from "./network-concerns";
import { productionConcerns } from "./production-concerns";
import { proxyConcerns } from "./proxy-concerns";
import type { ClusterSettings, PlatformDefaults } from "./settings";

export { apiCertificateConcerns } from "./certificate-concerns";

/** The concerns about a cluster's settings on any platform. Their keys are relative to the cluster. */
export function clusterConcerns(
  settings: ClusterSettings & { name?: string },
  defaults: PlatformDefaults = {},
): Concern[] {
  const { proxy, overrides } = settings;
  const areKnown = (...paths: Path<HostedClusterSpec>[]): boolean =>
    !paths.some((path) => holdsOutput(clusterField(overrides, path)));
  return [
    ...(areKnown("networking", "operatorConfiguration") ? networkConcerns(settings, defaults) : []),
    ...endpointConcerns(settings),
    ...certificateConcerns(settings),
    ...(areKnown("configuration.oauth") ? identityConcerns(settings) : []),
    ...(areKnown("imageContentSources") ? mirrorConcerns(settings) : []),
    ...proxyConcerns(proxy, clusterField(overrides, "configuration.proxy"), "overrides.configuration.proxy"),
    ...productionConcerns(settings),
    ...fipsConcerns(settings),
    ...releaseFloorConcerns(settings),
  ];
}

/** Only a warning: the operator takes any SSH key, and the cluster works until somebody has to log in to a node. */
function fipsConcerns({ fips, sshKey, suppliedObjects, overrides }: ClusterSettings): Concern[] {
  const isUsed = overrides?.sshKey === undefined && !suppliedObjects?.includes("sshKey");
  const keys = isUsed && readable(sshKey);
  const isFips = overrides?.fips === undefined ? fips : overrides.fips === true;
  if (!isFips || !keys || /^(ssh-rsa|ecdsa-sha2-nistp\d+)\s/m.test(keys)) return [];
  const message =
    "has no RSA or ECDSA key, and nodes in FIPS mode accept no other, so nobody could log in to them. Add one " +
    "(`ssh-keygen -t ecdsa`) before the first run: a later change of the keys rolls every pool.";
  return [warning("sshKey", message)];
}
