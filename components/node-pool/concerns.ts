import { type Concern, refusedIfNew, warning } from "../input/concerns";
import { show } from "../input/invalid";
import { valueAt } from "../input/json";
import { documentsOf } from "../input/yaml-documents";
import { entriesOf } from "./manifest";
import { nodeConcerns } from "./node-concerns";
import { NODE_KEYS } from "./node-configs";
import type { PoolSettings } from "./settings";

const MACHINE_CONFIG_API = ["machineconfiguration.openshift.io/v1"];

/** The kinds that the NodePool controller decodes from each list, with their `apiVersion`s. */
const KINDS = {
  config: new Map([
    ["MachineConfig", MACHINE_CONFIG_API],
    ["KubeletConfig", MACHINE_CONFIG_API],
    ["ContainerRuntimeConfig", MACHINE_CONFIG_API],
    ["ImageContentSourcePolicy", ["operator.openshift.io/v1alpha1"]],
    ["ImageDigestMirrorSet", ["config.openshift.io/v1"]],
    ["ClusterImagePolicy", ["config.openshift.io/v1", "config.openshift.io/v1alpha1"]],
  ]),
  tuningConfig: new Map([
    ["Tuned", ["tuned.openshift.io/v1"]],
    ["PerformanceProfile", ["performance.openshift.io/v2"]],
  ]),
};

type List = keyof typeof KINDS;

interface Entry {
  readonly list: List;
  readonly key: string;
  readonly documents: unknown[];
}

/** What is wrong with a pool's settings on any platform. The keys are relative to the pool. */
export function poolConcerns(settings: PoolSettings): Concern[] {
  const entries = (["config", "tuningConfig"] as const)
    .filter((list) => settings.overrides?.[list] === undefined)
    .flatMap((list) =>
      entriesOf(settings, list).map(({ key, manifest }): Entry => ({
        list,
        key,
        documents: documentsOf(manifest),
      })),
    );
  return [...entries.flatMap(entryConcerns), ...countConcerns(entries), ...nodeConcerns(settings)];
}

/**
 * Whether a running pool would get this concern with its new manifests. A clash with a key such as `kubelet` is reported
 * at the entry of `config`, which may be the older of the two.
 */
export function arisesFrom(newKeys: readonly string[], { key }: Concern): boolean {
  return [key, ...NODE_KEYS].some((one) => newKeys.includes(one));
}

function entryConcerns({ list, key, documents }: Entry): Concern[] {
  const objects = documents.filter((document) => document !== null);
  const concerns = objects.flatMap((object) => kindProblem(list, object) ?? []).map((text) => refusedIfNew(key, text));
  if (list === "config" && objects.length < documents.length) {
    const message =
      "has a part with only comments before or after a `---` line, which the operator refuses as an object without " +
      "a kind. Remove that line.";
    concerns.push(refusedIfNew(key, message));
  }
  if (list === "tuningConfig" && objects.length > 1) {
    concerns.push(
      warning(key, "holds several objects, and the operator reads only the first. Give each its own entry."),
    );
  }
  return concerns;
}

function kindProblem(list: List, object: unknown): string | undefined {
  const kind = String(valueAt(object, "kind") ?? "");
  const versions = KINDS[list].get(kind);
  if (versions) {
    const isKnown = versions.some((version) => version === valueAt(object, "apiVersion"));
    return isKnown ? undefined : `holds a ${kind} without \`apiVersion: ${versions[0]}\`. The operator reads no other.`;
  }
  if (kind === "ConfigMap")
    return "holds a ConfigMap, and the stack makes that itself. Give only the object in its `data`.";
  const other = list === "config" ? "tuningConfig" : "config";
  if (KINDS[other].has(kind)) return `holds a ${kind}. Move it to ${other}.`;
  const given = kind ? `the kind ${show(kind)}` : "a document without a kind";
  return `holds ${given}, and the operator takes only ${[...KINDS[list].keys()].join(", ")} here.`;
}

function countConcerns(entries: Entry[]): Concern[] {
  const holdersOf = (kind: string): string[] =>
    entries.flatMap(({ key, documents }) =>
      documents.filter((object) => valueAt(object, "kind") === kind).map(() => key),
    );
  const concerns = ["KubeletConfig", "PerformanceProfile"].flatMap((kind) => {
    const [first, ...others] = holdersOf(kind);
    return others.map((key) =>
      refusedIfNew(key, `holds a ${kind} besides that of ${first}, and a pool may have one. Merge them.`),
    );
  });
  const [kubelet] = holdersOf("KubeletConfig");
  const [profile] = holdersOf("PerformanceProfile");
  if (kubelet && profile) {
    const message =
      `holds a KubeletConfig, and a pool may have only one. If the PerformanceProfile of ${profile} generates ` +
      "another, the operator stops. Move these settings into the profile.";
    concerns.push(warning(kubelet, message));
  }
  return concerns;
}
