import { INFRA_ENV } from "../common/assisted-kinds";
import { condition, HOSTED_CLUSTER, type KubeObject, NAMESPACE, POD } from "../common/kubernetes";
import type { Controller, World } from "../simulator/world";
import { ADD_ON, ENGINE, MANAGED_CLUSTER } from "./engine-kinds";

const CLUSTER_LABEL = "cluster.open-cluster-management.io/managedCluster";
const DEPLOY_MODE = "import.open-cluster-management.io/klusterlet-deploy-mode";
const RETAIN = "open-cluster-management.io/retain-namespace";

/** The name of each HostedCluster that has been imported, by its uid. */
const imported = new Map<string | undefined, string>();

/** pkg/agent/auto_import_controller.go of stolostron/hypershift-addon-operator: once for each cluster, by name alone. */
export const autoImport: Controller<KubeObject> = {
  kind: HOSTED_CLUSTER,
  async reconcile(cluster, world) {
    const { name, uid, deletionTimestamp } = cluster.metadata;
    if (deletionTimestamp || imported.has(uid) || condition(cluster, "Available")?.status !== "True") return;
    if (!(await world.all(ENGINE)).some(({ status }) => status?.phase === "Available")) return;
    const metadata = { name, annotations: { [DEPLOY_MODE]: "Hosted" } };
    const taken = (await world.all(MANAGED_CLUSTER)).some((managed) => managed.metadata.name === name);
    if (!taken) await world.apply({ ...MANAGED_CLUSTER, metadata });
    imported.set(uid, name);
  },
};

/** The engine makes the namespace of a ManagedCluster's name, or labels the one that is there. */
async function claimNamespace(name: string, world: World): Promise<void> {
  const namespace = (await world.all(NAMESPACE)).find(({ metadata }) => metadata.name === name);
  if (namespace?.metadata.labels?.[CLUSTER_LABEL]) return;
  await world.apply({ ...NAMESPACE, metadata: { name, labels: { [CLUSTER_LABEL]: name } } });
}

/** `deleteManagedCluster` in the add-on's pkg/agent/agent.go: it goes a moment after any HostedCluster of its name. */
export const managedClusters: Controller<KubeObject> = {
  kind: MANAGED_CLUSTER,
  async reconcile(managed, world) {
    const { name, annotations } = managed.metadata;
    await claimNamespace(name, world);
    const present = new Set((await world.all(HOSTED_CLUSTER)).map(({ metadata }) => metadata.uid));
    const gone = [...imported].filter(([uid, importedAs]) => importedAs === name && !present.has(uid));
    if (gone.length === 0 || annotations?.[DEPLOY_MODE] !== "Hosted" || !world.elapsed(managed, "detach", 3)) return;
    await world.remove(MANAGED_CLUSTER, { name });
    for (const [uid] of gone) imported.delete(uid);
  },
};

/** pkg/controller/clusternamespacedeletion of stolostron/managedcluster-import-controller. */
export const clusterNamespaces: Controller<KubeObject> = {
  kind: NAMESPACE,
  async reconcile({ metadata: { name, labels, annotations = {}, deletionTimestamp } }, world) {
    if (!labels?.[CLUSTER_LABEL] || RETAIN in annotations || deletionTimestamp) return;
    if ((await world.all(MANAGED_CLUSTER)).some(({ metadata }) => metadata.name === name)) return;
    for (const kind of [ADD_ON, HOSTED_CLUSTER, INFRA_ENV, POD])
      if ((await world.all({ ...kind, namespace: name })).length > 0) return;
    await world.remove(NAMESPACE, { name });
  },
};
