import { Invalid } from "../input/invalid";
import { documentsOf } from "../input/yaml-documents";
import { ENTRY_NAMES, NODE_KEYS, nodeConfigs, type NodeSettings, valueIn } from "./node-configs";
import { nodeShape } from "./node-settings";

function firstObjectIn(text: string): unknown {
  try {
    return documentsOf(text)[0];
  } catch (error) {
    if (error instanceof Invalid) return undefined;
    throw error;
  }
}

/**
 * The key and value that give a pool this very ConfigMap, by its name and its text. The result is empty for any other
 * ConfigMap, since a key that gave another name or text would change the pool.
 */
export function nodeSettingsIn(pool: string, configMap: string, text: string | undefined): NodeSettings {
  const key = NODE_KEYS.find((candidate) => configMap === `${pool}-config-${ENTRY_NAMES[candidate]}`);
  if (!key || text === undefined) return {};
  const settings = { [key]: nodeShape[key].safeParse(valueIn(key, firstObjectIn(text))).data };
  return nodeConfigs(settings)[0]?.manifest === text ? settings : {};
}
