import { type Concern, refusedIfNew, warning } from "../input/concerns";
import { valueAt } from "../input/json";
import { listAt } from "../input/lists";
import { holdsOutput } from "../input/outputs";
import { documentsOf } from "../input/yaml-documents";
import { CHRONY_FILE, type ConfigEntry, nodeConfigs } from "./node-configs";
import type { PoolSettings } from "./settings";

function identityOf(object: unknown): string {
  return `${String(valueAt(object, "kind"))} ${String(valueAt(object, "metadata.name"))}`;
}

function writesChronyFile(object: unknown): boolean {
  return listAt(object, "spec.config.storage.files").some((file) => valueAt(file, "path") === CHRONY_FILE);
}

function clashes({ key, manifest }: ConfigEntry, config: PoolSettings["config"] = {}): Concern[] {
  const own = identityOf(documentsOf(manifest)[0]);
  return Object.entries(config).flatMap(([name, entry]) => {
    const objects = documentsOf(entry.manifest);
    // A second KubeletConfig is refused whatever its name.
    if (key !== "kubelet" && objects.map(identityOf).includes(own))
      return refusedIfNew(`config.${name}`, `holds the ${own}, and ${key} makes one of that name. Rename it.`);
    if (key !== "ntpServers" || !objects.some(writesChronyFile)) return [];
    return refusedIfNew(`config.${name}`, `writes ${CHRONY_FILE}, as ntpServers does. Keep one of the two.`);
  });
}

/** Only a warning, since older releases take these: see `validateUserKubeletConfig` in the machine config operator. */
function swapConcerns({ kubelet }: PoolSettings): Concern[] {
  return ["failSwapOn", "memorySwap.swapBehavior"]
    .filter((path) => valueAt(kubelet, path) !== undefined)
    .map((path) =>
      warning(
        `kubelet.${path}`,
        "is refused by newer releases of OpenShift, and the pool's nodes then get no configuration. Remove it.",
      ),
    );
}

/** What is wrong between a pool's `ntpServers`, `kernelArguments` and `kubelet` and its other keys. */
export function nodeConcerns(settings: PoolSettings): Concern[] {
  const { config, overrides } = settings;
  const entries = nodeConfigs(settings);
  if (overrides?.config === undefined)
    return [...entries.flatMap((entry) => clashes(entry, config)), ...swapConcerns(settings)];
  if (holdsOutput(overrides.config)) return [];
  const named = listAt(overrides, "config").map((reference) => String(valueAt(reference, "name")));
  return entries
    .filter(({ name }) => !named.some((configMap) => configMap.endsWith(`-config-${name}`)))
    .map(({ key, name }) =>
      warning(
        key,
        `has no effect, since overrides.config replaces the pool's list of ConfigMaps. Add <NodePool>-config-${name} to that list, or move its objects to \`config\`.`,
      ),
    );
}
