import { networksOf } from "../../../components/hosted-cluster/network-concerns";
import { cidrsOverlap } from "../../../components/input/addresses";
import { type Concern, refusedIfNew } from "../../../components/input/concerns";
import type { CommonConfig } from "../../../components/platform/config";
import type { BastionSettings } from "../hosts/settings";
import { infraEnvConcerns, placed } from "../infra-env-concerns";
import * as networks from "../static-networks";
import { type AgentClusterConfig, type HostBasics, wayToBoot } from "./cluster-schema";

/** On libvirt, a pool has no `hosts` of its own. */
type Cluster = Omit<AgentClusterConfig, "nodePools"> & {
  nodePools: Record<string, { arch: string; hosts?: Record<string, HostBasics> }>;
};

type Stack = Pick<CommonConfig, "sshKey"> & { agent: object; clusters: Record<string, Cluster> };

type Host = HostBasics & networks.NetworkedHost & { readonly arch: string };

/** Pairs each cluster with its key, such as `clusters.web`. The functions in this file take that key as `at`. */
function byPath(clusters: Stack["clusters"]): [at: string, cluster: Cluster][] {
  return Object.entries(clusters).map(([key, cluster]) => [`clusters.${key}`, cluster]);
}

function hostsOf(at: string, { nodePools }: Cluster): Host[] {
  return Object.entries(nodePools).flatMap(([pool, { arch, hosts = {} }]) =>
    Object.entries(hosts).map(([hostname, host]) => ({
      ...host,
      arch,
      name: hostname,
      key: `${at}.nodePools.${pool}.hosts.${hostname}`,
    })),
  );
}

function isPower(host: Host): boolean {
  return wayToBoot(host).startsWith("power");
}

/** Maps the InfraEnv arguments that do not come from `discovery` to their keys in the stack file. */
export function infraEnvKeys(at: string, cluster: Cluster): Record<string, string> {
  return {
    sshKey: cluster.sshKey ? `${at}.sshKey` : "sshKey",
    proxy: `${at}.proxy`,
    additionalTrustBundle: `${at}.additionalTrustBundle`,
    ...Object.fromEntries(hostsOf(at, cluster).map((host) => [`staticHosts.${host.name}`, host.key])),
  };
}

/** The concerns about a cluster's discovery images. In a Pulumi run, each InfraEnv reports them itself. */
function discoveryConcerns(at: string, cluster: Cluster, stack: Stack): Concern[] {
  const { discovery, nodePools, proxy, additionalTrustBundle } = cluster;
  if (!discovery.enabled || Object.keys(nodePools).length === 0) return [];
  const sshKey = (cluster.sshKey ?? stack.sshKey) || undefined;
  const concerns = infraEnvConcerns({ ...discovery, sshKey, proxy, additionalTrustBundle });
  return placed(concerns, `${at}.discovery`, infraEnvKeys(at, cluster));
}

/** The concerns about the hosts of one cluster. */
export function clusterHostConcerns(at: string, cluster: Cluster): Concern[] {
  const hosts = hostsOf(at, cluster);
  const withBmc = new Set(hosts.flatMap((host) => (host.bmc ? host.arch : [])));
  const message =
    "boots over the network the image that `bmc` hosts have, which registers no host without Metal3. Boot all Power hosts of a cluster in one of the two ways.";
  return [
    ...networks.duplicateConcerns(hosts),
    ...hosts.flatMap((host) => networks.addressConcerns(host, cluster)),
    ...hosts.filter((host) => isPower(host) && withBmc.has(host.arch)).map(({ key }) => refusedIfNew(key, message)),
  ];
}

/** Power hosts get addresses on the bastion's subnet, so the pod and service networks must not overlap it. */
function bastionConcerns(at: string, cluster: Cluster, { address, setUp }: BastionSettings): Concern[] {
  if (!hostsOf(at, cluster).some(isPower)) return [];
  const used: [network: string, what: string][] = [
    setUp ? [setUp.subnet, "agent.bastion.setUp.subnet"] : [`${address}/32`, "agent.bastion.address"],
    ...(setUp?.nameservers ?? []).map((server): [string, string] => [
      `${server}/32`,
      "agent.bastion.setUp.nameservers",
    ]),
  ];
  return (["clusterNetwork", "serviceNetwork"] as const).flatMap((list) =>
    networksOf(cluster, list).flatMap(({ cidr: own, key }) => {
      const [network, what] = used.find(([other]) => cidrsOverlap(own, other)) ?? [];
      const message = `${own} overlaps ${network} of ${what}, which the Power hosts use. Set a network that no machine uses.`;
      return network ? refusedIfNew(`${at}.${key}`, message) : [];
    }),
  );
}

/** The host concerns that take the whole stack to find. Each one's key is under a cluster. */
export function sharedHostConcerns({ agent, clusters }: Stack): Concern[] {
  const { bastion } = agent as { bastion?: BastionSettings };
  const all = byPath(clusters);
  return [
    ...networks.duplicatesAcross(all.map(([at, cluster]) => hostsOf(at, cluster))),
    ...all.flatMap(([at, cluster]) => (bastion ? bastionConcerns(at, cluster, bastion) : [])),
  ];
}

/** All concerns of the hosts and discovery images of a stack whose nodes are Agents. */
export function hostConcerns(stack: Stack): Concern[] {
  const own = byPath(stack.clusters).flatMap(([at, cluster]) => [
    ...discoveryConcerns(at, cluster, stack),
    ...clusterHostConcerns(at, cluster),
  ]);
  // A stack-wide key would give every cluster the same concern, so duplicates are dropped.
  const distinct = new Map(own.map((concern) => [`${concern.key} ${concern.message}`, concern]));
  return [...distinct.values(), ...sharedHostConcerns(stack)];
}
