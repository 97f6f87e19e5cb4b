import { isDeepStrictEqual } from "node:util";
import { isPlainObject, type JsonObject } from "../../components/input/json";

const ANY = Symbol("any value");

/** Values that the API server or the operator writes into a spec. They need no override: left out, they stay. */
const WRITTEN_BACK: Readonly<Record<string, unknown>> = {
  clusterID: ANY,
  issuerURL: "https://kubernetes.default.svc",
  "platform.azure.cloud": "AzurePublicCloud",
  autoscaling: { scaling: "ScaleUpAndScaleDown" },
  "management.replace": { strategy: "RollingUpdate", rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
};

function isBlank(value: unknown): boolean {
  return value === "" || value === null || (typeof value === "object" && Object.values(value).every(isBlank));
}

/** The `overrides` with which applying the spec `ours` changes nothing in the spec `live`. */
export function overridesFor(ours: JsonObject, live: JsonObject, at = ""): JsonObject {
  const keys = [...new Set([...Object.keys(ours), ...Object.keys(live)])];
  const entries = keys.flatMap((key): [string, unknown][] => {
    const [wanted, present, written] = [ours[key], live[key], WRITTEN_BACK[at + key]];
    if (isDeepStrictEqual(wanted, present)) return [];
    if (present === undefined) return [[key, null]];
    if (isPlainObject(wanted) && isPlainObject(present)) {
      const inner = overridesFor(wanted, present, `${at}${key}.`);
      return Object.keys(inner).length > 0 ? [[key, inner]] : [];
    }
    const staysByItself = written === ANY || isDeepStrictEqual(written, present) || isBlank(present);
    return wanted === undefined && staysByItself ? [] : [[key, present]];
  });
  return Object.fromEntries(entries);
}
