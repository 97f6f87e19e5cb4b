import { schemalessCrd } from "../cluster/crds";
import { applyWithStatus } from "../cluster/openshift";
import type { Kind, KubeApi, Manifest } from "../common/kubernetes";

// The objects that OpenShift Virtualization 4.20 leaves in a cluster, after the API types of KubeVirt 1.6 and CDI 1.63.

export const KUBEVIRT: Kind = { apiVersion: "kubevirt.io/v1", kind: "KubeVirt" };
export const STORAGE_PROFILE: Kind = { apiVersion: "cdi.kubevirt.io/v1beta1", kind: "StorageProfile" };
export const INGRESS_CONFIG: Kind = { apiVersion: "config.openshift.io/v1", kind: "Ingress" };
export const INGRESS_CONTROLLER: Kind = { apiVersion: "operator.openshift.io/v1", kind: "IngressController" };
const CDI: Kind = { ...STORAGE_PROFILE, kind: "CDI" };

const CRDS = [
  schemalessCrd(KUBEVIRT),
  schemalessCrd(INGRESS_CONTROLLER),
  schemalessCrd(
    { apiVersion: "k8s.cni.cncf.io/v1", kind: "NetworkAttachmentDefinition" },
    { plural: "network-attachment-definitions" },
  ),
  ...[
    CDI,
    STORAGE_PROFILE,
    INGRESS_CONFIG,
    { apiVersion: "snapshot.storage.k8s.io/v1", kind: "VolumeSnapshotClass" },
  ].map((kind) => schemalessCrd(kind, { namespaced: false })),
];

const OBJECTS: Manifest[] = [
  ...["openshift-cnv", "openshift-ingress-operator"].map((name) => ({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name },
  })),
  {
    ...KUBEVIRT,
    metadata: { name: "kubevirt-kubevirt-hyperconverged", namespace: "openshift-cnv" },
    spec: { configuration: { developerConfiguration: { cpuAllocationRatio: 10 } } },
    status: { phase: "Deployed", observedKubeVirtVersion: "v1.6.0", defaultArchitecture: "amd64" },
  },
  {
    ...CDI,
    metadata: { name: "cdi-kubevirt-hyperconverged" },
    status: { phase: "Deployed", observedVersion: "v1.63.0" },
  },
  {
    ...STORAGE_PROFILE,
    metadata: { name: "standard" },
    status: {
      claimPropertySets: [
        { accessModes: ["ReadWriteMany"], volumeMode: "Block" },
        { accessModes: ["ReadWriteOnce"], volumeMode: "Filesystem" },
      ],
    },
  },
  { ...INGRESS_CONFIG, metadata: { name: "cluster" }, spec: { domain: "apps.management.example.com" } },
  // A new OpenShift cluster refuses wildcard routes. Here an administrator has allowed them.
  {
    ...INGRESS_CONTROLLER,
    metadata: { name: "default", namespace: "openshift-ingress-operator" },
    spec: { routeAdmission: { wildcardPolicy: "WildcardsAllowed" } },
  },
];

export async function installKubeVirt(api: KubeApi): Promise<void> {
  await applyWithStatus(api, [...CRDS, ...OBJECTS]);
}
