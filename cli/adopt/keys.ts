import { CLEANUP_ANNOTATION } from "../../components/hosted-cluster/manifest";
import { isPlainObject, type JsonObject, valueAt } from "../../components/input/json";
import type { KubeObject } from "../../components/kubernetes/objects";
import { isOutsider, isPulumi, makerOf, ownerOf } from "../../components/management/marks";

// The keys that every platform has, from live objects. Each is a proposal: `overrides` makes up for whatever it misses.

/** Marks that tools keep for themselves. The first may hold a whole spec, with its proxy's password. */
const BOOKKEEPING =
  /^(kubectl\.kubernetes\.io\/|pulumi-hypershift\/|pulumi\.com\/|hypershift\.openshift\.io\/(auto-created-for-infra|HasBeenAvailable|cleanup-cloud-resources)$)/;

export function listAt(root: unknown, path: string): JsonObject[] | undefined {
  const list = valueAt(root, path);
  return Array.isArray(list) ? list.filter(isPlainObject) : undefined;
}

/** The labels or annotations that people gave an object, by hand or in a stack, as opposed to its controller. */
function ownMarks({ metadata }: KubeObject, kind: "labels" | "annotations"): JsonObject {
  const byController = (metadata.managedFields ?? [])
    .filter((writer) => !isOutsider(writer) && !isPulumi(writer))
    .flatMap(({ fieldsV1 }) => Object.keys(valueAt(fieldsV1, `f:metadata.f:${kind}`) ?? {}));
  const marks = Object.entries(metadata[kind] ?? {});
  return Object.fromEntries(marks.filter(([key]) => !BOOKKEEPING.test(key) && !byController.includes(`f:${key}`)));
}

/** Reads a spec. A value that is empty, or that a stack assumes anyway, gives nothing. */
function reader({ spec }: KubeObject): (path: string, usual?: unknown) => unknown {
  return (path, usual) => {
    const value = valueAt(spec, path);
    return value === usual || value === "" || value === false ? undefined : value;
  };
}

const pauseOf = (until: unknown): unknown => (until === "true" ? true : until === "false" ? undefined : until);

export function clusterKeys(live: KubeObject): JsonObject {
  const { spec, metadata } = live;
  const at = reader(live);
  const cidrs = (list: string): unknown => listAt(spec, `networking.${list}`)?.map(({ cidr }) => cidr);
  const network = "operatorConfiguration.clusterNetworkOperator";
  const prefix = valueAt(spec, "dns.baseDomainPrefix");
  const from = ownerOf(live);
  return {
    adopt: from ? { from } : true,
    madeBy: makerOf(live),
    namespace: metadata.namespace,
    baseDomain: at("dns.baseDomain"),
    baseDomainPrefix: prefix === "" ? "none" : prefix,
    release: at("release.image"),
    infraID: at("infraID"),
    controllerAvailabilityPolicy: at("controllerAvailabilityPolicy"),
    infrastructureAvailabilityPolicy: at("infrastructureAvailabilityPolicy"),
    fips: at("fips"),
    featureSet: at("configuration.featureGate.featureSet"),
    capabilities: at("capabilities"),
    networking: {
      networkType: at("networking.networkType"),
      clusterNetwork: cidrs("clusterNetwork"),
      serviceNetwork: cidrs("serviceNetwork"),
      machineNetwork: cidrs("machineNetwork"),
      allocateNodeCIDRs: at("networking.allocateNodeCIDRs") === "Enabled" || undefined,
      disableMultiNetwork: at(`${network}.disableMultiNetwork`),
      mtu: at(`${network}.ovnKubernetesConfig.mtu`),
    },
    etcd: {
      size: at("etcd.managed.storage.persistentVolume.size"),
      storageClassName: at("etcd.managed.storage.persistentVolume.storageClassName"),
    },
    nodeSelector: at("nodeSelector"),
    tolerations: at("tolerations"),
    labels: ownMarks(live, "labels"),
    annotations: ownMarks(live, "annotations"),
    podLabels: at("labels"),
    olmCatalogPlacement: at("olmCatalogPlacement", "management"),
    olmDisableDefaultSources: at("configuration.operatorhub.disableAllDefaultSources"),
    imageContentSources: at("imageContentSources"),
    proxy: Object.fromEntries(
      ["httpProxy", "httpsProxy", "noProxy"].map((key) => [key, at(`configuration.proxy.${key}`)]),
    ),
    kubeAPIServerDNSName: at("kubeAPIServerDNSName"),
    pausedUntil: pauseOf(at("pausedUntil")),
    cleanupCloudResources: metadata.annotations?.[CLEANUP_ANNOTATION] === "false" ? false : undefined,
  };
}

export function poolKeys(live: KubeObject, clusterRelease: unknown): JsonObject {
  const at = reader(live);
  const inPlace = at("management.upgradeType") === "InPlace";
  return {
    replicas: at("autoScaling") ? undefined : (at("replicas") ?? 0),
    autoScaling: at("autoScaling"),
    release: at("release.image", clusterRelease),
    arch: at("arch", "amd64"),
    autoRepair: at("management.autoRepair"),
    upgradeType: at("management.upgradeType"),
    maxSurge: inPlace ? undefined : at("management.replace.rollingUpdate.maxSurge", 1),
    maxUnavailable: inPlace
      ? at("management.inPlace.maxUnavailable")
      : at("management.replace.rollingUpdate.maxUnavailable", 0),
    nodeDrainTimeout: at("nodeDrainTimeout") ?? "none",
    nodeVolumeDetachTimeout: at("nodeVolumeDetachTimeout") ?? "none",
    nodeLabels: at("nodeLabels"),
    taints: at("taints"),
    pausedUntil: pauseOf(at("pausedUntil")),
  };
}
