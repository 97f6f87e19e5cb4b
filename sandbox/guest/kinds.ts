import { CSV } from "../agent/engine-kinds";
import type { Kind } from "../common/kubernetes";

export const DAEMON_SET: Kind = { apiVersion: "apps/v1", kind: "DaemonSet" };
export const CATALOG_SOURCE: Kind = { ...CSV, kind: "CatalogSource" };
export const INSTALL_PLAN: Kind = { ...CSV, kind: "InstallPlan" };
export const PACKAGE_MANIFEST: Kind = { apiVersion: "packages.operators.coreos.com/v1", kind: "PackageManifest" };
export const METALLB: Kind = { apiVersion: "metallb.io/v1beta1", kind: "MetalLB" };
export const ADDRESS_POOL: Kind = { ...METALLB, kind: "IPAddressPool" };
export const L2_ADVERTISEMENT: Kind = { ...METALLB, kind: "L2Advertisement" };
export const ARGO_CD: Kind = { apiVersion: "argoproj.io/v1beta1", kind: "ArgoCD" };

/** Every namespace may subscribe to the catalogs in this one. */
export const MARKETPLACE = "openshift-marketplace";
