import { cidrsOverlap } from "../../../components/input/addresses";
import type { Problem } from "../../../components/input/invalid";
import { addressAt, lastPlace, PLACES } from "../plan";
import type { MachineSize } from "../settings";
import { fewestMasterCpus, type LabSettings } from "./settings";

export interface LabNode extends MachineSize {
  readonly role: "master" | "worker";
  readonly hostname: string;
  readonly address: string;
}

export interface LabPlan {
  readonly domain: string;
  readonly nodes: readonly LabNode[];
  /** With one master, `api` and `ingress` are its address. Otherwise they are virtual IPs that the cluster holds. */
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

/** The conflicts between a lab's settings and its subnet, with keys relative to the lab. */
export function subnetProblems(cidr: string, { networking, workers }: LabSettings): Problem[] {
  const problems = (["clusterNetwork", "serviceNetwork"] as const)
    .filter((key) => cidrsOverlap(cidr, networking[key]))
    .map((key) => ({ key: `networking.${key}`, message: `overlaps the VMs' subnet ${cidr}. Change one of them.` }));
  const room = lastPlace(cidr) - PLACES.workers + 1;
  if (workers.replicas > room)
    problems.push({ key: "workers.replicas", message: `${cidr} has room for ${room}. Widen network.cidr.` });
  return problems;
}
