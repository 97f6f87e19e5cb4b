import { DEPLOYMENT, type KubeObject } from "../common/kubernetes";
import type { Inside } from "./inside";
import { DAEMON_SET } from "./kinds";

/** Writes the counts of Deployments and DaemonSets as if their pods ran wherever there is a node. */
export async function workloads({ world, nodes, report }: Inside): Promise<void> {
  const daemonSets = await world.all(DAEMON_SET);
  report.hasDaemonSet = daemonSets.length > 0;
  // The server leaves out a count of 0 unless it is a required field, and an equal status is not written again.
  const optional = nodes || undefined;
  for (const daemonSet of daemonSets) {
    await world.setStatus(DAEMON_SET, daemonSet, {
      observedGeneration: daemonSet.metadata.generation,
      desiredNumberScheduled: nodes,
      currentNumberScheduled: nodes,
      numberReady: nodes,
      updatedNumberScheduled: optional,
      numberAvailable: optional,
    });
  }
  for (const deployment of await world.all<KubeObject<{ replicas?: number }>>(DEPLOYMENT)) {
    const replicas = deployment.spec?.replicas || undefined;
    const ready = optional && replicas;
    const [status, reason] =
      ready === replicas ? ["True", "MinimumReplicasAvailable"] : ["False", "MinimumReplicasUnavailable"];
    await world.setStatus(DEPLOYMENT, deployment, {
      observedGeneration: deployment.metadata.generation,
      replicas,
      updatedReplicas: replicas,
      readyReplicas: ready,
      availableReplicas: ready,
      conditions: [{ type: "Available", status, reason, lastUpdateTime: null, lastTransitionTime: null }],
    });
  }
}
