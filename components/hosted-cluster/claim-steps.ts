import { controlPlaneNamespace } from "../hypershift/names";
import { wouldTakeOthers } from "../hypershift/namespaces";
import { KubeApi } from "../kubernetes/api";
import { type AnyObject, apiPath, CONFIG_MAP, NODE_POOL, type ObjectRef, qualifiedName } from "../kubernetes/objects";
import {
  isOwnedBy,
  isReleased,
  isRetained,
  ON_REMOVE_ANNOTATION,
  ownerOf,
  RELEASED_ANNOTATION,
  STACK_ID_ANNOTATION,
  stackIdOf,
  type StackMarks,
} from "../management/marks";
import type { Writer } from "../management/ownership-problems";
import { connectToSame, type KnownCluster, missingFromState, visibleClusters } from "../management/steps";
import { hasStatus, unlessMissing } from "../run/http";
import { STACK_LABEL } from "../run/mark";
import type { Step } from "../run/step-definition";
import { claimProblem, claimRef, type ClusterName, clusterRef, type LiveClaim, strayPool } from "./claim-problems";

export type ClusterStepArgs = KnownCluster & StackMarks & ClusterName & { readonly onRemove: "delete" | "retain" };

const CONFLICT_RETRIES = 5;

async function read(api: KubeApi, target: ClusterName): Promise<LiveClaim> {
  const [cluster, claim] = await Promise.all([api.get(clusterRef(target)), api.get(claimRef(target))]);
  return { cluster, claim };
}

async function isRetainedNow(args: ClusterStepArgs): Promise<boolean> {
  const { cluster, claim } = await read(await connectToSame(args), args);
  return cluster !== undefined && isRetained(claim) && isOwnedBy(claim, args);
}

function notOurs(object: AnyObject, target: ClusterName): Error {
  const holder = ownerOf(object);
  if (!holder || isReleased(object)) {
    return new Error(
      `Refusing to delete what the HostedCluster ${qualifiedName(target)} uses: this stack has not finished adopting ` +
        "it. Declare it in the stack and run `pulumi up` first.",
    );
  }
  return new Error(
    `Refusing to delete the cluster ${qualifiedName(target)}: it belongs to the stack ${holder}, in the state ` +
      `${stackIdOf(object) ?? "of an earlier release"}. If this stack was recovering it, run \`pulumi up\` to finish that. ` +
      'Otherwise drop it from this state, as "A cluster that is no longer yours" in docs/ownership.md says.',
  );
}

/** Writes the claim only if it has not changed since it was read. Otherwise the server answers 409. */
async function writeClaim(api: KubeApi, args: ClusterStepArgs, claim: AnyObject | undefined): Promise<void> {
  const { namespace, name } = claimRef(args);
  const metadata = {
    namespace,
    name,
    resourceVersion: claim?.metadata.resourceVersion,
    labels: { [STACK_LABEL]: args.owner },
    annotations: { [STACK_ID_ANNOTATION]: args.stackId, [ON_REMOVE_ANNOTATION]: args.onRemove },
  };
  const body = JSON.stringify({ apiVersion: CONFIG_MAP.apiVersion, kind: CONFIG_MAP.kind, metadata });
  const [method, target] = claim ? ["PUT", claimRef(args)] : ["POST", { ...CONFIG_MAP, namespace }];
  await api.request(apiPath(target), { method, body });
}

/**
 * A killed run can leave Secrets that are not in the state. They would stop other stacks from using the cluster's name.
 */
async function deleteLeftovers(api: KubeApi, objects: readonly ObjectRef[], marks: StackMarks): Promise<void> {
  for (const ref of objects) if (isOwnedBy(await api.get(ref), marks)) await api.delete(ref);
}

/**
 * Creates the claim, so that only one of two racing stacks gets the name. The Kubernetes provider cannot do that: it
 * creates by a forced apply, which succeeds even if the object exists.
 */
export const clusterClaim: Step<ClusterStepArgs & Writer & { readonly objects: readonly ObjectRef[] }> = {
  async apply(args) {
    const api = await KubeApi.connect(args.access);
    for (let attempt = 1; ; attempt++) {
      const live = await read(api, args);
      const problem = claimProblem(live, args, `cluster ${qualifiedName(args)}`);
      if (problem) throw new Error(`${problem.key}: ${problem.message}`);
      try {
        return await writeClaim(api, args, live.claim);
      } catch (error) {
        if (!hasStatus(error, 409) || attempt === CONFLICT_RETRIES) throw error;
      }
    }
  },

  async remove(args) {
    const api = await connectToSame(args);
    const { cluster, claim } = await read(api, args);
    const holdsCluster = cluster && isOwnedBy(cluster, args);
    if (holdsCluster && args.onRemove !== "retain" && !isReleased(cluster)) throw missingFromState([cluster]);
    const release = ({ metadata: { resourceVersion } }: AnyObject): object => ({
      metadata: { resourceVersion, annotations: { [RELEASED_ANNOTATION]: "true" } },
    });
    if (claim && isOwnedBy(claim, args)) {
      const body = JSON.stringify({ preconditions: { resourceVersion: claim.metadata.resourceVersion } });
      if (!cluster && args.onRemove !== "retain") await deleteLeftovers(api, args.objects, args);
      if (holdsCluster) await api.mergePatch(claimRef(args), release(claim));
      else await unlessMissing(api.request(apiPath(claimRef(args)), { method: "DELETE", body }));
    }
    // This patch has no `resourceVersion` condition, since the operator writes the status all the time. That is safe,
    // because no stack can adopt the cluster before it is released here.
    if (holdsCluster) await api.mergePatch(clusterRef(args), release({ metadata: { name: args.name } }));
  },
};

/** Confirms that the HostedCluster is this stack's before it is deleted, since the provider deletes by name alone. */
export const clusterOwned: Step<ClusterStepArgs & { readonly deletesCluster: boolean }> = {
  async remove(args) {
    const api = await connectToSame(args);
    const { cluster, claim } = await read(api, args);
    const foreign = [cluster, claim].find((object) => object && (!isOwnedBy(object, args) || isReleased(object)));
    if (foreign) throw notOurs(foreign, args);
    const namespace = controlPlaneNamespace(args.namespace, args.name);
    const problem = args.deletesCluster && cluster && wouldTakeOthers(cluster, await visibleClusters(api, namespace));
    if (problem) throw new Error(`Refusing to delete the cluster ${qualifiedName(args)}: ${problem}`);
  },
};

/**
 * Confirms that the HostedCluster is gone or retained, after it leaves the state and before what it uses is deleted.
 */
export const clusterGone: Step<ClusterStepArgs> = {
  async remove(args) {
    const { cluster, claim } = await read(await connectToSame(args), args);
    if (!cluster) return;
    // An `up` writes a new `onRemove` to the claim first and to this guard last. If both say `retain`, so does every
    // resource in between.
    if (args.onRemove === "retain" && (isRetained(claim) || !isOwnedBy(claim, args))) return;
    throw isOwnedBy(cluster, args) ? missingFromState([cluster]) : notOurs(cluster, args);
  },
};

/**
 * Keeps a retained cluster's Secrets. The engine skips this guard in a run that also deletes the claim. In any other
 * run it must fail, or the engine would go on to delete the cluster's generated keys.
 */
export const clusterKept: Step<ClusterStepArgs> = {
  async remove(args) {
    if (!(await isRetainedNow(args))) return;
    throw new Error(
      `Refusing to delete what the HostedCluster ${qualifiedName(args)} uses: it is retained, and this run leaves its claim ` +
        "in the state. Run `pulumi up` with the cluster declared. Then remove its whole entry, or its `ClusterClaim` with it.",
    );
  },
};

/**
 * Guards a component that is declared only after a wait. If the `up` that sets `onRemove: retain` fails in that wait,
 * the state never learns to keep the component.
 */
export const partKept: Step<ClusterStepArgs> = {
  async remove(args) {
    if (args.onRemove === "retain" || !(await isRetainedNow(args))) return;
    throw new Error(
      `Refusing to delete what the HostedCluster ${qualifiedName(args)} uses: the \`up\` that set \`onRemove: retain\` ` +
        "did not finish. Restore the cluster's entry as it was, and run `pulumi up` until it succeeds.",
    );
  },
};

/** Runs when a pool is removed from a cluster that stays, after the NodePool has left the state. */
export const poolGone: Step<KnownCluster & StackMarks & ClusterName> = {
  async remove(args) {
    const pool = await (await connectToSame(args)).get({ ...NODE_POOL, namespace: args.namespace, name: args.name });
    if (pool && isOwnedBy(pool, args) && !pool.metadata.deletionTimestamp) throw new Error(strayPool(pool));
  },
};
