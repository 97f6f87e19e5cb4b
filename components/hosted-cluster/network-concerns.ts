import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { clusterField, clusterList } from "../hypershift/hosted-cluster-api";
import { cidrsOverlap, isInNetwork, isIpv6, MOST_COMPARED_NETWORKS, parseCidr } from "../input/addresses";
import { type Concern, refusedIfNew, warning } from "../input/concerns";
import { valueAt } from "../input/json";
import type { ClusterSettings, PlatformDefaults } from "./settings";

export type NetworkSettings = Pick<ClusterSettings, "networking" | "overrides">;

export interface Network {
  /** The key that gives it, below the cluster. */
  readonly key: string;
  readonly cidr: string;
  /** The size of each node's part of a pod network, where `overrides` give one. */
  readonly hostPrefix?: number;
}

const LISTS = ["clusterNetwork", "serviceNetwork", "machineNetwork"] as const;

const ADVERTISE_ADDRESS = "networking.apiServer.advertiseAddress";
const OVN_CONFIG = "operatorConfiguration.clusterNetworkOperator.ovnKubernetesConfig";

/** The defaults of the cluster network operator, each with the fields of `ovnKubernetesConfig` that move it. */
const OVN_SUBNETS = [
  { use: "join", cidr: "100.64.0.0/16", movedBy: ["ipv4.internalJoinSubnet", "v4InternalSubnet"] },
  { use: "join", cidr: "fd98::/64", movedBy: ["ipv6.internalJoinSubnet", "v6InternalSubnet"] },
  { use: "transit switch", cidr: "100.88.0.0/16", movedBy: ["ipv4.internalTransitSwitchSubnet"] },
  { use: "transit switch", cidr: "fd97::/64", movedBy: ["ipv6.internalTransitSwitchSubnet"] },
  { use: "masquerade", cidr: "169.254.0.0/17", movedBy: [] },
  { use: "masquerade", cidr: "fd69::/112", movedBy: [] },
] as const;

const PODMAN_NETWORK = "10.88.0.0/16";

function isCidr(value: unknown): value is string {
  return typeof value === "string" && (isIpv6(value) ? ipaddr.IPv6 : ipaddr.IPv4).isValidCIDR(value);
}

/** One list of networks as the HostedCluster will have it, which is after `overrides`. */
export function networksOf(
  { networking, overrides }: NetworkSettings,
  list: (typeof LISTS)[number],
  defaults: PlatformDefaults = {},
): Network[] {
  const key = `networking.${list}` as const;
  const overridden = clusterField(overrides, key);
  if (overridden === undefined) {
    const given = networking[list] ?? (list === "machineNetwork" ? defaults.machineNetwork : undefined);
    return (given ?? []).map((cidr) => ({ key, cidr }));
  }
  return clusterList(overrides, key).flatMap((entry) => {
    const cidr = valueAt(entry, "cidr");
    const hostPrefix = Number(valueAt(entry, "hostPrefix")) || undefined;
    return isCidr(cidr) ? [{ key: `overrides.${key}`, cidr, hostPrefix }] : [];
  });
}

export function networkTypeOf({ networking, overrides }: NetworkSettings): { key: string; type: unknown } {
  const key = "networking.networkType";
  const overridden = clusterField(overrides, key);
  if (overridden === undefined) return { key, type: networking.networkType };
  return { key: `overrides.${key}`, type: overridden ?? "OVNKubernetes" };
}

function startsWithIpv6(settings: NetworkSettings): boolean {
  return isIpv6(networksOf(settings, "clusterNetwork")[0]?.cidr ?? "");
}

/** The address at which each node's own proxy offers the API to pods. */
export function advertiseAddress(settings: NetworkSettings): string {
  const given = clusterField(settings.overrides, ADVERTISE_ADDRESS);
  if (typeof given === "string" && isIP(given)) return given;
  return startsWithIpv6(settings) ? "fd00::1" : "172.20.0.1";
}

/**
 * Finds where a pod, service or node network overlaps addresses that a cluster reserves. Without `settings`, it assumes
 * a standalone cluster with OVNKubernetes, whose nodes have no local address for the API.
 */
export function reservedRangeConcerns(key: string, cidr: string, settings?: NetworkSettings): Concern[] {
  const concerns =
    !settings || networkTypeOf(settings).type === "OVNKubernetes" ? ovnConcerns(key, cidr, settings) : [];
  if (settings && isInNetwork(advertiseAddress(settings), cidr)) {
    const message =
      `${cidr} holds ${advertiseAddress(settings)}, the address at which every node offers the API to its pods. ` +
      `Choose another network, or move that address with \`overrides.${ADVERTISE_ADDRESS}\`.`;
    concerns.push(refusedIfNew(key, message));
  }
  if (cidrsOverlap(cidr, PODMAN_NETWORK)) {
    const message =
      `${cidr} overlaps ${PODMAN_NETWORK}, Podman's default network. A node on which Podman starts a container in ` +
      "it can no longer reach those addresses. Choose another network.";
    concerns.push(warning(key, message));
  }
  return concerns;
}

function ovnConcerns(key: string, cidr: string, settings?: NetworkSettings): Concern[] {
  return OVN_SUBNETS.flatMap(({ use, cidr: usual, movedBy }) => {
    const moved = movedBy.map((field) => clusterField(settings?.overrides, `${OVN_CONFIG}.${field}`)).find(isCidr);
    const subnet = moved ?? usual;
    if (!cidrsOverlap(cidr, subnet)) return [];
    const orMove = settings && movedBy[0] ? `, or move that subnet with \`overrides.${OVN_CONFIG}.${movedBy[0]}\`` : "";
    return refusedIfNew(
      key,
      `${cidr} overlaps ${subnet}, which OVNKubernetes keeps as its ${use} subnet. Choose another network${orMove}.`,
    );
  });
}

/**
 * For each IP family, how many nodes can get a range of the pod network. The list is empty for plugins other than
 * OVNKubernetes, which divide the network in their own way.
 */
export function podRanges(settings: NetworkSettings): { key: string; networks: string; count: number }[] {
  if (networkTypeOf(settings).type !== "OVNKubernetes") return [];
  return [false, true].flatMap((ipv6) => {
    const family = networksOf(settings, "clusterNetwork").filter(({ cidr }) => isIpv6(cidr) === ipv6);
    const parts = family.map(({ cidr, hostPrefix = ipv6 ? 64 : 23 }) => ({
      text: `${cidr} (at /${hostPrefix} per node)`,
      count: Math.floor(2 ** (hostPrefix - parseCidr(cidr)[1])),
    }));
    const count = parts.reduce((total, part) => total + part.count, 0);
    return family[0] ? { key: family[0].key, networks: parts.map(({ text }) => text).join(" with "), count } : [];
  });
}

/** What is wrong with a cluster's `networking`, as it is after `overrides`. */
export function networkConcerns(settings: NetworkSettings, defaults: PlatformDefaults = {}): Concern[] {
  const lists = LISTS.map((list) => networksOf(settings, list, defaults));
  return [
    ...lists.flat().flatMap(({ key, cidr }) => reservedRangeConcerns(key, cidr, settings)),
    ...overlapConcerns(lists.flat()),
    ...familyConcerns(settings, lists),
    ...networkTypeConcerns(settings),
    ...podRanges(settings)
      .filter(({ count }) => count === 0)
      .map(({ key, networks }) =>
        refusedIfNew(key, `${networks} is smaller than the range of a single node. Give a larger network.`),
      ),
  ];
}

/** A validation has already compared the `networking` keys, so any overlap found here involves `overrides`. */
function overlapConcerns(networks: Network[]): Concern[] {
  return networks.flatMap(({ key, cidr }, position) =>
    networks
      .slice(0, Math.min(position, MOST_COMPARED_NETWORKS))
      .filter((other) => cidrsOverlap(cidr, other.cidr))
      .map((other) =>
        refusedIfNew(key, `${cidr} overlaps ${other.cidr} of ${other.key}. Choose networks that are apart.`),
      ),
  );
}

/** The operator wants one IP family for the first network of each list and for the API's address. */
function familyConcerns(settings: NetworkSettings, lists: Network[][]): Concern[] {
  const differs = (value: string): boolean => isIpv6(value) !== startsWithIpv6(settings);
  const concerns = lists
    .flatMap((networks) => networks.slice(0, 1))
    .filter(({ cidr }) => differs(cidr))
    .map(({ key }) =>
      refusedIfNew(key, "starts with another IP family than clusterNetwork. Put the same family first in each list."),
    );
  const given = clusterField(settings.overrides, ADVERTISE_ADDRESS) ?? advertiseAddress(settings);
  if (typeof given !== "string" || !isIP(given) || differs(given)) {
    const family = startsWithIpv6(settings) ? "IPv6" : "IPv4";
    const message = `must be an ${family} address, since clusterNetwork starts with that family.`;
    concerns.push(refusedIfNew(`overrides.${ADVERTISE_ADDRESS}`, message));
  }
  return concerns;
}

function networkTypeConcerns(settings: NetworkSettings): Concern[] {
  const { key, type } = networkTypeOf(settings);
  if (type !== "OpenShiftSDN") return [];
  const message =
    "is OpenShiftSDN, with which the operator installs no release above 4.10 and upgrades no cluster to another " +
    "minor release. Use OVNKubernetes for a new cluster.";
  return [refusedIfNew(key, message)];
}
