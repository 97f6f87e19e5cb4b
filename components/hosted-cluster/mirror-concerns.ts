import { type Concern, refusedIfNew } from "../input/concerns";
import { show } from "../input/invalid";
import { valueAt } from "../input/json";
import { listAt } from "../input/lists";
import type { ClusterSettings } from "./settings";

// The HostedCluster accepts any text as a mirror. These rules come from the ImageDigestMirrorSet that the operator
// builds from it.

const LABEL = "[a-zA-Z0-9]([-a-zA-Z0-9]*[a-zA-Z0-9])?";
const REPOSITORY = new RegExp(`^${LABEL}(\\.${LABEL})*(:\\d+)?(/[a-z0-9]+((\\.|__?|-+)[a-z0-9]+)*)*$`);
const ANY_SUBDOMAIN = new RegExp(`^\\*(\\.${LABEL})+$`);

function notARepository(value: unknown): string {
  return (
    `${show(value)} is not a repository. Write one such as registry.example:8443/team/name: its path in lower case, ` +
    "and with no scheme, tag, digest or last slash."
  );
}

export function mirrorConcerns(settings: Pick<ClusterSettings, "imageContentSources" | "overrides">): Concern[] {
  const key = `${settings.overrides?.imageContentSources === undefined ? "" : "overrides."}imageContentSources`;
  return listAt(settings, key).flatMap((entry, index) => {
    const source = String(valueAt(entry, "source") ?? "");
    const mirrors = listAt(entry, "mirrors").map(String);
    const concerns = mirrors.flatMap((mirror, position) => {
      const at = `${key}.${index}.mirrors.${position}`;
      if (!REPOSITORY.test(mirror)) return refusedIfNew(at, notARepository(mirror));
      return mirrors.indexOf(mirror) < position ? refusedIfNew(at, `${mirror} is listed twice. Remove one.`) : [];
    });
    if (REPOSITORY.test(source) || ANY_SUBDOMAIN.test(source)) return concerns;
    return [refusedIfNew(`${key}.${index}.source`, notARepository(source)), ...concerns];
  });
}
