import type { ClusterSettings } from "../../components/hosted-cluster/settings";
import type { Concern } from "../../components/input/concerns";
import type { AzureNetwork } from "./azure-network";
import { nodeNetworkConcerns } from "./concerns";
import { parseId, sameId } from "./ids";

/** Only Azure knows the addresses of a supplied subnet. */
export async function suppliedSubnetConcerns(
  { cloud, layout, settings, key }: AzureNetwork,
  cluster: ClusterSettings,
): Promise<Concern[]> {
  const subnet = settings.subnetID ? await cloud.findIfSignedIn(layout.subnet) : undefined;
  return [subnet?.addressPrefix, subnet?.addressPrefixes]
    .flat()
    .filter((prefix) => typeof prefix === "string")
    .flatMap((prefix) => nodeNetworkConcerns(`${key}.network.subnetID`, prefix, cluster));
}

export function checkNatSubnet({ cloud, key: clusterKey, existing }: AzureNetwork, id: string): void {
  const key = `${clusterKey}.privateLink.natSubnetID`;
  const place = parseId("network:Subnet", id);
  // The management cluster may be in another subscription, which this provider cannot read.
  if (!sameId(place.id, cloud.place("network:Subnet", place.names).id)) return;
  void cloud.inspect(key, "the subnet", async (report) => {
    if (await existing) return;
    const subnet = await cloud.find(place);
    if (!subnet)
      report.error(key, `${id} does not exist. Create it, or remove this key to have the operator make one.`);
    else if (subnet.privateLinkServiceNetworkPolicies !== "Disabled")
      report.error(
        key,
        "its privateLinkServiceNetworkPolicies are on, so it can hold no Private Link Service. Disable them.",
      );
  });
}
