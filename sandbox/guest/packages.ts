import type { Kind } from "../common/kubernetes";
import { type Cluster, minorNumber, versionOf } from "../simulator/objects";
import { ADDRESS_POOL, ARGO_CD, L2_ADVERTISEMENT, METALLB } from "./kinds";

// A few packages of Red Hat's catalog, after the bundles in openshift/metallb-operator, openshift/lvm-operator and
// redhat-developer/gitops-operator. The patch versions are made up.

export const INSTALL_MODES = ["OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"] as const;

export type InstallMode = (typeof INSTALL_MODES)[number];

export interface Package {
  readonly name: string;
  readonly defaultChannel: string;
  /** The version at the head of each channel. */
  readonly channels: Readonly<Record<string, string>>;
  readonly installModes: readonly InstallMode[];
  readonly suggestedNamespace: string;
  readonly deployment: string;
  readonly kinds: readonly (Kind & { readonly clusterScoped?: boolean })[];
}

const kindsOf = (apiVersion: string, ...kinds: string[]): Kind[] => kinds.map((kind) => ({ apiVersion, kind }));

/** Each minor release of OpenShift has its own catalog. */
export function packagesFor(cluster: Cluster): Package[] {
  const minor = minorNumber(versionOf(cluster.spec?.release.image ?? ""));
  return [
    {
      name: "metallb-operator",
      defaultChannel: "stable",
      channels: { stable: `4.${minor}.0` },
      installModes: ["AllNamespaces"],
      suggestedNamespace: "metallb-system",
      deployment: "metallb-operator-controller-manager",
      kinds: [
        METALLB,
        ADDRESS_POOL,
        L2_ADVERTISEMENT,
        ...kindsOf("metallb.io/v1beta1", "BGPAdvertisement", "BFDProfile", "Community"),
        ...kindsOf("metallb.io/v1beta2", "BGPPeer"),
      ],
    },
    {
      name: "lvms-operator",
      defaultChannel: `stable-4.${minor}`,
      channels: Object.fromEntries([minor - 1, minor].map((one) => [`stable-4.${one}`, `4.${one}.0`])),
      installModes: ["OwnNamespace", "SingleNamespace"],
      suggestedNamespace: minor < 20 ? "openshift-storage" : "openshift-lvm-storage",
      deployment: "lvms-operator",
      kinds: [
        ...kindsOf("lvm.topolvm.io/v1alpha1", "LVMCluster", "LVMVolumeGroup", "LVMVolumeGroupNodeStatus"),
        { apiVersion: "topolvm.io/v1", kind: "LogicalVolume", clusterScoped: true },
      ],
    },
    {
      name: "openshift-gitops-operator",
      defaultChannel: "latest",
      channels: { latest: "1.18.0", "gitops-1.18": "1.18.0", "gitops-1.17": "1.17.0" },
      installModes: ["AllNamespaces"],
      suggestedNamespace: "openshift-gitops-operator",
      deployment: "openshift-gitops-operator-controller-manager",
      kinds: [
        ARGO_CD,
        ...kindsOf("argoproj.io/v1alpha1", "Application", "ApplicationSet", "AppProject"),
        { apiVersion: "pipelines.openshift.io/v1alpha1", kind: "GitopsService", clusterScoped: true },
      ],
    },
  ];
}

export function csvName({ name }: Package, version: string): string {
  return `${name}.v${version}`;
}

export function isCsvOf({ name }: Package, csv: string): boolean {
  return csv.startsWith(`${name}.v`);
}

/** What a CSV and a PackageManifest both say of a package. */
export function describe(
  found: Package,
  version: string,
): { annotations: Record<string, string>; version: string; installModes: object[] } {
  return {
    annotations: { "operatorframework.io/suggested-namespace": found.suggestedNamespace },
    version,
    installModes: INSTALL_MODES.map((type) => ({ type, supported: found.installModes.includes(type) })),
  };
}
