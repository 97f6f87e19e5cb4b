import { type JsonObject, valueAt } from "../input/json";
import { listAt } from "../input/lists";
import type { SettingsOf } from "../input/schema";
import { manifestOfMap } from "./manifest-text";
import type { nodeShape } from "./node-settings";

// Converts between the keys `ntpServers`, `kernelArguments` and `kubelet` and the objects that they make. The operator
// hashes these objects, so any change to what a value gives here would roll every pool that has it.

export type NodeSettings = SettingsOf<typeof nodeShape>;

export type NodeKey = keyof NodeSettings;

/** The entry of `config` whose place each key takes. */
export const ENTRY_NAMES: Readonly<Record<NodeKey, string>> = {
  ntpServers: "ntp-servers",
  kernelArguments: "kernel-arguments",
  kubelet: "kubelet",
};

export const NODE_KEYS = Object.keys(ENTRY_NAMES) as NodeKey[];

export const CHRONY_FILE = "/etc/chrony.conf";

const API_VERSION = "machineconfiguration.openshift.io/v1";
const IGNITION = { version: "3.2.0" };
const DATA_URL = "data:text/plain;charset=utf-8;base64,";

function machineConfig(name: string, spec: JsonObject): JsonObject {
  const labels = { "machineconfiguration.openshift.io/role": "worker" };
  return { apiVersion: API_VERSION, kind: "MachineConfig", metadata: { name, labels }, spec };
}

function chronyFile(servers: readonly string[]): JsonObject {
  const lines = [
    ...servers.map((server) => `server ${server} iburst`),
    "driftfile /var/lib/chrony/drift",
    "makestep 1.0 3",
    "rtcsync",
    "logdir /var/log/chrony",
  ];
  const source = DATA_URL + Buffer.from(`${lines.join("\n")}\n`).toString("base64");
  return { path: CHRONY_FILE, mode: 0o644, overwrite: true, contents: { source } };
}

/** An empty value makes no object, which is how a pool in a program opts out of a default. */
function objectsOf(settings: NodeSettings): Record<NodeKey, JsonObject | false> {
  const { ntpServers = [], kernelArguments = [], kubelet = {} } = settings;
  return {
    ntpServers:
      ntpServers.length > 0 &&
      machineConfig("50-pool-ntp-servers", {
        config: { ignition: IGNITION, storage: { files: [chronyFile(ntpServers)] } },
      }),
    kernelArguments:
      kernelArguments.length > 0 &&
      machineConfig("50-pool-kernel-arguments", { config: { ignition: IGNITION }, kernelArguments }),
    kubelet: Object.keys(kubelet).length > 0 && {
      apiVersion: API_VERSION,
      kind: "KubeletConfig",
      metadata: { name: "pool-kubelet" },
      spec: { kubeletConfig: kubelet },
    },
  };
}

/** One manifest for a pool's nodes. */
export interface ConfigEntry {
  /** The key that gives it, such as `config.<name>` or `kubelet`. */
  readonly key: string;
  /** The end of its ConfigMap's name. */
  readonly name: string;
  readonly manifest: string;
}

export function nodeConfigs(settings: NodeSettings): ConfigEntry[] {
  const objects = objectsOf(settings);
  return NODE_KEYS.flatMap((key) => {
    const object = objects[key];
    return object ? { key, name: ENTRY_NAMES[key], manifest: manifestOfMap(object) } : [];
  });
}

/** The value of `key` that may have made this object. Only making the object again proves that it did. */
export function valueIn(key: NodeKey, object: unknown): unknown {
  if (key === "kubelet") return valueAt(object, "spec.kubeletConfig");
  if (key === "kernelArguments") return valueAt(object, "spec.kernelArguments");
  const source = String(valueAt(listAt(object, "spec.config.storage.files")[0], "contents.source"));
  const chrony = Buffer.from(source.slice(DATA_URL.length), "base64").toString();
  return [...chrony.matchAll(/^server (\S+)/gm)].map(([, server]) => server);
}
