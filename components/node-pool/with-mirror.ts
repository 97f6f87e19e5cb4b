import { stringify } from "yaml";
import { parseRelease } from "../input/release";
import { toBase64 } from "../kubernetes/objects";
import { type Mirror, mirroredRelease } from "../mirror/mirror";
import { registriesConf, sourcesOf } from "../mirror/registries-conf";
import { type ImageSource, mergeSources, mirrorsOf, splitImage } from "../mirror/sources";
import type { PoolSettings } from "./settings";

/** The repository that a release's version stands for. */
const [RELEASES] = splitImage(parseRelease("4.0.0").image);

/**
 * Neither a HostedCluster nor a NodePool takes an ImageTagMirrorSet, so nodes get a file, as in upstream's
 * disconnected-workarounds.md. Its tables replace the cluster's for the same sources, so they repeat the digest mirrors.
 */
function tagMirrorsConfig({ byTag, byDigest }: Mirror, own: readonly ImageSource[]): string | undefined {
  const sets = { byTag, byDigest: mergeSources(own, byDigest) };
  // oc-mirror always lists the releases' tags, which no node asks for.
  const sources = sourcesOf(sets).filter((source) => source !== RELEASES && mirrorsOf(byTag, source).length > 0);
  if (sources.length === 0) return undefined;
  const file = {
    path: "/etc/containers/registries.conf.d/99-tag-mirrors.conf",
    mode: 0o644,
    overwrite: true,
    contents: { source: `data:text/plain;charset=utf-8;base64,${toBase64(registriesConf(sets, sources))}` },
  };
  const manifest = {
    apiVersion: "machineconfiguration.openshift.io/v1",
    kind: "MachineConfig",
    metadata: { name: "99-tag-mirrors", labels: { "machineconfiguration.openshift.io/role": "worker" } },
    spec: { config: { ignition: { version: "3.2.0" }, storage: { files: [file] } } },
  };
  return stringify(manifest, { lineWidth: 0 });
}

/** Feeds the mirror into a pool's own keys. `ofCluster` is the `imageContentSources` of its cluster. */
export function poolWithMirror(
  settings: PoolSettings,
  mirror: Mirror | undefined,
  ofCluster: readonly ImageSource[] = [],
): PoolSettings {
  if (!mirror) return settings;
  const manifest = tagMirrorsConfig(mirror, ofCluster);
  return {
    ...settings,
    release: settings.release && mirroredRelease(mirror, settings.release),
    config: { ...(manifest && { "tag-mirrors": { manifest } }), ...settings.config },
  };
}
