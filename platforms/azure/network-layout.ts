import { groupIdOf, parseId, type ArmRefOf, armRefOf } from "./ids";
import { type NetworkSettings, vnetIdOfSubnet } from "./network-settings";
import type { RoleScope } from "./workloads";

type Group = ArmRefOf<"resources:ResourceGroup">;

/** Where each part of a cluster's network is, whether it is made or supplied. The names are the CLI's. */
export interface NetworkLayout {
  /** The main group, which also gets the nodes. */
  readonly group: Group;
  /** The groups to make, by their role. */
  readonly newGroups: ReadonlyMap<string, Group>;
  readonly securityGroup: ArmRefOf<"network:NetworkSecurityGroup">;
  readonly vnet: ArmRefOf<"network:VirtualNetwork">;
  readonly subnet: ArmRefOf<"network:Subnet">;
  /** The name of a subnet that the stack makes in a supplied VNet, where `default` may be taken. */
  readonly ownSubnetName: string;
  readonly publicZone: ArmRefOf<"dns:Zone">;
  readonly privateZone: ArmRefOf<"privatedns:PrivateZone">;
  readonly zoneLink: ArmRefOf<"privatedns:VirtualNetworkLink">;
  /** Where the egress address is unless it is supplied. */
  readonly ownAddress: ArmRefOf<"network:PublicIPAddress">;
  readonly loadBalancer: ArmRefOf<"network:LoadBalancer">;
  readonly roleScopes: Readonly<Record<RoleScope, string>>;
}

export function networkLayout(
  subscription: string,
  settings: NetworkSettings & { clusterName: string; infraID: string; domain: string; publicZoneID: string },
): NetworkLayout {
  const { clusterName, infraID, resourceGroup, securityGroupID, subnetID, privateZoneID } = settings;
  const stem = `${clusterName}-${infraID}`;
  const newGroups = new Map<string, Group>();
  const groupFor = (role: string, ownName: string): Group => {
    const group = armRefOf(subscription, "resources:ResourceGroup", { resourceGroupName: resourceGroup ?? ownName });
    if (!resourceGroup) newGroups.set(role, group);
    return group;
  };

  const group = groupFor("group", stem);
  const securityGroup = securityGroupID
    ? parseId("network:NetworkSecurityGroup", securityGroupID)
    : armRefOf(subscription, "network:NetworkSecurityGroup", {
        ...groupFor("nsg-group", `${clusterName}-nsg-${infraID}`).names,
        networkSecurityGroupName: `${stem}-nsg`,
      });
  const vnetID = settings.vnetID ?? (subnetID && vnetIdOfSubnet(subnetID));
  const vnet = vnetID
    ? parseId("network:VirtualNetwork", vnetID)
    : armRefOf(subscription, "network:VirtualNetwork", {
        ...groupFor("vnet-group", `${clusterName}-vnet-${infraID}`).names,
        virtualNetworkName: stem,
      });
  const ownSubnetName = `${infraID}-nodes`;
  const subnet = subnetID
    ? parseId("network:Subnet", subnetID)
    : armRefOf(subscription, "network:Subnet", { ...vnet.names, subnetName: vnetID ? ownSubnetName : "default" });
  const privateZone = privateZoneID
    ? parseId("privatedns:PrivateZone", privateZoneID)
    : armRefOf(subscription, "privatedns:PrivateZone", { ...group.names, privateZoneName: settings.domain });
  const publicZone = parseId("dns:Zone", settings.publicZoneID);

  return {
    ...{ group, newGroups, securityGroup, vnet, subnet, ownSubnetName, publicZone, privateZone },
    zoneLink: armRefOf(subscription, "privatedns:VirtualNetworkLink", {
      ...privateZone.names,
      virtualNetworkLinkName: stem,
    }),
    ownAddress: armRefOf(subscription, "network:PublicIPAddress", { ...group.names, publicIpAddressName: infraID }),
    // The cloud controller and Cluster API find the balancer and its pool by the infra id.
    loadBalancer: armRefOf(subscription, "network:LoadBalancer", { ...group.names, loadBalancerName: infraID }),
    roleScopes: {
      main: group.id,
      nsg: groupIdOf(securityGroup.id),
      vnet: groupIdOf(vnet.id),
      "public-zone": groupIdOf(publicZone.id),
      "private-zone": groupIdOf(privateZone.id),
    },
  };
}
