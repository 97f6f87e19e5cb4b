import { messageOf } from "../input/invalid";
import { durationSeconds } from "../input/units";
import { type ClusterAccess, KubeApi } from "../kubernetes/api";
import { type Manifest, refOf } from "../kubernetes/objects";
import { connectToSame, type KnownCluster } from "../management/steps";
import { CSV } from "../olm/subscription";
import { operatorUnused } from "../operator/steps";
import { hasStatus, HttpError } from "../run/http";
import { poll } from "../run/poll";
import type { Step } from "../run/step-definition";
import { MANAGED_CLUSTER, PACKAGE } from "./manifests";

/**
 * Retries a dry run of the manifest until the server accepts it. A CRD and its webhook start to work some time after
 * their operator reports success, and the Kubernetes provider would give up too soon.
 */
export const objectAccepted: Step<{ access: ClusterAccess; manifest: Manifest; timeout: string }> = {
  async apply({ access, manifest, timeout }) {
    const api = await KubeApi.connect(access);
    const obstacle = await poll(durationSeconds(timeout), async () => {
      try {
        return void (await api.apply(refOf(manifest), JSON.stringify(manifest), "pulumi-hypershift", true));
      } catch (error) {
        // An error with no status is a connection error, as while the only API server of a small cluster restarts.
        if (!(error instanceof HttpError) || hasStatus(error, 404, 429, 500, 502, 503, 504)) return messageOf(error);
        throw new Error(`The ${manifest.kind} is refused: ${messageOf(error)}. Correct its settings.`);
      }
    });
    if (obstacle) {
      throw new Error(
        `The cluster still takes no ${manifest.kind} after ${timeout}: ${obstacle}. Run \`pulumi up\` again, or raise timeouts.operator.`,
      );
    }
  },
};

/** MCE imports each hosted cluster, and cannot be deleted until it has detached them all. */
export const mceUnused: Step<KnownCluster & { localClusterName: string; timeout: string }> = {
  async remove({ localClusterName, timeout, ...target }) {
    await operatorUnused.remove?.(target);
    const api = await connectToSame(target);
    const left = await poll(durationSeconds(timeout), async () => {
      const names = (await api.list(MANAGED_CLUSTER)).map(({ metadata }) => metadata.name);
      return names.filter((name) => name !== localClusterName).join(", ");
    });
    if (left)
      throw new Error(`The engine stays, since it manages these clusters: ${left}. Detach them, then run this again.`);
  },
};

/** Deletes MCE's CSV, because deleting a Subscription leaves its operator running. */
export const mceOperator: Step<KnownCluster & { namespace: string }> = {
  async remove({ namespace, ...target }) {
    const api = await connectToSame(target);
    for (const { metadata } of await api.list({ ...CSV, namespace })) {
      if (!metadata.name.startsWith(`${PACKAGE}.v`)) continue;
      await api.delete({ ...CSV, namespace, name: metadata.name });
    }
  },
};
