// The SDK is an optional dependency, so it is loaded only when a stack uses OpenStack.

export const sdk = {
  provider: () => require("@pulumi/openstack/provider") as typeof import("@pulumi/openstack/provider"),
  image: () => require("@pulumi/openstack/images/image") as typeof import("@pulumi/openstack/images/image"),
  recordSet: () => require("@pulumi/openstack/dns/recordSet") as typeof import("@pulumi/openstack/dns/recordSet"),
  floatingIp: () =>
    require("@pulumi/openstack/networking/floatingIp") as typeof import("@pulumi/openstack/networking/floatingIp"),
};
