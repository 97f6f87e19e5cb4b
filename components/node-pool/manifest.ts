import type { PoolSize } from "../changes/forecast";
import type { NamedAttachment } from "../hosted-cluster/manifest";
import { deepMerge, type JsonObject, withoutEmpty } from "../input/json";
import { parseRelease } from "../input/release";
import { type Manifest, NODE_POOL } from "../kubernetes/objects";
import type { PoolPlatform } from "./platform";
import { DEFAULT_REPLICAS, type PoolSettings } from "./settings";

/** The fields of a NodePool's spec that the checks and the wait read. */
export interface PoolSpec extends JsonObject {
  readonly replicas?: number;
  readonly autoScaling?: { readonly min: number; readonly max: number };
  readonly release: { readonly image: string };
  readonly management?: { readonly upgradeType?: string };
}

export interface PoolPlan {
  readonly manifest: Manifest & { spec: PoolSpec };
  /** Its ConfigMaps. The role of each is the key that gives it. */
  readonly attachments: readonly (NamedAttachment & { entry: string })[];
}

export function sizeOf({ replicas = 0, autoScaling }: Pick<PoolSpec, "replicas" | "autoScaling">): PoolSize {
  return autoScaling ? { min: autoScaling.min, max: autoScaling.max } : { replicas };
}

export function planPool(
  name: string,
  cluster: { name: string; namespace: string; releaseImage: string },
  settings: PoolSettings,
  platform: Pick<PoolPlatform, "spec" | "limits">,
): PoolPlan {
  const { replicas = DEFAULT_REPLICAS, autoScaling, release, pausedUntil } = settings;
  const config = configMaps(name, "config", "config", settings.config);
  const tuning = configMaps(name, "tuningConfig", "tuning", settings.tuningConfig);
  const limit = (timeout: string): string | undefined => (timeout === "none" ? undefined : timeout);
  const common = withoutEmpty({
    clusterName: cluster.name,
    release: { image: release ? parseRelease(release).image : cluster.releaseImage },
    arch: settings.arch,
    ...(autoScaling ? { autoScaling } : { replicas }),
    management: nodeManagement(settings, platform.limits.defaultUpgradeType),
    nodeDrainTimeout: limit(settings.nodeDrainTimeout),
    nodeVolumeDetachTimeout: limit(settings.nodeVolumeDetachTimeout),
    nodeLabels: settings.nodeLabels,
    taints: settings.taints,
    config: config.map((configMap) => ({ name: configMap.name })),
    tuningConfig: tuning.map((configMap) => ({ name: configMap.name })),
    pausedUntil: pausedUntil ? String(pausedUntil) : undefined,
  });
  const spec = deepMerge({ ...common, platform: platform.spec }, settings.overrides) as PoolSpec;
  return {
    attachments: [...config, ...tuning],
    manifest: {
      apiVersion: NODE_POOL.apiVersion,
      kind: NODE_POOL.kind,
      metadata: { name, namespace: cluster.namespace },
      spec,
    },
  };
}

function nodeManagement(settings: PoolSettings, defaultUpgradeType: string): JsonObject {
  const { autoRepair, upgradeType = defaultUpgradeType, maxSurge, maxUnavailable } = settings;
  if (upgradeType === "InPlace") return { autoRepair, upgradeType, inPlace: { maxUnavailable } };
  if (maxSurge === undefined && maxUnavailable === undefined) return { autoRepair, upgradeType };
  const rollingUpdate = { maxSurge: maxSurge ?? 1, maxUnavailable: maxUnavailable ?? 0 };
  return { autoRepair, upgradeType, replace: { strategy: "RollingUpdate", rollingUpdate } };
}

function configMaps(
  pool: string,
  key: string,
  entry: string,
  manifests: PoolSettings["config"] = {},
): PoolPlan["attachments"] {
  return Object.entries(manifests)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, { manifest }]) => ({
      role: `${key}.${name}`,
      suffix: `${entry}-${name}`,
      name: `${pool}-${entry}-${name}`,
      kind: "ConfigMap",
      entry,
      data: { [entry]: manifest },
      supplied: false,
    }));
}
