import type { z } from "zod";
import { pausedUntil, refuseOverridesOf, taintEffect } from "../hosted-cluster/settings";
import {
  anyMap,
  boolean,
  dnsLabel,
  type Field,
  integer,
  labelKey,
  labels,
  labelValue,
  objectName,
  oneOf,
  textField,
} from "../input/fields";
import { Invalid, show } from "../input/invalid";
import { isPlainObject, type JsonObject } from "../input/json";
import { holdsOutput, NOT_AN_OUTPUT } from "../input/outputs";
import { release } from "../input/release";
import {
  field,
  fileFor,
  listOf,
  mapOf,
  optional,
  required,
  type Validator,
  section,
  withDefault,
} from "../input/schema";
import { durationSeconds, formatDuration } from "../input/units";
import { manifestOfMap, normalizeManifest } from "./manifest-text";
import { ENTRY_NAMES, NODE_KEYS, nodeConfigs } from "./node-configs";
import { nodeShape } from "./node-settings";

const MOST_NODES = 5000;

export const DEFAULT_REPLICAS = 2;

export const ARCHITECTURE_ALIASES = { x86_64: "amd64", aarch64: "arm64" } as const;

/** All that a NodePool's `arch` can be. Each platform's `PoolLimits` say which of them it runs. */
const architecture = oneOf(["amd64", "arm64", "ppc64le", "s390x"], ARCHITECTURE_ALIASES);

export type Architecture = z.output<typeof architecture>;

const nodeCount = integer(0, MOST_NODES);

const countOrPercent: Field<number | string> = field<number | string>({ type: ["integer", "string"] }, (input) => {
  if (typeof input === "string" && /^(100|[1-9]?\d)%$/.test(input)) return input;
  const { data } = nodeCount.safeParse(input);
  if (data === undefined) throw new Invalid(`${show(input)} is neither a number of nodes nor a share such as 25%.`);
  return data;
});

const limitOrNone = textField((input) =>
  input.toLowerCase() === "none" ? "none" : formatDuration(durationSeconds(input)),
);

const manifestText = textField(normalizeManifest);

const manifest: z.ZodType<string, string | JsonObject> = field({ type: ["string", "object"] }, (input) => {
  if (isPlainObject(input) && holdsOutput(input)) throw new Invalid(NOT_AN_OUTPUT);
  const { data, error } = (isPlainObject(input) ? anyMap : manifestText).safeParse(input);
  if (error) throw new Invalid(error.issues[0]?.message);
  return typeof data === "string" ? data : normalizeManifest(manifestOfMap(data));
});

const manifests = mapOf(
  dnsLabel,
  section({ manifest: required(manifest, "The object, as a map or as YAML text."), manifestFile: fileFor("manifest") }),
);

export const poolShape = {
  name: optional(dnsLabel, "The NodePool's name, in place of `<cluster>-<key>`."),
  replicas: optional(nodeCount, "The number of nodes. It is 2 unless this or `autoScaling` is set."),
  autoScaling: optional(
    section({
      min: required(nodeCount, "The fewest nodes."),
      max: required(integer(1, MOST_NODES), "The most nodes."),
    }),
    "Lets the cluster's autoscaler choose the number of nodes.",
  ),
  removeNodes: optional(
    listOf(objectName),
    "The nodes that leave as `replicas` is lowered, by their names or their Machines'. Not for pools of hosts.",
  ),
  release: optional(release, "Holds the pool at this release, in place of following the cluster's."),
  arch: withDefault(architecture, "amd64", "The nodes' architecture."),
  autoRepair: withDefault(boolean, false, "Whether a node that stays unhealthy is replaced."),
  upgradeType: optional(
    oneOf(["Replace", "InPlace"]),
    "How nodes take a change. It is Replace on a cloud, and InPlace on agent hosts.",
  ),
  maxSurge: optional(countOrPercent, "How many extra nodes a Replace roll may add at once. It is 1 unless set."),
  maxUnavailable: optional(
    countOrPercent,
    "How many nodes a roll may take away at once. It is 0 for Replace and 1 for InPlace unless set.",
  ),
  nodeDrainTimeout: withDefault(
    limitOrNone,
    "30m",
    "How long a leaving node may take to drain. `0s` and `none` mean no limit.",
  ),
  nodeVolumeDetachTimeout: withDefault(
    limitOrNone,
    "10m",
    "How long its volumes may take to detach. `0s` and `none` mean no limit.",
  ),
  nodeLabels: optional(labels, "Labels for the nodes."),
  taints: optional(
    listOf(
      section({
        key: required(labelKey, "The taint's key."),
        value: optional(labelValue, "Its value."),
        effect: required(taintEffect, "What it does to pods that do not tolerate it."),
      }),
    ),
    "Taints for the nodes.",
  ),
  ...nodeShape,
  config: optional(
    manifests,
    "Machine configs and one kubelet config for the nodes, by name. Give each with no ConfigMap around it.",
  ),
  tuningConfig: optional(manifests, "Tuned objects and one performance profile for the nodes, by name."),
  pausedUntil: optional(
    pausedUntil,
    "`true` or a time: the operator leaves the pool alone until then, and `up` does not wait for it.",
  ),
  overrides: optional(
    anyMap,
    "Merged over the NodePool's spec. Maps merge, lists replace, and `null` removes a field.",
  ),
};

export type PoolSettings = z.output<z.ZodObject<typeof poolShape>>;

/** What a platform supports for its pools, and its default upgrade type. */
export interface PoolLimits {
  readonly architectures: readonly Architecture[];
  readonly defaultUpgradeType: "Replace" | "InPlace";
  readonly autoScalesFromZero?: boolean;
  /** Set where `removeNodes` does not work. It says how to choose the node that leaves there. */
  readonly insteadOfRemoveNodes?: string;
}

/** Each of these keys takes the name of one ConfigMap, which an entry of `config` could have too. */
function validateEntryNames(settings: PoolSettings, validator: Validator): void {
  if (!validator.isMap("config")) return;
  const keys = NODE_KEYS.filter(
    (key) => Object.hasOwn(settings.config ?? {}, ENTRY_NAMES[key]) && validator.valid(key),
  );
  for (const { key, name } of keys.flatMap((used) => nodeConfigs({ [used]: settings[used] })))
    validator.refuse(`config.${name}`, `would get the same ConfigMap as ${key}. Rename it, or keep one of the two.`);
}

function validateRemoveNodes(settings: PoolSettings, limits: PoolLimits, validator: Validator): void {
  if (!validator.valid("removeNodes") || !settings.removeNodes?.length) return;
  if (limits.insteadOfRemoveNodes) {
    validator.refuse("removeNodes", `does not work on this platform. ${limits.insteadOfRemoveNodes}`);
  } else if (settings.autoScaling) {
    validator.refuse(
      "removeNodes",
      "is set together with autoScaling, under which the autoscaler chooses the nodes that leave. Remove it, or set `replicas` in place of autoScaling.",
    );
  }
}

export function poolValidation(limits: PoolLimits): (settings: PoolSettings, validator: Validator) => void {
  return (settings, validator) => {
    const { replicas, autoScaling, arch, maxSurge, maxUnavailable, overrides } = settings;
    const { upgradeType = limits.defaultUpgradeType } = settings;
    validateEntryNames(settings, validator);
    validateRemoveNodes(settings, limits, validator);
    refuseOverridesOf(["release", "replicas", "autoScaling", "pausedUntil"], overrides, validator);
    if (replicas !== undefined && autoScaling)
      validator.refuse("replicas", "is set together with autoScaling. Keep one of the two.");
    if (autoScaling && validator.valid("autoScaling")) {
      const { min, max } = autoScaling;
      if (min > max) validator.refuse("autoScaling", `has min ${min} above max ${max}. Lower min, or raise max.`);
      if (min === 0 && !limits.autoScalesFromZero)
        validator.refuse("autoScaling.min", "0 does not work on this platform. Set at least 1.");
    }
    if (validator.valid("arch") && !limits.architectures.includes(arch)) {
      validator.refuse("arch", `${arch} does not run on this platform. Use ${limits.architectures.join(" or ")}.`);
    }
    if (!validator.valid("upgradeType", "maxSurge", "maxUnavailable")) return;
    const isZero = (amount: number | string): boolean => parseInt(String(amount)) === 0;
    if (upgradeType === "InPlace" && maxSurge !== undefined) {
      validator.refuse("maxSurge", "has no effect with `upgradeType: InPlace`, which adds no nodes. Remove it.");
    } else if (upgradeType === "Replace" && isZero(maxSurge ?? 1) && isZero(maxUnavailable ?? 0)) {
      validator.refuse("maxSurge", "is 0 like maxUnavailable, so a roll could never start. Raise one of them.");
    }
  };
}

const schemas = new WeakMap<PoolLimits, z.ZodType<PoolSettings>>();

/** The schema of a NodePool's settings. Building it costs far more than using it, so it is cached for each `limits`. */
export function poolSchema(limits: PoolLimits): z.ZodType<PoolSettings> {
  const schema = schemas.get(limits) ?? section(poolShape, poolValidation(limits));
  schemas.set(limits, schema);
  return schema;
}
