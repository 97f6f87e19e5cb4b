import { isPlainObject, valueAt } from "../common/json";
import type { Cluster, Pool } from "./objects";

// What reaches a KubeVirt pool's machine template, after `MachineTemplateSpec` in the operator's nodepool/kubevirt, at v0.1.81.

const PATCH = "hypershift.openshift.io/kubevirt-vm-jsonpatch";

/** The operator hashes the patched template. Here the operations themselves stand for what they do. */
function patchesOf(pool: Pool, cluster: Cluster): unknown[] {
  return [cluster, pool].flatMap(({ metadata }) => JSON.parse(metadata.annotations?.[PATCH] ?? "[]") as unknown[]);
}

/** Two pools get the same template if this gives the same for both. It gives nothing on another platform. */
export function vmTemplate(pool: Pool, cluster: Cluster): object | undefined {
  const vm = valueAt(pool.spec, "platform.kubevirt");
  if (!isPlainObject(vm)) return undefined;
  const image = valueAt(vm, "rootVolume.diskImage.containerDiskImage");
  return {
    resources: [
      valueAt(vm, "compute.cores"),
      valueAt(vm, "compute.memory"),
      valueAt(vm, "compute.qosClass") === "Guaranteed",
    ],
    disk: [valueAt(vm, "rootVolume.persistent"), image ?? valueAt(vm, "rootVolume.cacheStrategy.type") === "PVC"],
    networks: [
      vm.additionalNetworks ?? [],
      vm.attachDefaultNetwork !== false,
      vm.networkInterfaceMultiqueue !== "Disable",
    ],
    placement: [vm.nodeSelector ?? {}, vm.hostDevices ?? []],
    patches: patchesOf(pool, cluster),
  };
}
