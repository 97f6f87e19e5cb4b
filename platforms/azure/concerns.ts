import { apiCertificateConcerns } from "../../components/hosted-cluster/concerns";
import { networksOf, reservedRangeConcerns } from "../../components/hosted-cluster/network-concerns";
import type { ClusterSettings } from "../../components/hosted-cluster/settings";
import { cidrsOverlap } from "../../components/input/addresses";
import { type Concern, refusedIfNew, warning } from "../../components/input/concerns";
import { mostNodes } from "../../components/node-pool/pod-network";
import type { PoolSettings } from "../../components/node-pool/settings";
import { type Floor, FLOORS, operatorFloorConcerns, type OperatorOrigin, releaseFloorConcerns } from "./floors";
import type { VaultKey } from "./identity-settings";
import { AZURE_POOL_LIMITS } from "./machine-settings";
import { type NetworkSettings, OUTBOUND_PORTS_PER_NODE, prefixesOf } from "./network-settings";
import { hostnamesOf, type PublishingSettings, servicesOf } from "./publishing";

const PORTS_PER_ADDRESS = 64_000;

/** What Azure adds to a cluster's settings. */
export interface AzureChoices extends PublishingSettings {
  readonly clusterName: string;
  readonly network: NetworkSettings;
  /** The domain of the External DNS that the program installs. */
  readonly defaultDomain?: string;
  readonly keyVaultType?: VaultKey["keyVaultType"];
  readonly operator?: OperatorOrigin;
}

/** The concerns of a cluster on Azure. Their keys are relative to the cluster. */
export function azureClusterConcerns(settings: ClusterSettings, azure: AzureChoices): Concern[] {
  const { vnet, subnet } = prefixesOf(azure.network);
  const own = vnet ?? subnet;
  const api = servicesOf(azure.clusterName, azure, azure.defaultDomain).filter(
    ({ service }) => service === "APIServer",
  );
  return [
    ...floorConcerns(settings, azure),
    ...(own ? nodeNetworkConcerns(`network.${vnet ? "vnetPrefix" : "subnetPrefix"}`, own, settings) : []),
    ...apiCertificateConcerns(settings, hostnamesOf({ spec: { services: api } })),
  ];
}

/** The concerns for a VNet or a subnet whose addresses have another use in the cluster. */
export function nodeNetworkConcerns(key: string, cidr: string, settings: ClusterSettings): Concern[] {
  const clashes = [...networksOf(settings, "clusterNetwork"), ...networksOf(settings, "serviceNetwork")]
    .filter((other) => cidrsOverlap(cidr, other.cidr))
    .map((other) =>
      refusedIfNew(key, `${cidr} overlaps ${other.cidr} of ${other.key}. Choose networks that are apart.`),
    );
  return [...reservedRangeConcerns(key, cidr, settings), ...clashes];
}

/** Warns if the load balancer that the stack makes lacks outbound ports for the most nodes that the pools can reach. */
export function egressConcerns({ loadBalancer }: NetworkSettings, pools: readonly PoolSettings[]): Concern[] {
  const room = Math.floor(PORTS_PER_ADDRESS / OUTBOUND_PORTS_PER_NODE);
  const most = pools.reduce((total, pool) => total + mostNodes(pool, AZURE_POOL_LIMITS.defaultUpgradeType), 0);
  if (loadBalancer === "existing" || most <= room) return [];
  return [
    warning(
      "nodePools",
      `the pools can reach ${most} nodes when they scale up or roll, and the egress address has ports for ${room}. ` +
        "Azure refuses each further node. Add an address to the load balancer's outbound rule, or give each node fewer ports there.",
    ),
  ];
}

function floorConcerns({ release }: ClusterSettings, azure: AzureChoices): Concern[] {
  const used: (Floor | false)[] = [
    FLOORS.cluster,
    azure.topology !== "Public" && FLOORS.topology,
    azure.oauthPublishing === "LoadBalancer" && FLOORS.oauth,
    azure.keyVaultType === "KeyVault" && FLOORS.kms,
    azure.keyVaultType === "ManagedHSM" && FLOORS.managedHsm,
  ];
  return used.flatMap((floor) =>
    floor ? [...releaseFloorConcerns(floor, release), ...operatorFloorConcerns(floor, azure.operator)] : [],
  );
}

/** The concerns of a pool on Azure. Their keys are relative to the pool. */
export function azurePoolConcerns({ autoScaling }: PoolSettings, operator?: OperatorOrigin): Concern[] {
  return autoScaling?.min === 0 ? operatorFloorConcerns(FLOORS.emptyPool, operator, "autoScaling.min") : [];
}
