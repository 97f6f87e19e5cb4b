import { parseAllDocuments } from "yaml";
import type { Cause } from "../changes/forecast";
import type { LivePool } from "../hypershift/node-pool-api";
import { deepMerge, isPlainObject, type JsonObject, valueAt } from "../input/json";
import { holdsOutput } from "../input/outputs";
import { CONFIG_MAP } from "../kubernetes/objects";
import type { Snapshot } from "../kubernetes/snapshot";
import { nodeSettingsIn } from "./live-node-keys";
import type { PoolPlan } from "./manifest";

export interface ConfigChanges {
  /** The ConfigMaps whose content changes under the same name. */
  readonly causes: Cause[];
  /** Whether the pool's `config` now names different ConfigMaps that hold the same objects as before. */
  readonly sameConfig: boolean;
  /** The keys whose ConfigMaps join or leave the pool's `config`, such as `ntpServers`. */
  readonly listKeys: string[];
  /** The keys whose manifests the pool does not have yet, such as `config.motd` or `kubelet`. */
  readonly newKeys: string[];
}

/** The operator parses these kinds and overwrites these fields before hashing. Other kinds are hashed as text. */
const OVERWRITTEN: Record<string, JsonObject> = {
  MachineConfig: { metadata: { labels: { "machineconfiguration.openshift.io/role": "worker" } } },
  KubeletConfig: { spec: { machineConfigPoolSelector: null } },
  ContainerRuntimeConfig: { spec: { machineConfigPoolSelector: null } },
  Tuned: {},
  PerformanceProfile: {},
};

function sortedKeys(_key: string, value: unknown): unknown {
  return isPlainObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** Two sets of manifests have the same fingerprint if the operator gives both the same hash. */
export function fingerprint(manifests: readonly string[]): string {
  const documents = manifests
    .flatMap((text) => text.split(/^---[ \t]*(?:#.*)?(?:\n|$)/m))
    .filter((text) => text.trim());
  const forms = documents.map((text) => {
    // Go's parser follows YAML 1.1, in which a file mode of 0644 is octal.
    const [document] = parseAllDocuments(text, { version: "1.1", logLevel: "silent" });
    const object: unknown = document?.errors.length === 0 ? document.toJS({ maxAliasCount: 10_000 }) : undefined;
    const overwritten = OVERWRITTEN[String(valueAt(object, "kind"))];
    return overwritten && isPlainObject(object) ? JSON.stringify(deepMerge(object, overwritten), sortedKeys) : text;
  });
  return forms.sort().join("\n---\n");
}

function namesIn(list: unknown): string[] {
  return Array.isArray(list) ? list.map((reference) => String(valueAt(reference, "name"))) : [];
}

export async function compareConfigs(
  live: Snapshot,
  { manifest, attachments }: PoolPlan,
  pool: LivePool | undefined,
): Promise<ConfigChanges> {
  if (!pool) return { causes: [], sameConfig: false, listKeys: [], newKeys: [] };
  const { namespace } = manifest.metadata;
  const liveText = async (name: string, entry = "config"): Promise<string | undefined> =>
    (await live.find({ ...CONFIG_MAP, namespace, name }))?.data?.[entry];
  const wantedText = async (name: string, entry = "config"): Promise<string | undefined> =>
    (attachments.find((own) => own.name === name)?.data?.[entry] as string | undefined) ?? liveText(name, entry);
  const all = async (list: unknown, read: typeof liveText): Promise<string> => {
    const names = namesIn(list);
    return fingerprint(await Promise.all(names.map(async (name) => (await read(name)) ?? `missing ${name}`)));
  };

  const { config } = manifest.spec;
  const causes: Cause[] = [];
  for (const { kind, name, entry, role } of attachments) {
    // `overrides` may take a ConfigMap off the list, and its content then reaches no node.
    if (entry === "config" && !holdsOutput(config) && !namesIn(config).includes(name)) continue;
    const [present, wanted = ""] = [await liveText(name, entry), await wantedText(name, entry)];
    if (present !== undefined && present !== wanted && fingerprint([present]) !== fingerprint([wanted]))
      causes.push({ key: role, effect: "rolls", uncertain: entry === "tuning", content: { kind, name } });
  }
  const renamed = JSON.stringify(pool.spec?.config) !== JSON.stringify(manifest.spec.config);
  const sameConfig =
    renamed && (await all(pool.spec?.config, liveText)) === (await all(manifest.spec.config, wantedText));
  const [before, after] = [namesIn(pool.spec?.config), holdsOutput(config) ? [] : namesIn(config)];
  const keyOf = async (name: string, read: typeof liveText): Promise<string> =>
    Object.keys(nodeSettingsIn(manifest.metadata.name, name, await read(name)))[0] ?? "config";
  const listKeys = await Promise.all([
    ...after.filter((name) => !before.includes(name)).map((name) => keyOf(name, wantedText)),
    ...before.filter((name) => !after.includes(name)).map((name) => keyOf(name, liveText)),
  ]);
  const newKeys = await Promise.all(
    attachments.map(async ({ name, entry, role }) => {
      if (sameConfig && entry === "config") return [];
      const listed = entry === "tuning" ? namesIn(pool.spec?.tuningConfig) : before;
      const present = await Promise.all(listed.map(async (one) => fingerprint([(await liveText(one, entry)) ?? ""])));
      return present.includes(fingerprint([(await wantedText(name, entry)) ?? ""])) ? [] : role;
    }),
  );
  return { causes, sameConfig, listKeys: [...new Set(listKeys)], newKeys: newKeys.flat() };
}
