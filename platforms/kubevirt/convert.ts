import { publishedServices } from "../../components/hosted-cluster/manifest";
import { USUAL_TYPES } from "../../components/hosted-cluster/publishing";
import { Invalid, show } from "../../components/input/invalid";
import { type JsonObject, mapValues, setAt } from "../../components/input/json";
import type { PlatformConversion } from "../../components/platform/cli";
import { type Draft, flag, pairsOf } from "../../components/platform/flags";
import { UNSUPPORTED_VARIANTS } from "./spec";
import { movePatchToKey } from "./vm-patch";

/** Reads `infra/guest[,group=name]` into the entry of a mapping for the kind `noun`. */
function mappings(noun: "StorageClass" | "VolumeSnapshotClass"): (entries: string[]) => JsonObject[] {
  return (entries) =>
    entries.map((entry) => {
      const [infra, rest = "", ...more] = entry.split("/");
      const [guest, ...options] = rest.split(",");
      if (!infra || !guest || more.length > 0)
        throw new Invalid(`${show(entry)} is not of the form infra/guest or infra/guest,group=name.`);
      const group = options
        .flatMap((option) => Object.entries(pairsOf([option])))
        .find(([key]) => key.trim().toLowerCase() === "group");
      return { [`infra${noun}Name`]: infra, [`guest${noun}Name`]: guest, group: group?.[1] || undefined };
    });
}

function networkName(entry: string): string {
  const { name, ...others } = pairsOf(entry.split(","), ":");
  if (!name || Object.keys(others).length > 0)
    throw new Invalid(`${show(entry)} is not of the form name:namespace/network.`);
  return name;
}

function hostDevices(entries: string[], { note }: Draft): JsonObject[] | undefined {
  const devices = entries.flatMap((entry) => {
    const [, deviceName, count] = /^([^,]+)(?:,count:\+?0*([1-9]\d*))?$/.exec(entry) ?? [];
    if (!deviceName) throw new Invalid(`${show(entry)} is not of the form name,count:1.`);
    if (count) return [{ deviceName, count: Number(count) }];
    note(
      `--host-device-name ${deviceName} is left out: the CLI skips a device with no count. To attach it, add it to hostDevices.`,
    );
    return [];
  });
  return devices.length > 0 ? devices : undefined;
}

function multiqueue(choice: string, { note }: Draft): string | undefined {
  if (choice !== "Disable") return choice;
  note(
    "--network-multiqueue Disable is left out: the CLI drops it, so its VMs have multiqueue on. To turn it off, set networkInterfaceMultiqueue: Disable.",
  );
  return undefined;
}

function publish({ flags, cluster, note }: Draft): void {
  const strategy = flags.get("service-publishing-strategy") ?? "Ingress";
  if (strategy !== "NodePort" && strategy !== "Ingress")
    throw new Invalid(`--service-publishing-strategy ${show(strategy)} is neither Ingress nor NodePort.`);
  if (strategy === "NodePort") {
    if (cluster.externalDnsDomain) note("--external-dns-domain is left out: with NodePort the CLI ignores it.");
    delete cluster.externalDnsDomain;
    if (cluster.apiServerAddress) return;
    cluster.apiServerAddress = "<address>";
    note(
      "the CLI takes the API's address from a node of the management cluster, and it can never change. Fill in apiServerAddress; a cluster that exists has it in spec.services.",
    );
  } else if (cluster.apiServerAddress) {
    throw new Invalid("--api-server-address needs --service-publishing-strategy NodePort. Add that, or remove it.");
  } else if (cluster.externalDnsDomain) {
    setAt(cluster, "overrides.services", publishedServices(mapValues(USUAL_TYPES, () => ({ type: "Route" }))));
    note(
      "with --external-dns-domain the CLI writes Routes with no hostnames, and the control plane then never starts. overrides.services says the same. For a new cluster, remove it, and externalDnsDomain gives the names.",
    );
  }
}

export const convertKubeVirt: PlatformConversion = {
  clusterFlags: {
    "infra-namespace": flag.text("cluster.infraCluster.namespace"),
    "infra-kubeconfig-file": flag.text("cluster.infraCluster.kubeconfigFile"),
    "infra-storage-class-mapping": flag.repeated("cluster.storageDriver.storageClassMapping", mappings("StorageClass")),
    "infra-volumesnapshot-class-mapping": flag.repeated(
      "cluster.storageDriver.volumeSnapshotClassMapping",
      mappings("VolumeSnapshotClass"),
    ),
    "external-dns-domain": flag.text("cluster.externalDnsDomain"),
    "api-server-address": flag.text("cluster.apiServerAddress"),
    "service-publishing-strategy": flag.custom("text", (strategy, { note }) => {
      if (strategy === "Ingress") note("--service-publishing-strategy Ingress needs no key: it is the usual way.");
    }),
  },
  poolFlags: {
    cores: flag.integer("pool.cores"),
    memory: flag.text("pool.memory"),
    // The CLI writes no class for Burstable, which is the API's default.
    "qos-class": flag.text("pool.qosClass", (qosClass) => (qosClass === "Burstable" ? undefined : qosClass)),
    "root-volume-size": flag.integer("pool.rootVolume.size", (gibibytes) => `${gibibytes}Gi`),
    "root-volume-storage-class": flag.text("pool.rootVolume.storageClass"),
    "root-volume-access-modes": flag.text("pool.rootVolume.accessModes", (modes) => modes.split(",")),
    "root-volume-volume-mode": flag.text("pool.rootVolume.volumeMode"),
    "root-volume-cache-strategy": flag.text("pool.rootVolume.cacheStrategy"),
    containerdisk: flag.text("pool.rootVolume.containerDiskImage"),
    "additional-network": flag.repeated("pool.additionalNetworks", (entries) => entries.map(networkName)),
    "attach-default-network": flag.custom(
      "boolean",
      (isAttached, { pool }) => void (pool.attachDefaultNetwork = isAttached),
    ),
    "network-multiqueue": flag.text("pool.networkInterfaceMultiqueue", multiqueue),
    "host-device-name": flag.repeated("pool.hostDevices", hostDevices),
    "vm-node-selector": flag.map("pool.vmNodeSelector"),
  },
  finish(draft) {
    const { creates, flags, cluster, pool } = draft;
    // An empty --memory leaves the API's default, which is also the key's.
    if (!flags.has("memory")) pool.memory = "4Gi";
    if (!flags.has("network-multiqueue")) pool.networkInterfaceMultiqueue = "Enable";
    if (creates === "nodepool") return;
    const allowsVariants = (cluster.annotations as JsonObject | undefined)?.[UNSUPPORTED_VARIANTS];
    if (allowsVariants !== undefined) pool.annotations = { [UNSUPPORTED_VARIANTS]: allowsVariants };
    movePatchToKey(cluster);
    publish(draft);
  },
};
