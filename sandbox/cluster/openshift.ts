import { type KubeApi, type Manifest, refOf } from "../common/kubernetes";
import { eventually } from "../processes";
import { schemalessCrd } from "./crds";

const CLUSTER_VERSION = { apiVersion: "config.openshift.io/v1", kind: "ClusterVersion" };
const NETWORK = { apiVersion: "config.openshift.io/v1", kind: "Network" };

const CRDS = [
  schemalessCrd(CLUSTER_VERSION, { namespaced: false }),
  schemalessCrd(NETWORK, { namespaced: false }),
  schemalessCrd({ apiVersion: "route.openshift.io/v1", kind: "Route" }),
  ...["ServiceMonitor", "PodMonitor", "PrometheusRule"].map((kind) =>
    schemalessCrd({ apiVersion: "monitoring.coreos.com/v1", kind }),
  ),
];

const OBJECTS: Manifest[] = [
  { ...CLUSTER_VERSION, metadata: { name: "version" }, status: { desired: { version: "4.20.4" } } },
  { ...NETWORK, metadata: { name: "cluster" }, status: { networkType: "OVNKubernetes" } },
  {
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: "standard", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
    provisioner: "sandbox.example/none",
  },
  ...[0, 1, 2].map((index) => ({
    apiVersion: "v1",
    kind: "Node",
    metadata: {
      name: `worker-${index}`,
      labels: {
        "node-role.kubernetes.io/worker": "",
        "kubernetes.io/arch": "amd64",
        "kubevirt.io/schedulable": "true",
      },
    },
    status: {
      allocatable: { cpu: "96", memory: "192Gi" },
      addresses: [{ type: "InternalIP", address: `192.0.2.${10 + index}` }],
    },
  })),
];

/** Gives a bare API server the kinds and objects by which the checks know an OpenShift cluster. */
export async function dressAsOpenShift(api: KubeApi): Promise<void> {
  await applyWithStatus(api, [...CRDS, ...OBJECTS]);
}

/** Applies the objects in order. It tries each again until the server serves its kind. */
export async function applyWithStatus(api: KubeApi, objects: readonly Manifest[]): Promise<void> {
  for (const { status, ...object } of objects) {
    const ref = refOf(object);
    await eventually(`${ref.kind} ${ref.name}`, 30, () =>
      api.apply(ref, JSON.stringify(object), "sandbox").then(() => true),
    );
    if (status) await api.mergePatch(ref, { status }, "status");
  }
}
