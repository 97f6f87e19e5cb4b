import type { Kind, KubeObject } from "../common/kubernetes";
import type { Machine } from "./machines";
import { POOL_ANNOTATION } from "./objects";
import { conditions, ownedBy, type World } from "./world";

// The Machine objects of a pool in a cloud, after `computeDesiredMachine` in Cluster API's machineset_controller.go.
// The agent platform's stand-in makes its own.

export const MACHINE: Kind = { apiVersion: "cluster.x-k8s.io/v1beta1", kind: "Machine", acrossNamespaces: true };

/** `DeleteMachineAnnotation`. Only its presence counts. */
const DELETE_MACHINE = "cluster.x-k8s.io/delete-machine";

type Group = KubeObject<{ clusterName: string }, object>;

export async function machineObjects({ metadata }: Group, world: World): Promise<KubeObject[]> {
  const pool = metadata.annotations?.[POOL_ANNOTATION];
  const all = await world.all({ ...MACHINE, namespace: metadata.namespace });
  return all.filter((machine) => machine.metadata.annotations?.[POOL_ANNOTATION] === pool);
}

export function markedNames(objects: readonly KubeObject[]): string[] {
  return objects.flatMap(({ metadata }) => (DELETE_MACHINE in (metadata.annotations ?? {}) ? [metadata.name] : []));
}

/**
 * Makes the objects match the simulated machines. Like the real controllers, it leaves other people's annotations
 * alone. A MachineDeployment's MachineSets are not simulated, so it owns the Machines itself.
 */
export async function publishMachines(
  kind: Kind,
  group: Group,
  machines: readonly Machine[],
  world: World,
): Promise<void> {
  const { name: groupName, namespace, annotations = {} } = group.metadata;
  const objects = await machineObjects(group, world);
  for (const { metadata } of objects)
    if (!machines.some(({ name }) => name === metadata.name)) await world.remove(MACHINE, metadata);

  for (const { name, template, phase } of machines) {
    const object = objects.find(({ metadata }) => metadata.name === name);
    if (!object) {
      const setName = kind.kind === "MachineSet" ? groupName : `${groupName}-${template.slice(0, 5)}`;
      const metadata = {
        name,
        namespace,
        labels: { "cluster.x-k8s.io/set-name": setName },
        annotations: { [POOL_ANNOTATION]: annotations[POOL_ANNOTATION] ?? "" },
        ...ownedBy(kind, group),
      };
      const spec = { clusterName: group.spec?.clusterName };
      await world.apply({ apiVersion: MACHINE.apiVersion, kind: MACHINE.kind, metadata, spec });
      continue;
    }
    const joined = phase === "joined";
    await world.setStatus(MACHINE, object, {
      phase: { provisioning: "Provisioning", booting: "Provisioned", joined: "Running" }[phase],
      nodeRef: joined ? { apiVersion: "v1", kind: "Node", name } : undefined,
      conditions: conditions(object, {
        NodeHealthy: joined ? [true] : [false, phase === "booting" ? "NodeProvisioning" : "WaitingForNodeRef"],
      }),
    });
  }
}
