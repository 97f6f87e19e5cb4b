import { type Concern, refusedIfNew } from "../input/concerns";
import { valueAt } from "../input/json";
import { listAt, repeatsIn } from "../input/lists";
import { ANY_SUBDOMAIN, notARepository, REPOSITORY } from "../mirror/sources";
import type { ClusterSettings } from "./settings";

// The HostedCluster accepts any text as a mirror. These rules come from the ImageDigestMirrorSet that the operator
// builds from it.

export function mirrorConcerns(settings: Pick<ClusterSettings, "imageContentSources" | "overrides">): Concern[] {
  const key = `${settings.overrides?.imageContentSources === undefined ? "" : "overrides."}imageContentSources`;
  return listAt(settings, key).flatMap((entry, index) => {
    const source = String(valueAt(entry, "source") ?? "");
    const mirrors = listAt(entry, "mirrors").map(String);
    const repeats = repeatsIn(mirrors);
    const concerns = mirrors.flatMap((mirror, position) => {
      const at = `${key}.${index}.mirrors.${position}`;
      if (!REPOSITORY.test(mirror)) return refusedIfNew(at, notARepository(mirror));
      return repeats[position] ? refusedIfNew(at, `${mirror} is listed twice. Remove one.`) : [];
    });
    if (REPOSITORY.test(source) || ANY_SUBDOMAIN.test(source)) return concerns;
    return [refusedIfNew(`${key}.${index}.source`, notARepository(source)), ...concerns];
  });
}
