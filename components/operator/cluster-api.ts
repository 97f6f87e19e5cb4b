import type { KubeApi } from "../kubernetes/api";
import type { KubeObject, ObjectRef } from "../kubernetes/objects";
import { unlessMissing } from "../run/http";
import { poll } from "../run/poll";

const CLUSTER_API: ObjectRef = { apiVersion: "operator.openshift.io/v1alpha1", kind: "ClusterAPI", name: "cluster" };

type ClusterApiConfig = KubeObject<
  { unmanagedCustomResourceDefinitions?: string[] },
  { observedRevisionGeneration?: number; currentRevision?: string; desiredRevision?: string }
>;

// `hypershift install` waits this long too.
const SYNC_SECONDS = 300;

function isInSync(config: ClusterApiConfig | undefined): boolean {
  const { observedRevisionGeneration = 0, currentRevision, desiredRevision } = config?.status ?? {};
  const hasSeenOurs = observedRevisionGeneration >= (config?.metadata.generation ?? Infinity);
  return hasSeenOurs && Boolean(currentRevision) && currentRevision === desiredRevision;
}

/**
 * Newer OpenShift releases manage Cluster API's CRDs themselves, and would overwrite HyperShift's. Like
 * `hypershift install`, this lists ours as unmanaged and waits until OpenShift has let go of them.
 */
export async function takeOverClusterApiCrds(
  api: KubeApi,
  crdNames: readonly string[],
  manager: string,
  limitSeconds = SYNC_SECONDS,
): Promise<void> {
  const ours = crdNames.filter((name) => name.endsWith(".cluster.x-k8s.io"));
  if (ours.length === 0) return;
  const { apiVersion, kind, name } = CLUSTER_API;
  const served = await unlessMissing(api.request<{ resources: { kind: string }[] }>(`/apis/${apiVersion}`));
  if (!served?.resources.some((resource) => resource.kind === kind)) return;

  // Keep the listed names: none may be removed, and an earlier installation under this manager may have had more
  // platforms.
  const listed = (await api.get<ClusterApiConfig>(CLUSTER_API))?.spec?.unmanagedCustomResourceDefinitions ?? [];
  const unmanagedCustomResourceDefinitions = [...new Set([...listed, ...ours])].sort();
  const config = { apiVersion, kind, metadata: { name }, spec: { unmanagedCustomResourceDefinitions } };
  await api.apply(CLUSTER_API, JSON.stringify(config), manager);
  const obstacle = await poll(limitSeconds, async () =>
    isInSync(await api.get<ClusterApiConfig>(CLUSTER_API))
      ? undefined
      : "OpenShift's Cluster API operator has not let go of its CRDs, so none was changed.",
  );
  if (obstacle) throw new Error(`${obstacle} See \`oc get clusterapi cluster -o yaml\`, then run this again.`);
}
