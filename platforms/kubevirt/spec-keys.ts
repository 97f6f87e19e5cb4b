import { KeyTable, outsideSpec, refused, Rows, via } from "../../components/changes/key-table";
import { PUBLISHING_ROWS } from "../../components/hosted-cluster/publishing-keys";
import type { PublishedService } from "../../components/hypershift/hosted-cluster-api";
import { type JsonObject, withoutEmpty } from "../../components/input/json";
import type { Later } from "../../components/input/paths";
import { KUBECONFIG_ENTRY } from "./infra-kubeconfig";
import type { KubeVirtClusterSettings, KubeVirtPoolSettings } from "./settings";
import type { KubeVirtClusterSpec, KubeVirtPoolSpec } from "./spec";

const KUBEVIRT = "platform.kubevirt";

type ClusterKeys = KubeVirtClusterSettings & {
  baseDomain: unknown;
  objectNames?: { cloudCredentials?: string };
  overrides?: JsonObject;
};

interface ClusterContext {
  readonly services: Later<PublishedService[]>;
  readonly credentialsSecret?: string;
}

const cluster = new Rows<KubeVirtClusterSpec, ClusterContext>();

// The CRD calls these fields immutable, but compares them only if both the old and the new spec have them. So the API
// lets them be added and removed, and only these rules stop that.
export const KUBEVIRT_CLUSTER_KEYS = new KeyTable<ClusterKeys, ClusterContext>({
  baseDomain: cluster.converted(
    `${KUBEVIRT}.baseDomainPassthrough`,
    refused({
      unset: false,
      reason: "that is its `baseDomainPassthrough`, which is fixed at creation and true only with no base domain",
    }),
    { write: (baseDomain) => (baseDomain ? undefined : true), read: false },
  ),
  infraCluster: {
    namespace: cluster.same(
      `${KUBEVIRT}.credentials.infraNamespace`,
      refused({ reason: "the VMs cannot move, and would be left behind" }),
    ),
    kubeconfig: outsideSpec(
      "free for the same server: see [another cluster for the VMs](kubevirt.md#another-cluster-for-the-vms)",
    ),
  },
  objectNames: {
    cloudCredentials: cluster.converted(`${KUBEVIRT}.credentials.infraKubeConfigSecret`, "refused", {
      write: (_, { credentialsSecret: name }) => (name ? { name, key: KUBECONFIG_ENTRY } : undefined),
      read: (secret) => secret?.name,
    }),
  },
  storageDriver: cluster.converted(`${KUBEVIRT}.storageDriver`, refused({ unset: { type: "Default" } }), {
    write(driver) {
      if (!driver) return undefined;
      const { type, ...manual } = driver;
      return Object.keys(withoutEmpty(manual)).length > 0 ? { type: "Manual", manual } : { type: type ?? "Default" };
    },
    read: (driver) => driver && (driver.type === "Manual" ? driver.manual : { type: driver.type }),
  }),
  externalDnsDomain: via("services"),
  routerLoadBalancer: outsideSpec("makes or deletes the load balancer and its DNS record"),
  ...PUBLISHING_ROWS,
  vmPatch: outsideSpec("rolls the nodes of every pool; under `InPlace`, reaches new nodes only"),
  // The operator or its webhook chooses this id, so leaving it out is never a change.
  overrides: cluster.overridden(`${KUBEVIRT}.generateID`, refused({ allows: (_, wanted) => wanted === undefined })),
});

const pool = new Rows<KubeVirtPoolSpec>();

const VOLUME = `${KUBEVIRT}.rootVolume` as const;

// Every field is part of the machine template. The API server fills in the `unset` values, so writing one changes nothing.
export const KUBEVIRT_POOL_KEYS = new KeyTable<KubeVirtPoolSettings>({
  cores: pool.same(`${KUBEVIRT}.compute.cores`, "machines"),
  memory: pool.same(`${KUBEVIRT}.compute.memory`, "machines"),
  qosClass: pool.same(
    `${KUBEVIRT}.compute.qosClass`,
    { effect: "machines", unset: "Burstable" },
    { usual: "Burstable" },
  ),
  rootVolume: {
    size: [
      pool.converted(`${VOLUME}.type`, "free", { write: () => "Persistent", read: false }),
      pool.same(`${VOLUME}.persistent.size`, "machines"),
    ],
    storageClass: pool.same(`${VOLUME}.persistent.storageClass`, "machines"),
    accessModes: pool.same(`${VOLUME}.persistent.accessModes`, "machines"),
    volumeMode: pool.same(`${VOLUME}.persistent.volumeMode`, "machines"),
    cacheStrategy: pool.same(`${VOLUME}.cacheStrategy.type`, { effect: "machines", unset: "None" }),
    containerDiskImage: pool.same(`${VOLUME}.diskImage.containerDiskImage`, "machines"),
  },
  additionalNetworks: pool.converted(`${KUBEVIRT}.additionalNetworks`, "machines", {
    write: (names) => names?.map((name) => ({ name })),
    read: (networks) => networks?.map(({ name }) => name),
  }),
  attachDefaultNetwork: pool.same(
    `${KUBEVIRT}.attachDefaultNetwork`,
    { effect: "machines", unset: true },
    { read: (isAttached) => (isAttached === false ? false : undefined) },
  ),
  networkInterfaceMultiqueue: pool.same(
    `${KUBEVIRT}.networkInterfaceMultiqueue`,
    { effect: "machines", unset: "Enable" },
    { usual: "Enable" },
  ),
  hostDevices: pool.same(`${KUBEVIRT}.hostDevices`, "machines"),
  vmNodeSelector: pool.same(`${KUBEVIRT}.nodeSelector`, "machines"),
  vmPatch: outsideSpec("rolls nodes; under `InPlace`, reaches new nodes only"),
  annotations: outsideSpec(),
});
