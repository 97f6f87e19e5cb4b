import type { z } from "zod";
import { cidr, cidrsOverlap, isIpv6 } from "../../components/input/addresses";
import { oneOf } from "../../components/input/fields";
import { optional, type Validator, section, withDefault } from "../../components/input/schema";
import { idField, parseId, sameId } from "./ids";
import { groupName } from "./settings";

const DEFAULT_VNET_PREFIX = "10.0.0.0/16";

/** The share of the egress address's ports that each node gets, as with the CLI. */
export const OUTBOUND_PORTS_PER_NODE = 1024;

const SMALLEST_SUBNET_BITS = 29;
const USUAL_SUBNET_BITS = 24;

const bitsOf = (prefix: string): number => Number(prefix.split("/")[1]);

const prefix = cidr.refine((network) => !isIpv6(network) && bitsOf(network) <= SMALLEST_SUBNET_BITS, {
  error: `is not an IPv4 network of /${SMALLEST_SUBNET_BITS} or larger. Write one such as ${DEFAULT_VNET_PREFIX}.`,
});

export const networkShape = {
  resourceGroup: optional(
    groupName,
    "An existing resource group for everything, in place of three new ones. It is never deleted.",
  ),
  vnetID: optional(idField("network:VirtualNetwork"), "An existing VNet."),
  subnetID: optional(idField("network:Subnet"), "An existing subnet for the nodes. Its VNet is then the cluster's."),
  securityGroupID: optional(idField("network:NetworkSecurityGroup"), "An existing network security group."),
  privateZoneID: optional(
    idField("privatedns:PrivateZone"),
    "An existing private zone of the cluster's domain. If the VNet exists too, you link the two.",
  ),
  publicIPID: optional(idField("network:PublicIPAddress"), "An existing Standard, static address for egress."),
  loadBalancer: withDefault(
    oneOf(["create", "existing"]),
    "create",
    "With `existing`, the balancer that is named after the infra id is in `resourceGroup` already, with its address.",
  ),
  vnetPrefix: optional(prefix, "The addresses of a new VNet. They are 10.0.0.0/16 unless set."),
  subnetPrefix: optional(prefix, "The addresses of a new subnet. In a new VNet they are its first /24 unless set."),
};

export type NetworkSettings = z.output<z.ZodObject<typeof networkShape>>;

export function vnetIdOfSubnet(subnetID: string): string {
  return parseId("network:VirtualNetwork", subnetID.split("/").slice(0, -2).join("/")).id;
}

/** The address prefixes of the VNet and the subnet that the stack makes. A supplied VNet or subnet has none here. */
export function prefixesOf(settings: NetworkSettings): { vnet?: string; subnet?: string } {
  const { vnetID, subnetID, vnetPrefix: vnet = DEFAULT_VNET_PREFIX, subnetPrefix } = settings;
  if (vnetID || subnetID) return { subnet: subnetPrefix };
  return { vnet, subnet: subnetPrefix ?? `${vnet.split("/")[0]}/${Math.max(bitsOf(vnet), USUAL_SUBNET_BITS)}` };
}

export function validateNetwork(settings: NetworkSettings, validator: Validator): void {
  const { resourceGroup, vnetID, subnetID, publicIPID, loadBalancer, vnetPrefix, subnetPrefix } = settings;
  const unused = (key: string, cause: string): void =>
    validator.refuse(key, `has no effect with ${cause}. Remove one of the two.`);
  if (vnetPrefix && (vnetID || subnetID)) unused("vnetPrefix", "an existing VNet");
  if (subnetPrefix && subnetID) unused("subnetPrefix", "subnetID");
  if (loadBalancer === "existing" && publicIPID) unused("publicIPID", "an existing load balancer");
  if (loadBalancer === "existing" && !resourceGroup)
    validator.refuse("resourceGroup", "is required with `loadBalancer: existing`. Name the balancer's group.");
  if (vnetID && !subnetID && !subnetPrefix)
    validator.refuse("subnetID", "is required with vnetID. Name a subnet, or set subnetPrefix to have one made.");
  if (validator.valid("vnetID", "subnetID") && vnetID && subnetID && !sameId(vnetIdOfSubnet(subnetID), vnetID))
    validator.refuse("subnetID", "is in another VNet than vnetID. Correct one of them.");
  if (!validator.valid("vnetPrefix", "subnetPrefix")) return;
  const { vnet, subnet } = prefixesOf(settings);
  if (vnet && subnet && (!cidrsOverlap(vnet, subnet) || bitsOf(subnet) < bitsOf(vnet)))
    validator.refuse("subnetPrefix", `${subnet} is not inside the VNet's ${vnet}. Change it, or vnetPrefix.`);
}

export const networkSchema = section(networkShape, validateNetwork);

const LONGEST_VNET_NAME = 64;
/** A security group's name may have 80 characters, of which the suffix `-nsg` takes four. */
const LONGEST_OTHER_NAME = 76;

/** Network resources are named `<cluster>-<infra id>`. If that fits the tightest limit on names, it fits the others. */
export function nameLengthProblem(clusterName: string, infraID: string, network: NetworkSettings): string | undefined {
  const { vnetID, subnetID, resourceGroup, securityGroupID, privateZoneID } = network;
  const makesVnet = !vnetID && !subnetID;
  if (!makesVnet && resourceGroup && securityGroupID && privateZoneID) return undefined;
  const { length } = `${clusterName}-${infraID}`;
  const [limit, part] = makesVnet ? [LONGEST_VNET_NAME, "a VNet's name"] : [LONGEST_OTHER_NAME, "its network's names"];
  if (length <= limit) return undefined;
  return (
    `the name is too long for Azure: with its infra id it has ${length} characters, and ${part} may have ` +
    `${limit}. Shorten the name by ${length - limit}, or set a shorter infraID.`
  );
}
