import { HOSTED_CLUSTER, type Kind, type KubeObject, NODE_POOL } from "../common/kubernetes";
import { agentShortfall, isAgentPlatform } from "./agent-machines";
import { hasPodNetwork } from "./guest-reports";
import { hasPayload, tokenRef } from "./ignition";
import { machineObjects, markedNames, publishMachines } from "./machine-objects";
import { type Machine, nextStep } from "./machines";
import { type Cluster, isPaused, type Pool, POOL_ANNOTATION, shortHash } from "./objects";
import type { Controller, World } from "./world";

// The controllers in a control plane's namespace: Cluster API's, and the in-place upgrader of
// control-plane-operator/hostedclusterconfigoperator. Machines live in memory, and their objects follow.

export const MACHINE_DEPLOYMENT: Kind = {
  apiVersion: "cluster.x-k8s.io/v1beta1",
  kind: "MachineDeployment",
  acrossNamespaces: true,
};
export const MACHINE_SET: Kind = { ...MACHINE_DEPLOYMENT, kind: "MachineSet" };

/** On a pool and on its MachineSet: the hash that the nodes have. */
export const CONFIG_MARK = "hypershift.openshift.io/nodePoolCurrentConfigVersion";
export const TARGET_MARK = "hypershift.openshift.io/nodePoolTargetConfigVersion";
const PROGRESS_MARK = "hypershift.openshift.io/nodePoolUpgradeInProgressTrue";

export interface GroupSpec {
  readonly clusterName: string;
  readonly selector: { readonly matchLabels: Record<string, string> };
  readonly replicas: number;
  readonly template: {
    readonly spec: {
      readonly clusterName: string;
      readonly version: string;
      readonly bootstrap: { readonly dataSecretName: string };
      readonly infrastructureRef: { readonly name: string };
      readonly failureDomain?: string;
    };
  };
}

type Counts = "observedGeneration" | "replicas" | "updatedReplicas" | "availableReplicas";

/** A MachineDeployment or a MachineSet. */
export type Group = KubeObject<GroupSpec, Partial<Record<Counts, number>>>;

export interface Fleet {
  readonly machines: readonly Machine[];
  readonly cloudError?: string;
}

const fleets = new Map<string | undefined, Fleet>();

export function fleetOf(group: Group | undefined): Fleet {
  return fleets.get(group?.metadata.uid) ?? { machines: [] };
}

async function activeOwners({ metadata }: Group, world: World): Promise<[Pool, Cluster] | []> {
  const [namespace, name = ""] = metadata.annotations?.[POOL_ANNOTATION]?.split("/") ?? [];
  const pool = await world.get<Pool>({ ...NODE_POOL, namespace, name });
  const cluster = await world.get<Cluster>({ ...HOSTED_CLUSTER, namespace, name: pool?.spec?.clusterName ?? "" });
  return pool && cluster && !isPaused(pool) && !isPaused(cluster) ? [pool, cluster] : [];
}

async function updateInPlace(group: Group, canBoot: boolean, world: World): Promise<void> {
  const { [CONFIG_MARK]: current, [TARGET_MARK]: target, [PROGRESS_MARK]: shown } = group.metadata.annotations ?? {};
  if (current === target) return;
  const total = fleetOf(group).machines.length;
  const done = total === 0 || (canBoot && world.elapsed(group, `update ${current} ${target}`));
  const progress = `Nodepool update in progress. Target Config version: ${target}. Total Nodes: ${total}. Upgraded: 0`;
  if (!done && shown === progress) return;
  const annotations = done ? { [CONFIG_MARK]: target, [PROGRESS_MARK]: null } : { [PROGRESS_MARK]: progress };
  await world.patch(MACHINE_SET, group, { metadata: { annotations } });
}

/** Fault `no-machines` gives new machines no VM, and with `hold-roll` their nodes never join. */
async function reconcile(kind: Kind, group: Group, world: World): Promise<void> {
  const [pool, cluster] = await activeOwners(group, world);
  if (!pool || !cluster || !group.spec) return;
  const { name, uid, generation } = group.metadata;
  const { replicas, template: written } = group.spec;
  const replacesOld = kind === MACHINE_DEPLOYMENT;
  const { version, bootstrap, infrastructureRef, failureDomain } = written.spec;
  const template = shortHash(version, bootstrap, infrastructureRef, failureDomain);
  const token = await world.get(tokenRef(pool, bootstrap.dataSecretName.slice(-8)));
  const canBoot = hasPayload(token) && !world.fault(name, "hold-roll");
  const shortfall = await agentShortfall(pool, replicas, world);
  const cloudError = world.fault(name, "no-machines") ?? shortfall;
  const reaches = cloudError ? "provisioning" : canBoot && hasPodNetwork(cluster) ? "joined" : "booting";

  let { machines } = fleetOf(group);
  // A whole roll takes about one stage, but at least a round for each step. An Agent must leave before its Machine does.
  const rolling = replacesOld && machines.some((machine) => machine.template !== template);
  const share = rolling ? 1 / (4 * Math.max(replicas, 1)) : 1;
  const starts = group.status?.observedGeneration !== generation && machines.length <= replicas;
  const stage = (): string => shortHash(generation, machines);
  const marked = markedNames(await machineObjects(group, world));
  if ((starts || world.elapsed(group, stage(), share)) && !(shortfall && machines.length > replicas))
    machines = nextStep(machines, { name, replicas, template, replacesOld, reaches, marked });
  world.elapsed(group, stage());
  fleets.set(uid, { machines, cloudError });

  const upToDateReplicas = machines.filter((machine) => machine.template === template).length;
  const availableReplicas = machines.filter(({ phase }) => phase === "joined").length;
  await world.setStatus(kind, group, {
    observedGeneration: generation,
    replicas: machines.length,
    readyReplicas: availableReplicas,
    availableReplicas,
    ...(replacesOld && { updatedReplicas: upToDateReplicas, v1beta2: { upToDateReplicas, availableReplicas } }),
  });
  if (!replacesOld) await updateInPlace(group, canBoot, world);
  if (!isAgentPlatform(pool)) await publishMachines(kind, group, machines, world);
}

export const clusterApi: Controller<Group>[] = [MACHINE_DEPLOYMENT, MACHINE_SET].map((kind) => ({
  kind,
  reconcile: (group, world) => reconcile(kind, group, world),
}));
