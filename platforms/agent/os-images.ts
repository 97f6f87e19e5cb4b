import type { z } from "zod";
import { type Field, text, textField, url } from "../../components/input/fields";
import { Invalid, show } from "../../components/input/invalid";
import { isPlainObject, valueAt } from "../../components/input/json";
import { minorOf, minorsBetween } from "../../components/input/release";
import { fileFor, listOf, optional, section } from "../../components/input/schema";
import type { Architecture } from "../../components/node-pool/settings";
import { architecture, isArchitecture, SPELLINGS } from "./kinds";

const MIRROR = "https://mirror.openshift.com/pub/openshift-v4";

function withoutV(version: string): string {
  return version.trim().replace(/^v/i, "");
}

export const minorRelease: Field<string> = textField((input) => {
  if (!/^\d+\.\d+(\.\d+)?$/.test(withoutV(input))) throw new Invalid(`${show(input)} is not a release such as "4.20".`);
  return minorOf(withoutV(input));
});

const bootImageVersion = textField((input) => {
  if (/^\d+\.\d+\.\d+(-[er]c\.\d+)?$/.test(withoutV(input))) return withoutV(input);
  throw new Invalid(`${show(input)} is not a whole version. Name a folder of the mirror, such as 4.20.0.`);
});

function parseStream(json: string): unknown {
  try {
    const stream: unknown = JSON.parse(json.trim());
    if (isPlainObject(valueAt(stream, "architectures"))) return stream;
  } catch {
    // The error below also covers text that is not JSON.
  }
  throw new Invalid("is not a CoreOS stream. Give the JSON that `openshift-install coreos print-stream-json` prints.");
}

const SOURCES = ["stream", "streamUrl", "mirrorVersion", "url"] as const;

export const osImageSchema = section(
  {
    openshiftVersion: optional(minorRelease, 'The release that it is for, such as "4.20". `mirrorVersion` implies it.'),
    architectures: optional(
      listOf(architecture),
      "Architectures to list besides those of this stack's pools. With `url`: the ISO's one architecture.",
    ),
    stream: optional(
      textField((json) => JSON.stringify(parseStream(json))),
      "A CoreOS stream, as `openshift-install coreos print-stream-json` prints it.",
    ),
    streamFile: fileFor("stream"),
    streamUrl: optional(url, "Where to download such a stream."),
    mirrorVersion: optional(
      bootImageVersion,
      "A boot-image version on mirror.openshift.com, such as 4.20.0. Only some patch releases have one.",
    ),
    url: optional(url, "A live ISO."),
    version: optional(text, "With `url`: the ISO's RHCOS build."),
  },
  (image, validator) => {
    if (!validator.valid(...SOURCES, "openshiftVersion", "architectures", "version")) return;
    if (SOURCES.filter((key) => image[key]).length !== 1)
      return validator.refuse("", "needs exactly one of streamFile, streamUrl, mirrorVersion and url.");
    if (!image.openshiftVersion && !image.mirrorVersion) validator.refuse("openshiftVersion", "is required. Add it.");
    if (image.url && image.architectures?.length !== 1)
      validator.refuse("architectures", "must name the one architecture of the ISO at `url`, such as [ppc64le].");
    if (!image.url !== !image.version) validator.refuse("version", "goes together with `url`. Give both, or neither.");
  },
);

export type OsImageSource = z.output<typeof osImageSchema>;

/** The OS image that an InfraEnv needs. `release` is a minor version, unknown if the release is given by digest. */
export interface ImageNeed {
  readonly release?: string;
  readonly arch: Architecture;
}

/** An entry of an AgentServiceConfig's `osImages`. */
export interface OsImage {
  readonly openshiftVersion: string;
  readonly cpuArchitecture?: string;
  readonly version: string;
  readonly url: string;
}

export interface PlannedImage extends Required<ImageNeed> {
  readonly source: OsImageSource;
  readonly index: number;
}

export function describeNeed({ release, arch }: ImageNeed): string {
  return release ? `${release} on ${arch}` : arch;
}

export function provides({ openshiftVersion, cpuArchitecture = "x86_64" }: OsImage, need: ImageNeed): boolean {
  return isArchitecture(cpuArchitecture, need.arch) && (!need.release || minorOf(openshiftVersion) === need.release);
}

/** Picks one image per release and architecture. A source with a `url` wins, and otherwise the first source does. */
export function planImages(sources: readonly OsImageSource[], needs: readonly ImageNeed[]): PlannedImage[] {
  const candidates = sources.flatMap((source, index) => {
    const release = source.openshiftVersion ?? minorOf(source.mirrorVersion ?? "");
    const used = source.url ? [] : needs.filter((need) => (need.release ?? release) === release);
    const architectures = [...(source.architectures ?? []), ...used.map(({ arch }) => arch)];
    return architectures.map((arch) => ({ release, arch, source, index }));
  });
  const ranked = [...candidates.filter(({ source }) => source.url), ...candidates];
  const chosen = new Map(ranked.toReversed().map((image) => [describeNeed(image), image]));
  return [...chosen.keys()].sort().flatMap((key) => chosen.get(key) ?? []);
}

/** Names the needed images that `sources` lacks. An empty list is fine: the service then uses its built-in images. */
export function missingImages(sources: readonly OsImageSource[], needs: readonly ImageNeed[]): string | undefined {
  const planned = planImages(sources, needs);
  const missing = needs.filter(
    (need) => !planned.some(({ release, arch }) => arch === need.arch && release === (need.release ?? release)),
  );
  if (sources.length === 0 || missing.length === 0) return undefined;
  return `has no image for ${[...new Set(missing.map(describeNeed))].join(", ")}, which a pool boots. Add an entry.`;
}

export function mirrorUrl(version: string, arch: Architecture): string {
  const { host } = SPELLINGS[arch];
  const folder = version.includes("-") ? "pre-release" : minorOf(version);
  const kind = minorsBetween("4.19", minorOf(version)) >= 0 ? "live-iso" : "live";
  return `${MIRROR}/${host}/dependencies/rhcos/${folder}/${version}/rhcos-${version}-${host}-${kind}.${host}.iso`;
}

/** `streamText` is the source's own `stream`, or the text downloaded from its `streamUrl`. */
export function osImageOf({ release, arch, source }: PlannedImage, streamText = source.stream): OsImage {
  const entry = { openshiftVersion: release, cpuArchitecture: SPELLINGS[arch].service };
  const { mirrorVersion, url: isoUrl, version = "" } = source;
  if (isoUrl) return { ...entry, version, url: isoUrl };
  if (mirrorVersion) return { ...entry, version: mirrorVersion, url: mirrorUrl(mirrorVersion, arch) };
  const metal = valueAt(parseStream(streamText ?? ""), `architectures.${SPELLINGS[arch].host}.artifacts.metal`);
  const [build, location] = [valueAt(metal, "release"), valueAt(metal, "formats.iso.disk.location")];
  if (typeof build === "string" && typeof location === "string") return { ...entry, version: build, url: location };
  throw new Invalid(`its stream has no ISO for ${SPELLINGS[arch].host}. Add an entry with \`url\` for it.`);
}
