import { isDeepStrictEqual } from "node:util";
import { type Concern, warning } from "../../components/input/concerns";
import { valueAt } from "../../components/input/json";
import { type LiveInfraEnv, NETWORKS_ANNOTATION } from "./infra-env-manifest";

/** The assisted service keeps the last value of these spec fields when they are removed. Each maps to its key. */
const KEPT_FIELDS = {
  sshAuthorizedKey: "sshKey",
  "proxy.httpProxy": "proxy.httpProxy",
  "proxy.httpsProxy": "proxy.httpsProxy",
  "proxy.noProxy": "proxy.noProxy",
  additionalNTPSources: "additionalNTPSources",
  ignitionConfigOverride: "overrides.ignitionConfigOverride",
};

/** Warns of removed fields that the service will keep. `wanted` may hold Outputs, so only presence is tested. */
export function ignoredRemovals(live: unknown, wanted: unknown): Concern[] {
  return Object.entries(KEPT_FIELDS)
    .filter(([path]) => valueAt(live, path) && valueAt(wanted, path) === undefined)
    .map(([, key]) => {
      const way = key.startsWith("proxy.http") ? 'Keep it, and set `noProxy: "*"`' : "Set another value";
      const effect = "is removed, but the assisted service keeps the old value in the discovery image";
      return warning(key, `${effect}, and hosts that boot it go on using that. ${way} instead.`);
    });
}

/** Whether an InfraEnv has changed in a way that gives a new image, and still shows the old one. */
export function awaitsNewImage(before: LiveInfraEnv, live: LiveInfraEnv): boolean {
  const content = ({ metadata, spec = {} }: LiveInfraEnv): unknown[] => {
    const kept = Object.keys(KEPT_FIELDS).map((path) => valueAt(spec, path) ?? valueAt(before.spec, path));
    const others = Object.entries(spec).filter(([field]) => field !== "proxy" && !(field in KEPT_FIELDS));
    // The service trims the SSH key before it compares.
    const trimmed = kept.map((value) => (typeof value === "string" ? value.trim() : value));
    return [trimmed, Object.fromEntries(others), metadata.annotations?.[NETWORKS_ANNOTATION]];
  };
  const showsOldImage = live.status?.isoDownloadURL === before.status?.isoDownloadURL;
  return showsOldImage && !isDeepStrictEqual(content(before), content(live));
}
