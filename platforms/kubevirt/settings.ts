import { publishingShape } from "../../components/hosted-cluster/publishing";
import type { ClusterSettings, PlatformDefaults } from "../../components/hosted-cluster/settings";
import {
  annotations,
  boolean,
  dnsLabel,
  domain,
  imageReference,
  integer,
  labelKey,
  labels,
  matching,
  objectName,
  oneOf,
  text,
} from "../../components/input/fields";
import {
  fileFor,
  listOf,
  optional,
  required,
  section,
  type SettingsOf,
  uniqueValues,
  type Validator,
  withDefault,
} from "../../components/input/schema";
import { size } from "../../components/input/units";
import type { PoolLimits } from "../../components/node-pool/settings";
import { infraKubeconfig } from "./infra-kubeconfig";
import { VM_PATCH_ANNOTATION, vmPatch } from "./vm-patch";

export const KUBEVIRT_DEFAULTS: PlatformDefaults = { findsBaseDomain: true };

export const KUBEVIRT_POOL_LIMITS: PoolLimits = { architectures: ["amd64", "s390x"], defaultUpgradeType: "Replace" };

const MOST_NETWORKS = 20;
const MOST_DEVICES = 10;

const group = optional(text, "Pairs storage classes with the snapshot class that has the same group.");

const storageDriverShape = {
  type: optional(
    oneOf(["Default", "Manual", "None"]),
    "It is Manual with a mapping. Default offers the default StorageClass of the cluster that runs the VMs, and None offers none.",
  ),
  storageClassMapping: optional(
    listOf(
      section({
        infraStorageClassName: required(objectName, "A StorageClass of the cluster that runs the VMs."),
        guestStorageClassName: required(objectName, "Its name in the hosted cluster."),
        group,
      }),
    ),
    "The StorageClasses that the hosted cluster gets.",
  ),
  volumeSnapshotClassMapping: optional(
    listOf(
      section({
        infraVolumeSnapshotClassName: required(objectName, "A VolumeSnapshotClass of the cluster that runs the VMs."),
        guestVolumeSnapshotClassName: required(objectName, "Its name in the hosted cluster."),
        group,
      }),
    ),
    "The VolumeSnapshotClasses that the hosted cluster gets.",
  ),
};

function validateStorageDriver(driver: SettingsOf<typeof storageDriverShape>, validator: Validator): void {
  if (!validator.valid("type", "storageClassMapping", "volumeSnapshotClassMapping")) return;
  const { type, storageClassMapping: classes = [], volumeSnapshotClassMapping: snapshots = [] } = driver;
  const hasMapping = classes.length + snapshots.length > 0;
  if (hasMapping && type && type !== "Manual")
    validator.refuse("type", `${type} ignores the mappings. Remove it, or remove them.`);
  if (!hasMapping && type === "Manual")
    validator.refuse("storageClassMapping", "is required with `type: Manual`. Add it, or set None.");
  const requireUnique = uniqueValues(validator);
  classes.forEach(({ guestStorageClassName: name }, at) =>
    requireUnique(`StorageClass ${name}`, `storageClassMapping.${at}`),
  );
  snapshots.forEach(({ guestVolumeSnapshotClassName: name }, at) =>
    requireUnique(`VolumeSnapshotClass ${name}`, `volumeSnapshotClassMapping.${at}`),
  );
}

export const kubevirtClusterShape = {
  infraCluster: optional(
    section({
      namespace: required(dnsLabel, "The namespace for the VMs in that cluster. It must exist."),
      kubeconfig: optional(
        infraKubeconfig,
        "A kubeconfig for that cluster, with its credentials inside. Required unless its Secret is supplied.",
      ),
      kubeconfigFile: fileFor("kubeconfig"),
    }),
    "Another cluster that runs the VMs, in place of the management cluster.",
  ),
  storageDriver: optional(
    section(storageDriverShape, validateStorageDriver),
    "Which storage of the cluster that runs the VMs the hosted cluster may use.",
  ),
  externalDnsDomain: optional(
    domain,
    "Publishes the control plane through Routes with names such as `api-<cluster>.<this domain>`, for External DNS.",
  ),
  ...publishingShape,
  routerLoadBalancer: withDefault(
    oneOf(["create", "none"]),
    "create",
    "With a `baseDomain`: whether the run makes a load balancer for the router and publishes `*.apps`.",
  ),
  vmPatch: optional(vmPatch, "A JSON patch for the VMs of every pool. It is applied before a pool's own."),
};

export type KubeVirtClusterSettings = SettingsOf<typeof kubevirtClusterShape>;

const USE_VM_PATCH = `has ${VM_PATCH_ANNOTATION}, which replaces nodes. Move its value to \`vmPatch\`, whose changes the preview forecasts.`;

type CommonSettings = Pick<ClusterSettings, "annotations" | "baseDomainPrefix" | "suppliedObjects"> & {
  baseDomain: unknown;
};

/** Compares KubeVirt's keys with those that a cluster has on every platform. */
export function validateWithCluster(settings: KubeVirtClusterSettings & CommonSettings, validator: Validator): void {
  const { infraCluster, suppliedObjects, baseDomain, baseDomainPrefix } = settings;
  if (
    infraCluster &&
    validator.valid("infraCluster", "suppliedObjects") &&
    !infraCluster.kubeconfig &&
    !suppliedObjects?.includes("cloudCredentials")
  )
    validator.refuse(
      "infraCluster.kubeconfig",
      "is required. Give it or kubeconfigFile, or list cloudCredentials in suppliedObjects.",
    );
  if (
    infraCluster &&
    validator.valid("infraCluster") &&
    !infraCluster.kubeconfig &&
    suppliedObjects?.includes("cloudCredentials") &&
    baseDomain &&
    settings.routerLoadBalancer === "create"
  )
    validator.refuse(
      "routerLoadBalancer",
      "needs infraCluster.kubeconfig, and that Secret is supplied. Set none, and make the load balancer yourself.",
    );
  if (validator.valid("baseDomain") && !baseDomain && baseDomainPrefix)
    validator.refuse(
      "baseDomainPrefix",
      "needs a `baseDomain`: the Route to a cluster without one ignores the prefix. Remove it, or set baseDomain.",
    );
  if (validator.valid("annotations") && settings.annotations?.[VM_PATCH_ANNOTATION] !== undefined)
    validator.refuse("annotations", USE_VM_PATCH);
}

// The operator builds the interface's name from the attachment's, and KubeVirt allows no dot there.
const NAME = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";

const networkName = matching(
  new RegExp(`^(${NAME}/)?${NAME}$`),
  "a network attachment such as vms/vlan-20. Write its namespace and name, which may hold no dot",
);

export const kubevirtPoolShape = {
  cores: withDefault(integer(1, 1024), 2, "The CPU cores of each VM."),
  memory: withDefault(size, "8Gi", "The memory that each VM sees."),
  qosClass: optional(
    oneOf(["Burstable", "Guaranteed"]),
    "Guaranteed reserves all of a VM's cores and memory on its node. It is Burstable unless set.",
  ),
  rootVolume: withDefault(
    section({
      size: withDefault(size, "32Gi", "Its size. The boot image needs 16Gi."),
      storageClass: optional(objectName, "Its StorageClass, in place of the default for VMs."),
      accessModes: optional(
        listOf(oneOf(["ReadWriteOnce", "ReadWriteMany", "ReadWriteOncePod"])),
        "Its access modes, in place of those of the class's StorageProfile. Live migration needs ReadWriteMany.",
      ),
      volumeMode: optional(
        oneOf(["Filesystem", "Block"]),
        "Its volume mode, in place of that of the class's StorageProfile.",
      ),
      cacheStrategy: optional(
        oneOf(["None", "PVC"]),
        "With PVC, the boot image is imported once and cloned for each VM. It is None unless set.",
      ),
      containerDiskImage: optional(imageReference, "A boot image in place of that of the release."),
    }),
    {},
    "The boot disk of each VM.",
  ),
  additionalNetworks: optional(
    listOf(networkName),
    "NetworkAttachmentDefinitions to attach, each as `<namespace>/<name>`.",
  ),
  attachDefaultNetwork: withDefault(boolean, true, "Whether each VM is on the pod network too."),
  networkInterfaceMultiqueue: optional(
    oneOf(["Enable", "Disable"]),
    "Whether each interface gets a queue per core. It is Enable unless set.",
  ),
  hostDevices: optional(
    listOf(
      section({
        deviceName: required(labelKey, "Its resource name, as KubeVirt's `permittedHostDevices` have it."),
        count: withDefault(integer(1, 1024), 1, "How many of them each VM gets."),
      }),
    ),
    "Devices of its node, such as GPUs, that each VM gets.",
  ),
  vmNodeSelector: optional(labels, "Labels of the nodes on which the VMs may run."),
  vmPatch: optional(vmPatch, "A JSON patch for the pool's VMs, for what no key can say."),
  annotations: optional(annotations, "Annotations for the NodePool."),
};

export type KubeVirtPoolSettings = SettingsOf<typeof kubevirtPoolShape>;

export function validatePool(pool: KubeVirtPoolSettings, validator: Validator): void {
  if (validator.valid("annotations") && pool.annotations?.[VM_PATCH_ANNOTATION] !== undefined)
    validator.refuse("annotations", USE_VM_PATCH);
  if (validator.valid("hostDevices") && (pool.hostDevices?.length ?? 0) > MOST_DEVICES)
    validator.refuse("hostDevices", `has over ${MOST_DEVICES} entries. Use \`count\` for devices of one kind.`);
  if (!validator.valid("additionalNetworks", "attachDefaultNetwork")) return;
  const { length } = pool.additionalNetworks ?? [];
  if (length > MOST_NETWORKS) validator.refuse("additionalNetworks", `has over ${MOST_NETWORKS} entries. Remove some.`);
  if (length === 0 && !pool.attachDefaultNetwork)
    validator.refuse(
      "attachDefaultNetwork",
      "is false, which leaves the VMs with no network. Remove it, or add additionalNetworks.",
    );
}
