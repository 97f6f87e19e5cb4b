import type { ChangeRule } from "../../components/changes/rule";

const reason = "the API accepts the change, but the operator cannot apply it to a cluster that exists";

export const OPENSTACK_CLUSTER_RULES: readonly ChangeRule[] = [
  {
    key: "ingressFloatingIP",
    path: "platform.openstack.ingressFloatingIP",
    effect: "refused",
    reason: "the operator reads the address only once, and would ignore the change",
  },
  {
    key: "openstack.externalNetwork",
    inStack: true,
    path: "platform.openstack.externalNetwork",
    effect: "refused",
    reason,
  },
  { key: "dnsNameservers", path: "platform.openstack.managedSubnets", effect: "refused", reason },
  { key: "objectNames.cloudCredentials", path: "platform.openstack.identityRef", effect: "refused", reason },
  { key: "overrides.platform.openstack", path: "platform.openstack", effect: "refused", reason },
];

export const OPENSTACK_POOL_RULES: readonly ChangeRule[] = [
  { key: "flavor", path: "platform.openstack.flavor", effect: "machines" },
  { key: "image", otherKeys: ["imageName"], path: "platform.openstack.imageName", effect: "machines" },
  { key: "availabilityZone", path: "platform.openstack.availabilityZone", effect: "machines", ignoredInPlace: true },
  { key: "additionalPorts", path: "platform.openstack.additionalPorts", effect: "machines" },
];
