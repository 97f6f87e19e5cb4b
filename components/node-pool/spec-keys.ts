import { KeyTable, outsideSpec, refused, rolls, Rows, via } from "../changes/key-table";
import { PAUSED_UNTIL } from "../hosted-cluster/spec-keys";
import type { Reference } from "../hypershift/hosted-cluster-api";
import type { NodePoolSpec } from "../hypershift/node-pool-api";
import { valueAt } from "../input/json";
import { parseRelease } from "../input/release";
import { DEFAULT_REPLICAS, type PoolLimits, type PoolSettings } from "./settings";

/**
 * Whether two release images have the same version and architecture. The architecture matters because each payload
 * names different images, and one of them is in the nodes' boot configuration.
 */
function samePayload(live: unknown, wanted: unknown): boolean {
  const [from, to] = [parseRelease(String(live)), parseRelease(String(wanted))];
  const sameArchitecture = !from.architecture || !to.architecture || from.architecture === to.architecture;
  return to.version !== undefined && to.version === from.version && sameArchitecture;
}

interface Context {
  readonly settings: PoolSettings;
  readonly cluster: { readonly name: string; readonly releaseImage: string };
  readonly upgradeType: PoolLimits["defaultUpgradeType"];
  /** The pool's own ConfigMaps. */
  readonly config: Reference[];
  readonly tuningConfig: Reference[];
}

const row = new Rows<NodePoolSpec, Context>();

const ROLLING_UPDATE = "management.replace.rollingUpdate";

/** A pool that sets neither `maxSurge` nor `maxUnavailable` gets no `replace`, and the API fills in its defaults. */
function setsRollingUpdate({ settings: { maxSurge, maxUnavailable }, upgradeType }: Context): boolean {
  return upgradeType === "Replace" && (maxSurge !== undefined || maxUnavailable !== undefined);
}

const isInPlace = (spec: NodePoolSpec): boolean => spec.management?.upgradeType === "InPlace";

const LIMIT_OR_NONE = {
  write: (limit: string) => (limit === "none" ? undefined : limit),
  read: (limit: string | undefined) => limit || "none",
};

/** The keys of a pool on every platform. */
export const POOL_KEYS = new KeyTable<PoolSettings, Context>({
  name: row.converted(
    "clusterName",
    refused({
      reason: "a pool cannot move to another cluster (a new name passes, but deletes the old pool with its nodes)",
    }),
    { write: (_, { cluster }) => cluster.name, read: false },
  ),
  replicas: row.converted("replicas", "free", {
    write: (replicas, { settings }) => (settings.autoScaling ? undefined : (replicas ?? DEFAULT_REPLICAS)),
    read: (replicas, { autoScaling }) => (autoScaling ? undefined : (replicas ?? 0)),
  }),
  autoScaling: row.same("autoScaling", "free"),
  removeNodes: outsideSpec(
    "[chooses the nodes that leave](changing.md#choosing-the-nodes-that-leave), where pools have no hosts",
  ),
  release: row.converted("release.image", rolls({ allows: samePayload }), {
    write: (release, { cluster }) => (release ? parseRelease(release).image : cluster.releaseImage),
  }),
  arch: row.same("arch", refused({ unset: "amd64" }), { usual: "amd64" }),
  autoRepair: row.same("management.autoRepair", "free"),
  upgradeType: row.converted("management.upgradeType", "refused", { write: (_, { upgradeType }) => upgradeType }),
  maxSurge: [
    row.converted("management.replace.strategy", "free", {
      write: (_, pool) => (setsRollingUpdate(pool) ? "RollingUpdate" : undefined),
      read: false,
    }),
    row.converted(`${ROLLING_UPDATE}.maxSurge`, "free", {
      write: (amount, pool) => (setsRollingUpdate(pool) ? (amount ?? 1) : undefined),
      read: (amount, spec) => (isInPlace(spec) || amount === 1 ? undefined : amount),
    }),
  ],
  maxUnavailable: [
    row.converted(`${ROLLING_UPDATE}.maxUnavailable`, "free", {
      write: (amount, pool) => (setsRollingUpdate(pool) ? (amount ?? 0) : undefined),
      read: (amount, spec) => (isInPlace(spec) || amount === 0 ? undefined : amount),
    }),
    row.converted("management.inPlace.maxUnavailable", "free", {
      write: (amount, { upgradeType }) => (upgradeType === "InPlace" ? amount : undefined),
      read: (amount, spec) => (isInPlace(spec) ? amount : undefined),
    }),
  ],
  nodeDrainTimeout: row.converted("nodeDrainTimeout", "free", LIMIT_OR_NONE),
  nodeVolumeDetachTimeout: row.converted("nodeVolumeDetachTimeout", "free", LIMIT_OR_NONE),
  // configs.ts compares the content of the ConfigMaps that `config` and `tuningConfig` name.
  config: row.converted("config", rolls({ reason: "only when the objects in it change" }), {
    write: (_, { config }) => config,
    read: false,
  }),
  ntpServers: via("config"),
  kernelArguments: via("config"),
  kubelet: via("config"),
  tuningConfig: row.converted(
    "tuningConfig",
    rolls({ uncertain: true, reason: "only when it yields a MachineConfig" }),
    {
      write: (_, { tuningConfig }) => tuningConfig,
      read: false,
    },
  ),
  overrides: [
    row.overridden("platform.type", "refused"),
    row.overridden(
      "osImageStream",
      refused({
        allows: (live, wanted) =>
          wanted !== undefined && !(valueAt(live, "name") === "rhel-10" && valueAt(wanted, "name") !== "rhel-10"),
      }),
    ),
    row.overridden("osImageStream", rolls({ uncertain: true, reason: "unless it names the release's own default" })),
  ],
  nodeLabels: row.same("nodeLabels", "newNodes"),
  taints: row.same("taints", "newNodes"),
  pausedUntil: row.converted("pausedUntil", "free", PAUSED_UNTIL),
});
