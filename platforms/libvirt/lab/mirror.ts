import type { JsonObject } from "../../../components/input/json";
import { CONFIG_MAP, type Manifest } from "../../../components/kubernetes/objects";
import { catalogsFor } from "../../../components/mirror/catalogs";
import { DIGEST_MIRROR_SET, TAG_MIRROR_SET, trustEntry } from "../../../components/mirror/management-checks";
import { type Mirror, registriesOf } from "../../../components/mirror/mirror";

export const MIRROR_NAME = "lab-mirror";

/** The mirror's part of install-config.yaml. Without `Always`, only nodes would trust the CA, and no pod. */
export function mirrorInstallConfig({ byDigest, caCert }: Mirror): JsonObject {
  return {
    imageDigestSources: byDigest,
    ...(caCert && { additionalTrustBundle: caCert, additionalTrustBundlePolicy: "Always" }),
  };
}

export interface MirrorObjects {
  /** The mirror sets, and the ConfigMap with the registries' CA. */
  readonly settings: Manifest[];
  readonly catalogs: Manifest[];
}

/** What an installed lab needs. The installer takes no tags or catalogs, and never sees a later change. */
export function mirrorObjects(mirror: Mirror, release: string): MirrorObjects {
  const { byDigest, byTag, caCert, catalogs } = mirror;
  const metadata = { name: MIRROR_NAME };
  const data = Object.fromEntries(registriesOf(mirror).map((registry) => [trustEntry(registry), caCert]));
  return {
    settings: [
      { ...DIGEST_MIRROR_SET, metadata, spec: { imageDigestMirrors: byDigest } },
      ...(byTag.length > 0 ? [{ ...TAG_MIRROR_SET, metadata, spec: { imageTagMirrors: byTag } }] : []),
      ...(caCert ? [{ ...CONFIG_MAP, metadata: { ...metadata, namespace: "openshift-config" }, data }] : []),
    ],
    catalogs: catalogsFor(catalogs, release).map(({ manifest }) => manifest),
  };
}
