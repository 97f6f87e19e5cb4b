import { withoutEmpty } from "../input/json";
import { CONFIG_MAP, type Kind, type Manifest } from "../kubernetes/objects";
import { OPERATOR_GROUP, SUBSCRIPTION } from "../olm/subscription";
import type { MceSettings } from "./settings";

export const MCE: Kind = { apiVersion: "multicluster.openshift.io/v1", kind: "MultiClusterEngine" };
export const ADD_ON: Kind = { apiVersion: "addon.open-cluster-management.io/v1alpha1", kind: "ManagedClusterAddOn" };
export const MANAGED_CLUSTER: Kind = { apiVersion: "cluster.open-cluster-management.io/v1", kind: "ManagedCluster" };

export const PACKAGE = "multicluster-engine";
export const ADD_ON_NAME = "hypershift-addon";
export const FLAGS_NAME = "hypershift-operator-install-flags";

export function operatorGroupManifest({ targetNamespace: namespace }: MceSettings): Manifest {
  return { ...OPERATOR_GROUP, metadata: { name: `${PACKAGE}-og`, namespace }, spec: { targetNamespaces: [namespace] } };
}

export function subscriptionManifest(settings: MceSettings): Manifest {
  const { targetNamespace, channel, source, sourceNamespace, installPlanApproval, startingCSV } = settings;
  return {
    ...SUBSCRIPTION,
    metadata: { name: PACKAGE, namespace: targetNamespace },
    spec: withoutEmpty({ name: PACKAGE, channel, source, sourceNamespace, installPlanApproval, startingCSV }),
  };
}

/** Lists only the components that the user set. MCE adds its defaults for the others to the object. */
export function mceManifest(settings: MceSettings): Manifest {
  const { targetNamespace, availabilityConfig, localClusterName, components = {} } = settings;
  const chosen = Object.keys(components)
    .sort()
    .map((name) => ({ name, enabled: components[name] }));
  return {
    ...MCE,
    metadata: { name: "multiclusterengine" },
    spec: withoutEmpty({
      targetNamespace,
      availabilityConfig,
      // The default is left out, because older versions of MCE do not know the field.
      localClusterName: localClusterName === "local-cluster" ? undefined : localClusterName,
      overrides: { components: chosen },
    }),
  };
}

export function flagsManifest(namespace: string, flags: readonly string[]): Manifest {
  return {
    ...CONFIG_MAP,
    metadata: { name: FLAGS_NAME, namespace },
    data: { installFlagsToAdd: flags.join(" "), installFlagsToRemove: "" },
  };
}
