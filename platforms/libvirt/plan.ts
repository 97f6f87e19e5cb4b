import { randomUUID } from "node:crypto";
import ipaddr from "ipaddr.js";
import { cidrsOverlap } from "../../components/input/addresses";
import { sha256 } from "../../components/input/digest";
import type { Problem } from "../../components/input/invalid";
import { fewestMasterCpus, type LabSettings } from "./lab/settings";
import type { MachineSize } from "./settings";

/** Places in the subnet. Hosted clusters' workers count down from its end. */
export const PLACES = { gateway: 1, api: 5, ingress: 6, masters: 11, firstLease: 20, lastLease: 50, workers: 51 };

export function addressAt(cidr: string, place: number): string {
  const [a = 0, b = 0, c = 0] = ipaddr.parseCIDR(cidr)[0].toByteArray();
  return [a, b, c + (place >> 8), place & 255].join(".");
}

export function lastPlace(cidr: string): number {
  return 2 ** (32 - ipaddr.parseCIDR(cidr)[1]) - 2;
}

/** Counts down from the subnet's end, as far as the lab's first worker. */
export function lastFreeAddress(cidr: string, taken: readonly string[]): string | undefined {
  for (let place = lastPlace(cidr); place >= PLACES.workers; place--) {
    if (!taken.includes(addressAt(cidr, place))) return addressAt(cidr, place);
  }
  return undefined;
}

export function macOf(owner: string, machine: string): string {
  return `52${sha256(`${owner} ${machine}`).slice(0, 10).replace(/../g, ":$&")}`;
}

/** The UUID of each domain, network and pool starts with its stack's mark. Pools have no other place for one. */
export function uuidMark(owner: string): string {
  return sha256(owner).replace(/^(.{8})(.{4}).*/, "$1-$2");
}

/** The rest is random. It is read back on each run, so a step runs again exactly when its object has gone. */
export function freshUuid(owner: string): string {
  return uuidMark(owner) + randomUUID().slice(13);
}

export interface LabNode extends MachineSize {
  readonly role: "master" | "worker";
  readonly hostname: string;
  readonly address: string;
}

export interface LabPlan {
  readonly domain: string;
  readonly nodes: readonly LabNode[];
  /** The one node's address, or else virtual ones that the cluster holds itself. */
  readonly api: string;
  readonly ingress: string;
  readonly firstMaster: string;
}

export function planLab(name: string, cidr: string, lab: LabSettings): LabPlan {
  const masters = { ...lab.masters, cpus: lab.masters.cpus ?? fewestMasterCpus(lab) };
  const nodesOf = (role: LabNode["role"], { replicas, ...size }: MachineSize & { replicas: number }): LabNode[] =>
    Array.from({ length: replicas }, (_, index) => ({
      ...size,
      role,
      hostname: `${role}-${index}`,
      address: addressAt(cidr, PLACES[`${role}s`] + index),
    }));
  const single = masters.replicas === 1;
  return {
    domain: `${name}.${lab.baseDomain}`,
    nodes: [...nodesOf("master", masters), ...nodesOf("worker", lab.workers)],
    api: addressAt(cidr, single ? PLACES.masters : PLACES.api),
    ingress: addressAt(cidr, single ? PLACES.masters : PLACES.ingress),
    firstMaster: addressAt(cidr, PLACES.masters),
  };
}

/** What is wrong between a lab and its subnet, by the lab's keys. */
export function subnetProblems(cidr: string, { networking, workers }: LabSettings): Problem[] {
  const problems = (["clusterNetwork", "serviceNetwork"] as const)
    .filter((key) => cidrsOverlap(cidr, networking[key]))
    .map((key) => ({ key: `networking.${key}`, message: `overlaps the VMs' subnet ${cidr}. Change one of them.` }));
  const room = lastPlace(cidr) - PLACES.workers + 1;
  if (workers.replicas > room)
    problems.push({ key: "workers.replicas", message: `${cidr} has room for ${room}. Widen network.cidr.` });
  return problems;
}

const ROUTES = [
  "console-openshift-console",
  "oauth-openshift",
  "downloads-openshift-console",
  "assisted-image-service-multicluster-engine",
];

/** A hosts file has no wildcard, so these are the routes that a person and this program need. */
export function hostsLines({ domain, api, ingress }: Pick<LabPlan, "domain" | "api" | "ingress">): string[] {
  return [`${api} api.${domain}`, ...ROUTES.map((route) => `${ingress} ${route}.apps.${domain}`)];
}
