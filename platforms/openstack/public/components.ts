// What another platform needs to make resources in OpenStack.

export { OpenStackCloud } from "../openstack-cloud";
