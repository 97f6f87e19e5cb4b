import { CSV, OPERATOR_GROUP, SUBSCRIPTION } from "../agent/engine-kinds";
import { schemalessCrd } from "../cluster/crds";
import { applyWithStatus } from "../cluster/openshift";
import { type KubeApi, NAMESPACE } from "../common/kubernetes";
import { INGRESS_CONTROLLER } from "../kubevirt/installation";
import { CATALOG_SOURCE, INSTALL_PLAN, MARKETPLACE, PACKAGE_MANIFEST } from "./kinds";

const NAMESPACES = [
  "openshift-config",
  "openshift-config-managed",
  "openshift-ingress",
  "openshift-ingress-operator",
  MARKETPLACE,
  "openshift-monitoring",
  "openshift-operators",
];

const CRDS = [
  schemalessCrd(OPERATOR_GROUP, { shortNames: ["og"] }),
  schemalessCrd(SUBSCRIPTION, { shortNames: ["sub", "subs"] }),
  schemalessCrd(CSV, { shortNames: ["csv", "csvs"] }),
  schemalessCrd(CATALOG_SOURCE, { shortNames: ["catsrc"] }),
  schemalessCrd(INSTALL_PLAN, { shortNames: ["ip"] }),
  schemalessCrd(PACKAGE_MANIFEST),
  schemalessCrd(INGRESS_CONTROLLER),
  schemalessCrd({ apiVersion: "route.openshift.io/v1", kind: "Route" }),
  schemalessCrd({ apiVersion: "user.openshift.io/v1", kind: "Group" }, { namespaced: false }),
];

/** Gives a bare API server the kinds and objects that a release's payload brings. */
export async function dressAsHostedOpenShift(api: KubeApi): Promise<void> {
  const namespaces = NAMESPACES.map((name) => ({ ...NAMESPACE, metadata: { name } }));
  await Promise.all([...CRDS, ...namespaces].map((object) => applyWithStatus(api, [object])));
  const metadata = { name: "global-operators", namespace: "openshift-operators" };
  await applyWithStatus(api, [{ ...OPERATOR_GROUP, metadata, spec: {} }]);
}
