import { quantityValue } from "../../components/input/units";
import type { Architecture } from "../../components/node-pool/settings";
import type { InfraNode, KubeVirtInstallation } from "./kinds";
import type { KubeVirtPoolSettings } from "./settings";

// Whether a VM fits any node when that node is empty. It follows how KubeVirt's virt-controller builds a VM's pod.

export type Vm = Pick<KubeVirtPoolSettings, "cores" | "memory" | "qosClass" | "hostDevices" | "vmNodeSelector"> & {
  readonly arch: Architecture;
};

export interface Misfit {
  /** The pool's key to change, or "" for the pool as a whole. */
  readonly key: string;
  readonly message: string;
  /** The VM may still start, since the figure is an estimate. */
  readonly isUncertain?: boolean;
}

const MEBIBYTE = 1024 ** 2;
const SCHEDULABLE_LABEL = "kubevirt.io/schedulable";
const USUAL_CPU_RATIO = 10;

/** The memory that KubeVirt adds for its processes and page tables. It differs a little between versions. */
function overheadOf({ cores, memory, qosClass, hostDevices = [] }: Vm): number {
  const fixed = 280 + 8 * cores + (hostDevices.length > 0 ? 1024 : 0) + (qosClass === "Guaranteed" ? 100 : 0);
  return quantityValue(memory) / 512 + fixed * MEBIBYTE;
}

function requestsOf(vm: Vm, installation: KubeVirtInstallation | undefined): { cpu: number; memory: number } {
  const memory = quantityValue(vm.memory);
  if (vm.qosClass === "Guaranteed") return { cpu: vm.cores, memory };
  const { cpuAllocationRatio, memoryOvercommit } = installation?.spec?.configuration?.developerConfiguration ?? {};
  return {
    cpu: vm.cores / (cpuAllocationRatio || USUAL_CPU_RATIO),
    memory: (memory * 100) / (memoryOvercommit || 100),
  };
}

function gibibytes(bytes: number): string {
  return `${Number((bytes / 1024 / MEBIBYTE).toFixed(1))}Gi`;
}

/** The first demand that leaves no node. A patch may give the VMs tolerations, so with one, tainted nodes count too. */
export function misfitOf(
  vm: Vm,
  nodes: readonly InfraNode[],
  installation: KubeVirtInstallation | undefined,
  mayTolerate: boolean,
): Misfit | undefined {
  const requests = requestsOf(vm, installation);
  const has = ({ status }: InfraNode, resource: string): number =>
    quantityValue(status?.allocatable?.[resource] ?? "0");
  const most = (left: readonly InfraNode[], resource: string): number =>
    Math.max(...left.map((node) => has(node, resource)));
  const selector = Object.entries(vm.vmNodeSelector ?? {});
  const demands: [accepts: (node: InfraNode) => boolean, misfit: (left: readonly InfraNode[]) => Misfit][] = [
    [
      ({ metadata, spec }) => metadata.labels?.[SCHEDULABLE_LABEL] === "true" && !spec?.unschedulable,
      () => ({
        key: "",
        message: `no node can run VMs: none is uncordoned and labelled ${SCHEDULABLE_LABEL}=true. Check KubeVirt's virt-handler pods.`,
      }),
    ],
    [
      ({ metadata }) => metadata.labels?.["kubernetes.io/arch"] === vm.arch,
      () => ({ key: "arch", message: `no node that can run VMs is ${vm.arch}. Set the architecture of those nodes.` }),
    ],
    [
      ({ metadata }) => selector.every(([label, value]) => metadata.labels?.[label] === value),
      () => ({
        key: "vmNodeSelector",
        message: `no ${vm.arch} node that can run VMs has the labels ${selector.map((pair) => pair.join("=")).join(", ")}. Label one, or change the selector.`,
      }),
    ],
    [
      ({ spec }) => mayTolerate || (spec?.taints ?? []).every(({ effect }) => effect === "PreferNoSchedule"),
      () => ({
        key: "vmPatch",
        message: "every node that fits is tainted. Add tolerations with a patch of /spec/template/spec/tolerations.",
      }),
    ],
    ...(vm.hostDevices ?? []).map(({ deviceName, count }, at): (typeof demands)[number] => [
      (node) => has(node, deviceName) >= count,
      (left) => ({
        key: `hostDevices.${at}`,
        message: `a VM needs ${count} of ${deviceName}, and the nodes that fit offer at most ${most(left, deviceName)}. Lower the count, or add the devices.`,
      }),
    ]),
    [
      (node) => has(node, "cpu") >= requests.cpu,
      (left) => ({
        key: "cores",
        message: `a VM requests ${requests.cpu} CPUs, and the nodes that fit have at most ${most(left, "cpu")}. Lower it.`,
      }),
    ],
    [
      (node) => has(node, "memory") >= requests.memory,
      (left) => ({
        key: "memory",
        message: `a VM requests ${gibibytes(requests.memory)}, and the nodes that fit have at most ${gibibytes(most(left, "memory"))}. Lower it.`,
      }),
    ],
    [
      (node) => has(node, "memory") >= requests.memory + overheadOf(vm),
      (left) => ({
        key: "memory",
        isUncertain: true,
        message: `with KubeVirt's overhead a VM requests about ${gibibytes(requests.memory + overheadOf(vm))}, and the nodes that fit have at most ${gibibytes(most(left, "memory"))}. Lower it.`,
      }),
    ],
  ];
  let left = nodes;
  for (const [accepts, misfit] of demands) {
    if (!left.some(accepts)) return misfit(left);
    left = left.filter(accepts);
  }
  return undefined;
}
