import type { ClusterSettings } from "../../components/hosted-cluster/settings";
import { poolField } from "../../components/hypershift/node-pool-api";
import { type Concern, refusedIfNew } from "../../components/input/concerns";
import { valueAt } from "../../components/input/json";
import type { Path } from "../../components/input/paths";
import type { PoolSettings } from "../../components/node-pool/settings";
import type { Cloud } from "./clouds";
import { credentialsConcerns } from "./cluster-credentials";
import type { OpenStackPoolSpec } from "./spec";

/** The stack's credentials raise no concern for a cluster whose Secret is supplied, since they never reach it. */
export function openstackClusterConcerns(
  settings: Pick<ClusterSettings, "suppliedObjects">,
  credentials: Cloud,
): Concern[] {
  return settings.suppliedObjects?.includes("cloudCredentials") ? [] : credentialsConcerns(credentials);
}

/** The operator writes the zone only into a MachineDeployment, and a pool that is upgraded in place has none. */
export function openstackPoolConcerns(
  { upgradeType, overrides }: Pick<PoolSettings, "upgradeType" | "overrides">,
  availabilityZone: string | undefined,
): Concern[] {
  const overridden = valueAt(overrides, "platform.openstack.availabilityZone" satisfies Path<OpenStackPoolSpec>);
  const zone = overridden === undefined ? availabilityZone : overridden;
  if (!zone || (poolField(overrides, "management.upgradeType") ?? upgradeType) !== "InPlace") return [];
  return [
    refusedIfNew(
      overridden ? "overrides.platform.openstack.availabilityZone" : "availabilityZone",
      "has no effect with `upgradeType: InPlace`: the operator leaves the zone of such a pool to the cloud. " +
        "Remove it, or use a pool with `upgradeType: Replace`.",
    ),
  ];
}
