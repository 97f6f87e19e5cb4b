import { isDeepStrictEqual } from "node:util";
import { isPlainObject, type JsonObject } from "../../components/input/json";
import { ANY_VALUE } from "../../components/platform/cli";

/** Values that the API server or the operator writes into a spec. They need no override: left out, they stay. */
const WRITTEN_BACK: Readonly<Record<string, unknown>> = {
  clusterID: ANY_VALUE,
  issuerURL: "https://kubernetes.default.svc",
  autoscaling: { scaling: "ScaleUpAndScaleDown" },
  "autoscaling.scaling": "ScaleUpAndScaleDown",
  "management.replace": { strategy: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
};

function isBlank(value: unknown): boolean {
  return value === "" || value === null || (typeof value === "object" && Object.values(value).every(isBlank));
}

/** The server merges this list by its items' names, so the empty values that the operator writes into it stay. */
const OIDC_PROVIDERS = "configuration.authentication.oidcProviders";

function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBlanks);
  if (!isPlainObject(value)) return value;
  const entries = Object.entries(value).filter(([, child]) => !isBlank(child));
  return Object.fromEntries(entries.map(([key, child]) => [key, withoutBlanks(child)]));
}

/** The `overrides` with which applying the spec `ours` changes nothing in the spec `live`. */
export function overridesFor(ours: JsonObject, live: JsonObject, ofPlatform: JsonObject = {}, at = ""): JsonObject {
  const keys = [...new Set([...Object.keys(ours), ...Object.keys(live)])];
  const entries = keys.flatMap((key): [string, unknown][] => {
    const [wanted, present, written] = [ours[key], live[key], ofPlatform[at + key] ?? WRITTEN_BACK[at + key]];
    // `render` shows an empty text for a field that the operator chooses, as the CLI does.
    if (isDeepStrictEqual(wanted, present) || (wanted === "" && written === ANY_VALUE)) return [];
    if (at + key === OIDC_PROVIDERS && isDeepStrictEqual(withoutBlanks(wanted), withoutBlanks(present))) return [];
    if (present === undefined) return [[key, null]];
    if (isPlainObject(wanted) && isPlainObject(present)) {
      const inner = overridesFor(wanted, present, ofPlatform, `${at}${key}.`);
      return Object.keys(inner).length > 0 ? [[key, inner]] : [];
    }
    const staysByItself = written === ANY_VALUE || isDeepStrictEqual(written, present) || isBlank(present);
    return wanted === undefined && staysByItself ? [] : [[key, present]];
  });
  return Object.fromEntries(entries);
}
