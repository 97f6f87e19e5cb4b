import type { PoolSize } from "../changes/forecast";
import type { NamedAttachment } from "../hosted-cluster/manifest";
import type { NodePoolSpec } from "../hypershift/node-pool-api";
import { deepMerge, withoutEmpty } from "../input/json";
import { type Manifest, NODE_POOL } from "../kubernetes/objects";
import { type ConfigEntry, nodeConfigs } from "./node-configs";
import type { PoolPlatform } from "./platform";
import type { PoolSettings } from "./settings";
import { POOL_KEYS } from "./spec-keys";

export interface PoolPlan {
  readonly manifest: Manifest & { spec: NodePoolSpec };
  /** The pool's ConfigMaps. The `role` of each is the key that it comes from, such as `config.<name>`. */
  readonly attachments: readonly (NamedAttachment & { entry: string })[];
}

export function sizeOf({ replicas = 0, autoScaling }: NodePoolSpec): PoolSize {
  return autoScaling ? { min: autoScaling.min, max: autoScaling.max } : { replicas };
}

export function planPool(
  name: string,
  cluster: { name: string; namespace: string; releaseImage: string },
  settings: PoolSettings,
  platform: Pick<PoolPlatform, "spec" | "limits" | "annotations">,
): PoolPlan {
  const config = configMaps(name, "config", entriesOf(settings, "config"));
  const tuning = configMaps(name, "tuning", entriesOf(settings, "tuningConfig"));
  const ofKeys = POOL_KEYS.write(settings, {
    settings,
    cluster,
    upgradeType: settings.upgradeType ?? platform.limits.defaultUpgradeType,
    config: config.map((configMap) => ({ name: configMap.name })),
    tuningConfig: tuning.map((configMap) => ({ name: configMap.name })),
  });
  const spec = deepMerge({ ...withoutEmpty(ofKeys), platform: platform.spec }, settings.overrides);
  return {
    attachments: [...config, ...tuning],
    manifest: {
      apiVersion: NODE_POOL.apiVersion,
      kind: NODE_POOL.kind,
      metadata: {
        name,
        namespace: cluster.namespace,
        ...(platform.annotations && { annotations: platform.annotations }),
      },
      spec,
    },
  };
}

/** The manifests that one of the spec's two lists gets. */
export function entriesOf(settings: PoolSettings, list: "config" | "tuningConfig"): ConfigEntry[] {
  const given = Object.entries(settings[list] ?? {}).map(([name, { manifest }]) => ({
    key: `${list}.${name}`,
    name,
    manifest,
  }));
  return list === "config" ? [...nodeConfigs(settings), ...given] : given;
}

function configMaps(pool: string, entry: string, entries: ConfigEntry[]): PoolPlan["attachments"] {
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ key, name, manifest }) => ({
      role: key,
      suffix: `${entry}-${name}`,
      name: `${pool}-${entry}-${name}`,
      kind: "ConfigMap",
      entry,
      data: { [entry]: manifest },
      supplied: false,
    }));
}
