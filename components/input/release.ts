import compare from "semver/functions/compare";
import valid from "semver/functions/valid";
import { type Field, imageReference } from "./fields";
import { Invalid, show } from "./invalid";
import { field } from "./schema";

const RELEASE_REPOSITORY = "quay.io/openshift-release-dev/ocp-release";

/** An OpenShift release. An image that is named by its digest has no known version. */
export interface Release {
  readonly image: string;
  readonly version?: string;
  /** The suffix of the tag: `multi`, `x86_64` and so on. */
  readonly architecture?: string;
}

export function parseRelease(release: string): Release {
  // `valid` is slow to refuse, since it throws and catches an error. An image has a colon, which no version has.
  if (!release.includes(":") && valid(release))
    return { image: `${RELEASE_REPOSITORY}:${release}-multi`, version: release, architecture: "multi" };
  const [, version = "", architecture] =
    /:(\d+\.\d+\.\d+[^@/]*?)(?:-(multi|x86_64|aarch64|ppc64le|s390x))?(?:@|$)/.exec(release) ?? [];
  return { image: release, version: valid(version) ?? undefined, architecture };
}

export const release: Field<string> = field({ type: "string" }, (input) => {
  if (typeof input === "number") {
    throw new Invalid(`YAML reads this as the number ${input}. Write the whole version, such as 4.20.4.`);
  }
  const written = typeof input === "string" ? input.trim() : "";
  const version = valid(written.toLowerCase());
  if (version && /-(multi|x86_64|aarch64|ppc64le|s390x)$/.test(version)) {
    throw new Invalid(`${show(input)} is an image tag. Write the version alone, or the whole image reference.`);
  }
  if (version) return version;
  if (/[:@]/.test(written) && imageReference.safeParse(written).success) return written;
  throw new Invalid(`${show(input)} is neither a whole version, such as 4.20.4, nor an image with a tag or digest.`);
});

/** Whether two images are one release, perhaps in two repositories, as a release and its copy on a mirror are. */
export function isSameRelease(image: string | undefined, other: string | undefined): boolean {
  if (!image || !other || image === other) return image === other;
  const reference = (name: string): string => name.replace(/.*\/[^:@]*/, "");
  return reference(image) === reference(other) && parseRelease(image).version !== undefined;
}

/** `4.20` for `4.20.4`. */
export function minorOf(version: string): string {
  return version.split(".").slice(0, 2).join(".");
}

/** How many minor releases `to` is ahead of `from`. Upstream counts 5.0 as 4.23. */
export function minorsBetween(from: string, to: string): number {
  const position = (version: string): number => {
    const [major = 0, minor = 0] = version.split(".").map(Number);
    return minor + (major - 4) * 23;
  };
  return position(to) - position(from);
}

export function isOlder(version: string, other: string): boolean {
  const minors = minorsBetween(version, other);
  if (minors !== 0 || minorOf(version) !== minorOf(other)) return minors > 0;
  return valid(version) !== null && valid(other) !== null && compare(version, other) < 0;
}
