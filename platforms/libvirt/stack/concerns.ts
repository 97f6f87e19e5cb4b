import { networksOf, reservedRangeConcerns } from "../../../components/hosted-cluster/network-concerns";
import { cidrsOverlap } from "../../../components/input/addresses";
import { below, type Concern, refusedIfNew, warning } from "../../../components/input/concerns";
import { mapValues } from "../../../components/input/json";
import { agentFleetConcerns, hostConcerns } from "../../agent/public/settings";
import { labConcerns } from "../lab/concerns";
import { addressAt } from "../plan";
import { MASTER_MEMORY_MIB, WORKER_MEMORY_MIB } from "../settings";
import { asAgentCluster, type LibvirtClusterConfig } from "./cluster-schema";
import type { LibvirtConfig } from "./config";

const SUBNET_KEY = "libvirt.network.cidr";

/** The least memory that the assisted service adds to a node's minimum when it installs MCE itself. */
const MCE_GIB = 16;
/** The memory that a control plane's pods request. */
const CONTROL_PLANE_GIB = { SingleReplica: 8, HighlyAvailable: 18 };

/** The networks that a hosted cluster's own must not overlap, each with a description for messages. */
export function networksAround({ network, lab }: LibvirtConfig["libvirt"]): [user: string, cidr: string][] {
  const subnet: [string, string] = ["the VMs' subnet", network.cidr];
  if (!lab) return [subnet];
  const { clusterNetwork, serviceNetwork } = lab.networking;
  return [subnet, ["the lab's pods", clusterNetwork], ["the lab's services", serviceNetwork]];
}

/** The VMs' subnet is every hosted cluster's machine network, though no spec says so. */
function placeConcerns(cluster: LibvirtClusterConfig, libvirt: LibvirtConfig["libvirt"]): Concern[] {
  const reserved = reservedRangeConcerns("", libvirt.network.cidr, cluster).map((concern) => ({
    ...concern,
    message: `its nodes are in ${SUBNET_KEY}, and ${concern.message}`,
  }));
  // The schema has already refused overlaps in plain keys. This finds those that come from `overrides`.
  const own = (["clusterNetwork", "serviceNetwork"] as const).flatMap((list) => networksOf(cluster, list));
  const overlaps = own.flatMap(({ key, cidr }) =>
    networksAround(libvirt)
      .filter(([, other]) => cidrsOverlap(cidr, other))
      .map(([user, other]) => refusedIfNew(key, `overlaps ${other} of ${user}. Change one of them.`)),
  );
  return [...reserved, ...overlaps];
}

function memoryConcerns({ libvirt: { lab }, clusters }: LibvirtConfig): Concern[] {
  const planes = Object.values(clusters).map((cluster) => CONTROL_PLANE_GIB[cluster.controllerAvailabilityPolicy]);
  if (!lab || planes.length === 0) return [];
  // Masters run no workloads once there are two workers.
  const roles = lab.workers.replicas > 1 ? (["workers"] as const) : (["masters", "workers"] as const);
  const minimum = { masters: MASTER_MEMORY_MIB, workers: WORKER_MEMORY_MIB };
  const spare = roles.reduce((sum, role) => sum + lab[role].replicas * (lab[role].memoryMiB - minimum[role]), 0);
  const needed = planes.reduce((sum, plane) => sum + plane, MCE_GIB);
  if (spare >= needed * 1024) return [];
  const message =
    `leaves ${Math.floor(spare / 1024)} GiB above the installer's minimum, and the engine and the control planes ` +
    `want about ${needed} GiB. Their pods may stay Pending. Raise it.`;
  return [warning(`libvirt.lab.${roles[0]}.memoryMiB`, message)];
}

/** The places in the subnet that neither the host, the lab, DHCP nor a worker can get. */
const SPARE_PLACES = [2, 3, 4, 7, 8, 9, 10];

function ingressAddressConcerns({ ingress }: LibvirtClusterConfig, cidr: string): Concern[] {
  const spare = SPARE_PLACES.map((place) => addressAt(cidr, place));
  if (!ingress?.address || spare.includes(ingress.address)) return [];
  return [
    refusedIfNew(
      "ingress.address",
      `${ingress.address} is outside the VMs' network, or a VM may get it. Choose one of ${spare.join(", ")}.`,
    ),
  ];
}

export function libvirtConcerns(config: LibvirtConfig): Concern[] {
  const { libvirt, pullSecret, sshKey } = config;
  const { name, lab, network } = libvirt;
  const subnet = { key: SUBNET_KEY, cidr: network.cidr };
  const clusters = mapValues(config.clusters, (cluster, key) => asAgentCluster(key, cluster, libvirt));
  return [
    ...(lab ? labConcerns({ key: "libvirt.lab", lab, name, subnet, credentials: { pullSecret, sshKey } }) : []),
    ...memoryConcerns(config),
    ...agentFleetConcerns({ ...config, clusters }),
    ...hostConcerns(config),
    ...Object.entries(config.clusters).flatMap(([key, cluster]) =>
      below(`clusters.${key}`, [...placeConcerns(cluster, libvirt), ...ingressAddressConcerns(cluster, network.cidr)]),
    ),
  ];
}
