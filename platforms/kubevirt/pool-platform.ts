import type { z } from "zod";
import { deepMerge, type JsonObject, withoutEmpty } from "../../components/input/json";
import { section, type Section } from "../../components/input/schema";
import type { PoolPlatform } from "../../components/node-pool/platform";
import { parseSettings } from "../../components/run/component";
import { failure } from "../../components/run/failure";
import { kubevirtPoolConcerns } from "./concerns";
import { infraClusterOf } from "./platform";
import { checkPool } from "./pool-checks";
import { KUBEVIRT_POOL_LIMITS, kubevirtPoolShape, validatePool } from "./settings";
import { KUBEVIRT_POOL_KEYS } from "./spec-keys";
import { patchAnnotation, VM_PATCH_RULE } from "./vm-patch";

const vmSchema: Section<typeof kubevirtPoolShape> = section(kubevirtPoolShape, validatePool);

export type KubeVirtPoolArgs = Readonly<z.input<typeof vmSchema>>;

/** The `platform` of a NodePool whose nodes are KubeVirt VMs. */
export function kubevirtPool(args: KubeVirtPoolArgs = {}): PoolPlatform {
  const vm = parseSettings(vmSchema, args, "kubevirtPool");
  const spec = withoutEmpty(KUBEVIRT_POOL_KEYS.write(vm));
  const annotations = { ...vm.annotations, ...patchAnnotation(vm.vmPatch) };
  return {
    spec: { type: "KubeVirt", ...(spec.platform as JsonObject) },
    limits: KUBEVIRT_POOL_LIMITS,
    rules: KUBEVIRT_POOL_KEYS.rules,
    annotations,
    annotationRules: [VM_PATCH_RULE],
    concerns: () => kubevirtPoolConcerns(vm),
    forPool(pool) {
      const infra = infraClusterOf(pool.cluster.claim);
      if (!infra)
        throw failure(
          `The pool ${pool.name} has \`kubevirtPool\`, and its cluster is on another platform. Give that \`kubevirtCluster\`.`,
        );
      // The checks judge the VMs as they will be, which is after `overrides`.
      const merged = deepMerge(spec, { platform: pool.overrides?.platform });
      const overridden = pool.overrides?.platform
        ? vmSchema.safeParse(KUBEVIRT_POOL_KEYS.read(merged).own).data
        : undefined;
      const checked = { ...pool, infra, spec: merged, vm: overridden ? { ...overridden, vmPatch: vm.vmPatch } : vm };
      return { check: (key, existing) => checkPool({ ...checked, key }, existing) };
    },
  };
}
