import { valueAt } from "../common/json";
import { HOSTED_CLUSTER, type KubeObject, NODE_POOL, SECRET, secretText } from "../common/kubernetes";
import { shortHash } from "../simulator/objects";
import type { Controller, World } from "../simulator/world";
import { INGRESS_CONFIG, INGRESS_CONTROLLER } from "./installation";
import { balanceRouter } from "./load-balancer";

// The sandbox has one API server, so it also stands for any other cluster that runs the VMs.

const isKubeVirt = ({ spec }: KubeObject): boolean => valueAt(spec, "platform.type") === "KubeVirt";

/** `reconcileKubevirtPlatformDefaultSettings` in HyperShift's hostedcluster_controller.go, at v0.1.81. */
async function reconcileCluster(cluster: KubeObject, world: World): Promise<void> {
  if (!isKubeVirt(cluster) || cluster.metadata.deletionTimestamp) return;
  const { name, namespace, uid } = cluster.metadata;
  const own = (path: string): unknown => valueAt(cluster.spec, `platform.kubevirt.${path}`);
  const secret = own("credentials.infraKubeConfigSecret.name");
  // The operator reads the entry `kubeconfig` whatever the spec's `key` says, and without it sets no condition at all.
  const isLockedOut =
    secret && !secretText(await world.get({ ...SECRET, namespace, name: String(secret) }), "kubeconfig");
  const needsDomain = own("baseDomainPassthrough") === true && !valueAt(cluster.spec, "dns.baseDomain");
  world.impose(name, "hold-start", isLockedOut || needsDomain ? "yes" : undefined);

  const [router] = await world.all({ ...INGRESS_CONTROLLER, namespace: "openshift-ingress-operator" });
  const passesThrough =
    own("baseDomainPassthrough") && valueAt(router?.spec, "routeAdmission.wildcardPolicy") === "WildcardsAllowed";
  // A cluster with a domain of its own has no ingress until somebody gives its router a load balancer.
  const isBalanced = await balanceRouter(cluster, world);
  world.impose(name, "no-ingress", passesThrough || isBalanced ? undefined : "yes");
  if (isLockedOut || (own("generateID") && !needsDomain)) return;

  const [ingress] = await world.all(INGRESS_CONFIG);
  await world.patch(HOSTED_CLUSTER, cluster, {
    spec: {
      platform: { kubevirt: { generateID: own("generateID") ?? `kv${shortHash(uid)}` } },
      ...(needsDomain && { dns: { baseDomain: ingress?.spec?.domain } }),
    },
  });
}

/**
 * Why a pool's VMs do not start, as `GetVMNotReadyReason` of cluster-api-provider-kubevirt words it. Fault `import` keeps
 * their volumes from being imported, and its value is the importer's message.
 */
async function obstacle(pool: KubeObject, world: World): Promise<[reason: string, message: string] | undefined> {
  const { name } = pool.metadata;
  const failure = world.fault(name, "import");
  if (failure) return ["DVImagePullFailed", `DataVolume ${name}-rhcos import is not running: ${failure}`];
  const selector = Object.entries({
    "kubevirt.io/schedulable": "true",
    ...(valueAt(pool.spec, "platform.kubevirt.nodeSelector") as object),
  });
  const nodes = await world.all({ apiVersion: "v1", kind: "Node" });
  if (nodes.some(({ metadata }) => selector.every(([label, value]) => metadata.labels?.[label] === value)))
    return undefined;
  return [
    "Unschedulable",
    `0/${nodes.length} nodes are available: ${nodes.length} node(s) didn't match Pod's node affinity/selector.`,
  ];
}

async function reconcilePool(pool: KubeObject, world: World): Promise<void> {
  if (!isKubeVirt(pool)) return;
  const [reason, message] = (await obstacle(pool, world)) ?? [];
  world.impose(pool.metadata.name, "no-machines", message);
  world.impose(pool.metadata.name, "machine-reason", reason);
}

export const kubevirtControllers: Controller<KubeObject>[] = [
  { kind: HOSTED_CLUSTER, reconcile: reconcileCluster },
  { kind: NODE_POOL, reconcile: reconcilePool },
];
