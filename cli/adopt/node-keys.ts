import type { LivePool } from "../../components/hypershift/node-pool-api";
import type { JsonObject } from "../../components/input/json";
import type { KubeApi } from "../../components/kubernetes/api";
import { CONFIG_MAP } from "../../components/kubernetes/objects";
import { nodeSettingsIn } from "../../components/node-pool/live-node-keys";
import { ENTRY_NAMES } from "../../components/node-pool/node-configs";

/** The `ntpServers`, `kernelArguments` and `kubelet` of each pool, by its name. They are in the pool's ConfigMaps. */
export async function nodeKeysOf(api: Pick<KubeApi, "get">, pools: LivePool[]): Promise<Map<string, JsonObject>> {
  const keysOf = async ({ metadata: { name: pool, namespace }, spec }: LivePool): Promise<[string, JsonObject]> => {
    const candidates = (spec?.config ?? []).filter(({ name }) =>
      Object.values(ENTRY_NAMES).some((entry) => name === `${pool}-config-${entry}`),
    );
    const found = candidates.map(async ({ name }) =>
      nodeSettingsIn(pool, name, (await api.get({ ...CONFIG_MAP, namespace, name }))?.data?.config),
    );
    return [pool, Object.assign({}, ...(await Promise.all(found))) as JsonObject];
  };
  return new Map(await Promise.all(pools.map(keysOf)));
}
