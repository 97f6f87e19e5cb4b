import { host } from "../input/addresses";
import { anyMap, type Field, integer, scalarText, textField } from "../input/fields";
import { Invalid, show } from "../input/invalid";
import { deepMerge, isPlainObject, type JsonObject, mapValues } from "../input/json";
import { holdsOutput, NOT_AN_OUTPUT } from "../input/outputs";
import { field, listOf, optional } from "../input/schema";

// The keys of a pool that configure its nodes' operating system and kubelet.

const kernelArgument = textField((input) => {
  const argument = input.trim();
  // A space is part of an argument only between double quotes.
  if (!/^(?:[^\s"]|"[^"\n]*")+$/.test(argument))
    throw new Invalid(`${show(input)} is not one kernel argument. Give each its own entry, as [nosmt, audit=1].`);
  return argument;
});

/** The machine config operator refuses a KubeletConfig with one of these, and the pool then gets no configuration. */
const RESERVED = ["cgroupDriver", "clusterDNS", "clusterDomain", "featureGates", "staticPodPath"];

const OF_A_MANIFEST = ["apiVersion", "kind", "metadata", "spec", "kubeletConfig"];

const COUNTS = ["maxPods", "podsPerCore"];

/** The kubelet reads the values of these maps as text only, and YAML reads `cpu: 1` as a number. */
const TEXT_MAPS = [
  "systemReserved",
  "kubeReserved",
  "evictionHard",
  "evictionSoft",
  "evictionSoftGracePeriod",
  "evictionMinimumReclaim",
];

function parsed<T>(schema: Field<T>, value: unknown, name: string): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new Invalid(`has a wrong ${name}: ${error.issues[0]?.message}`);
  return data;
}

function kubeletValue(value: unknown, name: string): unknown {
  if (RESERVED.includes(name)) throw new Invalid(`has ${name}, which OpenShift lets nobody set. Remove it.`);
  if (OF_A_MANIFEST.includes(name))
    throw new Invalid(`has ${name}. Give only the kubelet's own settings, as { maxPods: 500 }.`);
  // The operator ignores a field that it does not know, so a wrong letter case would do nothing, silently.
  const meant = [...COUNTS, ...TEXT_MAPS].find((known) => known.toLowerCase() === name.toLowerCase());
  if (meant && meant !== name) throw new Invalid(`has ${name}. Write ${meant}.`);
  if (COUNTS.includes(name)) return parsed(integer(0, 2 ** 31 - 1), value, name);
  if (!TEXT_MAPS.includes(name)) return value;
  return mapValues(parsed(anyMap, value, name), (amount, key) =>
    typeof amount === "number" ? String(amount) : parsed(scalarText, amount, `${name}.${key}`),
  );
}

const kubelet: Field<JsonObject> = field({ type: "object" }, (input) => {
  if (isPlainObject(input) && holdsOutput(input)) throw new Invalid(NOT_AN_OUTPUT);
  const { data, error } = anyMap.safeParse(input);
  if (error) throw new Invalid(error.issues[0]?.message);
  // As with `overrides`, `null` takes an entry away.
  return mapValues(deepMerge({}, data), kubeletValue);
});

export const nodeShape = {
  ntpServers: optional(listOf(host), "The time servers of the nodes, in place of the default ones."),
  kernelArguments: optional(listOf(kernelArgument), "Arguments to add to the nodes' kernel, such as `nosmt`."),
  kubelet: optional(kubelet, "Fields of the nodes' KubeletConfiguration, such as `maxPods`."),
};
