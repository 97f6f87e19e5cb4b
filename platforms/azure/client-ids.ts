import { isPlainObject, type JsonObject, mapValues } from "../../components/input/json";
import { WORKLOADS } from "./workloads";

/** The CLI takes the keys of its input files in any letter case. An empty text is no value. */
export function entry(map: unknown, key: string): unknown {
  const found = Object.entries(isPlainObject(map) ? map : {}).find(
    ([name]) => name.toLowerCase() === key.toLowerCase(),
  );
  return found?.[1] || undefined;
}

export function clientIdsOf(identities: unknown, kms: unknown): JsonObject {
  return { ...mapValues(WORKLOADS, (_, field) => entry(entry(identities, field), "clientID")), kms };
}
