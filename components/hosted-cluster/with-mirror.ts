import type { Output } from "@pulumi/pulumi";
import { type Concern, warning } from "../input/concerns";
import { isOutput } from "../input/outputs";
import { parseRelease } from "../input/release";
import { guestCatalogs } from "../mirror/guest-catalogs";
import { loginConcerns } from "../mirror/logins";
import { type Mirror, mirroredRelease, placeOf, registriesOf } from "../mirror/mirror";
import { mergeSources, registryOf } from "../mirror/sources";
import { withCa } from "../mirror/trust";
import type { ClusterValues } from "./inputs";
import type { ClusterSettings } from "./settings";

/**
 * Feeds the mirror into a cluster's own keys, whose change rules then apply as usual. It sets no key that is fixed at
 * creation, so a running cluster can get a mirror.
 */
export function withMirror(values: ClusterValues, mirror: Mirror | undefined): ClusterValues {
  if (!mirror) return values;
  const own = values.additionalTrustBundle;
  const { annotations, olmDisableDefaultSources } = guestCatalogs(mirror, values);
  return {
    ...values,
    release: mirroredRelease(mirror, values.release),
    imageContentSources: mergeSources(values.imageContentSources ?? [], mirror.byDigest),
    additionalTrustBundle: isOutput(own)
      ? (own as Output<string>).apply((bundle) => withCa(bundle, mirror.caCert) ?? bundle)
      : withCa(own as string | undefined, mirror.caCert),
    annotations: { ...annotations, ...values.annotations },
    olmDisableDefaultSources,
  };
}

/** Warns of a release that the mirror does not have. Pools use this too. */
export function releaseConcerns(mirror: Mirror | undefined, release: string | undefined): Concern[] {
  if (!mirror || !release) return [];
  const { image } = parseRelease(release);
  if (placeOf(mirror, image) || registriesOf(mirror).includes(registryOf(image))) return [];
  const fix =
    "Add the entries of the oc-mirror run that copied the release, or give the image's address on the mirror.";
  return [warning("release", `no entry of mirror.imageDigestMirrorSet covers ${image}. ${fix}`)];
}

/** What keeps the mirror from reaching a cluster. The keys are relative to the cluster. */
export function disconnectedConcerns(settings: ClusterSettings, mirror: Mirror | undefined): Concern[] {
  if (!mirror) return [];
  const { overrides = {}, suppliedObjects, pullSecret, release, olmDisableDefaultSources } = settings;
  const fed = ["imageContentSources", ...(mirror.caCert ? ["additionalTrustBundle"] : [])];
  const concerns = [
    ...(suppliedObjects?.includes("pullSecret") ? [] : loginConcerns(mirror, pullSecret)),
    ...releaseConcerns(mirror, release),
    ...fed
      .filter((name) => overrides[name] !== undefined)
      .map((name) =>
        warning(
          `overrides.${name}`,
          `replaces what \`mirror\` gives. Use the key \`${name}\`, which is merged with it.`,
        ),
      ),
  ];
  if (mirror.catalogs.length > 0 || olmDisableDefaultSources !== undefined) return concerns;
  const message =
    "is not set and the mirror has no catalog, so the default catalogs come from registry.redhat.io. Set " +
    "mirror.catalogSourceFile, or set this to true, or to false if the cluster reaches that registry.";
  return [...concerns, warning("olmDisableDefaultSources", message)];
}
