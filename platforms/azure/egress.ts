import type { LoadBalancerArgs } from "@pulumi/azure-native/network";
import * as pulumi from "@pulumi/pulumi";
import { valueAt } from "../../components/input/json";
import type { Found } from "./azure-cloud";
import type { AzureResources } from "./azure-resources";
import { type ArmRef, parseId } from "./ids";
import type { NetworkLayout } from "./network-layout";
import { type NetworkSettings, OUTBOUND_PORTS_PER_NODE } from "./network-settings";
import { sdk } from "./sdk";

const IDLE_MINUTES = 4;

/** Inputs to ignore, since any update writes the whole load balancer and drops what the cloud controller added. */
const CREATE_ONLY = [
  "backendAddressPools",
  "frontendIPConfigurations",
  "inboundNatPools",
  "inboundNatRules",
  "loadBalancingRules",
  "outboundRules",
  "probes",
  "sku",
  "tags",
];

function balancerParts(id: string, name: string, addressId: string): Partial<LoadBalancerArgs> {
  return {
    sku: { name: "Standard" },
    frontendIPConfigurations: [{ name, privateIPAllocationMethod: "Dynamic", publicIPAddress: { id: addressId } }],
    backendAddressPools: [{ name }],
    probes: [{ name, protocol: "Http", port: 30595, requestPath: "/healthz", intervalInSeconds: 5, probeThreshold: 2 }],
    outboundRules: [
      {
        name,
        protocol: "All",
        frontendIPConfigurations: [{ id: `${id}/frontendIPConfigurations/${name}` }],
        backendAddressPool: { id: `${id}/backendAddressPools/${name}` },
        allocatedOutboundPorts: OUTBOUND_PORTS_PER_NODE,
        enableTcpReset: true,
        idleTimeoutInMinutes: IDLE_MINUTES,
      },
    ],
  };
}

function addressesOf({ frontendIPConfigurations: frontends }: Found): unknown[] {
  return Array.isArray(frontends) ? frontends.map((frontend) => valueAt(frontend, "publicIPAddress.id")) : [];
}

/** Declares the load balancer through which nodes reach the outside. Returns its address, unless that is supplied. */
export function declareEgress(
  network: EgressNetwork,
  resources: AzureResources,
): pulumi.Output<string | undefined> | undefined {
  const { loadBalancer, ownAddress } = network.layout;
  const { publicIPID, location, infraID } = network.settings;
  if (network.settings.loadBalancer === "existing")
    return void network.checkSupplied("loadBalancer", loadBalancer, "load-balancer");

  const after = [network.groupOf(loadBalancer.id)];
  const addressId = publicIPID ?? ownAddress.id;
  network.checkUnchanged("publicIPID", loadBalancer, addressId, addressesOf);
  const address = publicIPID
    ? void network.checkSupplied("publicIPID", parseId("network:PublicIPAddress", publicIPID), "egress-address")
    : resources.make("egress-address", ownAddress, { after }, ({ name, names, tags, opts }) => {
        const kind = { sku: { name: "Standard" }, publicIPAllocationMethod: "Static", publicIPAddressVersion: "IPv4" };
        const args = { ...names, ...kind, location, tags, idleTimeoutInMinutes: IDLE_MINUTES };
        return new (sdk.network().PublicIPAddress)(name, args, opts);
      });
  const createOptions = { after: [...after, address], ignoreChanges: CREATE_ONLY };
  void resources.make("load-balancer", loadBalancer, createOptions, ({ name, names, tags, opts }) => {
    const args = { ...balancerParts(loadBalancer.id, infraID, addressId), ...names, location, tags };
    return new (sdk.network().LoadBalancer)(name, args, opts);
  });
  return address && pulumi.output(address).apply(({ ipAddress }) => ipAddress);
}

/** The members of `AzureNetwork` that `declareEgress` needs. */
interface EgressNetwork {
  readonly layout: NetworkLayout;
  readonly settings: NetworkSettings & { readonly location: string; readonly infraID: string };
  groupOf(id: string): Promise<pulumi.Resource> | undefined;
  checkSupplied(setting: string, place: ArmRef, role: string): void;
  checkUnchanged(setting: string, place: ArmRef, wanted: string, read: (found: Found) => unknown): void;
}
