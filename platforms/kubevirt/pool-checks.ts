import { annotationCauses } from "../../components/changes/annotations";
import { findChanges } from "../../components/changes/compare";
import { boundsOf } from "../../components/changes/forecast";
import type { JsonObject } from "../../components/input/json";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import type { PoolFacts } from "../../components/node-pool/platform";
import { sizeOf } from "../../components/node-pool/manifest";
import type { Report } from "../../components/run/scope";
import type { InfraCluster } from "./infra-cluster";
import { type InfraNode, KUBEVIRT, type KubeVirtInstallation, NETWORK_ATTACHMENT, NODE } from "./kinds";
import { misfitOf } from "./node-fit";
import type { KubeVirtPoolSettings } from "./settings";
import type { LiveKubeVirtPool } from "./spec";
import { KUBEVIRT_POOL_KEYS } from "./spec-keys";
import { operationsOf, patchAnnotation, VM_PATCH_RULE } from "./vm-patch";
import { checkRootVolume, missingObject } from "./volume-checks";

export interface CheckedPool extends PoolFacts {
  readonly key: string;
  readonly infra: InfraCluster;
  readonly vm: KubeVirtPoolSettings;
  /** The platform's part of the pool's spec. */
  readonly spec: JsonObject;
}

const ARCHITECTURE_PATH = "/spec/template/spec/architecture";

/**
 * Adds the checks of what a pool's VMs need. They run only if this run makes VMs of a new kind or a pool's first ones, so
 * that a node in repair, say, blocks no other change.
 */
export function checkPool(pool: CheckedPool, existing: Promise<LiveKubeVirtPool | undefined>): void {
  const { key, infra, vm } = pool;
  const isNeeded = existing.then((live) => !live || hasNewVms(pool, live));
  infra.inspect("its storage classes", isNeeded, (live, report) =>
    checkRootVolume(vm.rootVolume, `${key}.rootVolume`, infra.title, live, report),
  );
  infra.inspect("its network attachments", isNeeded, (live, report) => checkNetworks(pool, live, report));
  infra.inspect("its KubeVirt", isNeeded, (live, report) => checkSettingsOfKubeVirt(pool, live, report));
  infra.inspect("its nodes", isNeeded, (live, report) => checkNodes(pool, live, report));
}

function hasNewVms({ spec, vm, size }: CheckedPool, live: LiveKubeVirtPool): boolean {
  const wanted = { metadata: { name: live.metadata.name, annotations: patchAnnotation(vm.vmPatch) } };
  const wakes = boundsOf(sizeOf(live.spec ?? {}))[1] === 0 && boundsOf(size)[1] > 0;
  return (
    wakes ||
    findChanges(KUBEVIRT_POOL_KEYS.rules, live, spec).length + annotationCauses([VM_PATCH_RULE], live, wanted).length >
      0
  );
}

function patchedPaths({ infra, vm }: CheckedPool): string[] {
  return [infra.settings.vmPatch, vm.vmPatch].flatMap(operationsOf).map(({ path }) => path);
}

async function checkNetworks({ key, infra, vm }: CheckedPool, live: Snapshot, report: Report): Promise<void> {
  for (const [at, network] of (vm.additionalNetworks ?? []).entries()) {
    const [name = "", namespace = infra.namespace] = network.split("/").reverse();
    const problem = missingObject(
      `the namespace ${namespace} of ${infra.title}`,
      NETWORK_ATTACHMENT,
      name,
      await live.list({ ...NETWORK_ATTACHMENT, namespace }),
    );
    // The operator makes the control plane's namespace, so nobody can put an attachment there beforehand.
    const isEarly = !infra.isExternal && namespace === infra.namespace;
    if (problem) report[isEarly ? "warn" : "error"](`${key}.additionalNetworks.${at}`, problem);
  }
}

async function checkSettingsOfKubeVirt(pool: CheckedPool, live: Snapshot, report: Report): Promise<void> {
  const { key, vm, arch } = pool;
  const [installation] = await live.list<KubeVirtInstallation>(KUBEVIRT);
  // Without that section KubeVirt allows any device that a node offers, which the check of the nodes looks for.
  const permitted = installation?.spec?.configuration?.permittedHostDevices;
  const names = Object.values(permitted ?? {}).flatMap((devices) => devices.map(({ resourceName }) => resourceName));
  for (const [at, { deviceName }] of (vm.hostDevices ?? []).entries()) {
    if (permitted && !names.includes(deviceName))
      report.error(
        `${key}.hostDevices.${at}`,
        `KubeVirt does not permit ${deviceName}. Add it to \`permittedHostDevices\`${names.length > 0 ? `, or name one of ${names.join(", ")}` : ""}.`,
      );
  }
  const usual = installation?.status?.defaultArchitecture;
  if (usual && usual !== arch && !patchedPaths(pool).includes(ARCHITECTURE_PATH))
    report.warn(
      `${key}.arch`,
      `chooses only the boot image, and KubeVirt makes ${usual} VMs unless told otherwise. Add \`vmPatch: [{op: add, path: ${ARCHITECTURE_PATH}, value: ${arch}}]\`.`,
    );
}

async function checkNodes(pool: CheckedPool, live: Snapshot, report: Report): Promise<void> {
  const { key, vm, arch, size } = pool;
  const [nodes, [installation]] = await Promise.all([
    live.list<InfraNode>(NODE),
    live.list<KubeVirtInstallation>(KUBEVIRT),
  ]);
  // Without KubeVirt no node can run a VM, and the cluster's own check says why.
  if (!installation) return;
  const paths = patchedPaths(pool);
  const misfit = misfitOf(
    { ...vm, arch },
    nodes,
    installation,
    paths.some((path) => path.includes("/tolerations")),
  );
  if (!misfit) return;
  const isCertain =
    !misfit.isUncertain &&
    boundsOf(size)[1] > 0 &&
    !paths.some((path) => /\/(cpu|memory|resources|nodeSelector)(\/|$)/.test(path));
  report[isCertain ? "error" : "warn"]([key, misfit.key].filter(Boolean).join("."), misfit.message);
}
