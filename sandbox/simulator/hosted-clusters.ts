import { randomUUID } from "node:crypto";
import { sha256, valueAt } from "../common/json";
import {
  type AnyObject,
  condition,
  HOSTED_CLUSTER,
  NAMESPACE,
  NODE_POOL,
  SECRET,
  secretText,
  toBase64,
} from "../common/kubernetes";
import { sshConfigRef } from "./boot-config";
import { isUnreachable, operatorRuns } from "./deployments";
import { guestReports } from "./guest-reports";
import { appsLeadNowhere, canaryFault } from "./ingress-canary";
import { copyKeys } from "./key-copies";
import {
  type Cluster,
  controlPlaneOf,
  historyOf,
  isPaused,
  lastCompleted,
  type Pool,
  type Rollout,
  versionOf,
} from "./objects";
import { conditions, type Conditions, type Controller, ownedBy, STARTED_AT, type World } from "./world";
import { zeroValues } from "./zero-values";

// After hostedcluster_controller.go in hypershift-operator/controllers/hostedcluster, at v0.1.81.

export const FINALIZER = "hypershift.openshift.io/finalizer";

const ENDPOINT = { host: "192.0.2.50", port: 6443 };

/** The real status names a release by its digest, never by its tag. */
function resolved(image: string): string {
  return `${image.replace(/(:[^/@]*)?(@.*)?$/, "")}@${image.split("@")[1] ?? `sha256:${sha256(image)}`}`;
}

export function hasFinalizer(object: AnyObject): boolean {
  return Array.isArray(valueAt(object, "metadata.finalizers"));
}

export async function poolsOf({ metadata }: Cluster, world: World): Promise<Pool[]> {
  const pools = await world.all<Pool>({ ...NODE_POOL, namespace: metadata.namespace });
  return pools.filter(({ spec }) => spec?.clusterName === metadata.name);
}

function accessSecrets({ metadata: { name } }: Cluster): { kubeconfig: string; kubeadminPassword: string } {
  return { kubeconfig: `${name}-admin-kubeconfig`, kubeadminPassword: `${name}-kubeadmin-password` };
}

/** Fault `hold-deletion` keeps the finalizer. */
async function finalize(cluster: Cluster, world: World): Promise<void> {
  const { name, namespace } = cluster.metadata;
  const pools = await poolsOf(cluster, world);
  await Promise.all(pools.map(({ metadata }) => metadata.deletionTimestamp ?? world.remove(NODE_POOL, metadata)));
  if (pools.length > 0 || world.fault(name, "hold-deletion") || !world.elapsed(cluster, "deletion")) return;
  await Promise.all(
    Object.values(accessSecrets(cluster)).map((secret) => world.remove(SECRET, { name: secret, namespace })),
  );
  await world.remove(NAMESPACE, { name: `${namespace}-${name}` });
  await world.patch(HOSTED_CLUSTER, cluster, { metadata: { finalizers: null } });
}

/** The kubeconfig that each cluster's Secret holds, by the cluster's uid. */
const published = new Map<string | undefined, string | undefined>();

async function publishAccess(cluster: Cluster, world: World): Promise<void> {
  const { name, namespace, uid } = cluster.metadata;
  const secret = (secretName: string, key: string, text: string): Promise<void> =>
    world.apply({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: secretName, namespace, ...ownedBy(HOSTED_CLUSTER, cluster) },
      data: { [key]: toBase64(text) },
    });
  const names = accessSecrets(cluster);
  const kubeconfig = guestReports.get(uid)?.kubeconfig;
  await world.apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: `${namespace}-${name}` } });
  await secret(names.kubeconfig, "kubeconfig", kubeconfig ?? "");
  await secret(names.kubeadminPassword, "password", `simulated-credential-${uid}`);
  published.set(uid, kubeconfig);
}

/** The control plane operator does this, from the operator's copy of the Secret, so a new key arrives a little late. */
async function publishSshKey(cluster: Cluster, world: World): Promise<void> {
  const { apiVersion, kind, namespace, name } = sshConfigRef(cluster);
  const secret = await world.get({
    ...SECRET,
    namespace: cluster.metadata.namespace,
    name: cluster.spec?.sshKey?.name ?? "",
  });
  const config = `sshAuthorizedKeys: ${JSON.stringify(secretText(secret, "id_rsa.pub") ?? "")}`;
  const present = await world.get(sshConfigRef(cluster));
  if (present?.data?.config === config) return;
  if (!present || world.elapsed(present, `copy ${present.metadata.resourceVersion}`, 0.2))
    await world.apply({ apiVersion, kind, metadata: { name, namespace }, data: { config } });
}

/** Why the operator will not act on this spec. Fault `upgrade: blocked` is one more reason. */
async function obstacle(cluster: Cluster, image: string, world: World): Promise<Conditions | undefined> {
  const { name, namespace } = cluster.metadata;
  const blocked = (message: string, more: Conditions): Conditions => ({
    ...more,
    Progressing: [false, "Blocked", message],
  });
  const pullSecret = cluster.spec?.pullSecret?.name ?? "";
  if (!(await world.get({ ...SECRET, namespace, name: pullSecret }))) {
    const message = `Secret "${pullSecret}" not found`;
    return blocked(message, { ValidReleaseImage: [false, "SecretNotFound", message] });
  }
  if (isUnreachable(image)) {
    const message = `failed to retrieve manifest ${image}: connection refused`;
    return blocked(message, { ValidReleaseImage: [false, "PayloadArchNotFound", message] });
  }
  if (world.fault(name, "upgrade") === "blocked" && lastCompleted(cluster)?.image !== resolved(image)) {
    const cause = "An administrator must acknowledge the removal of APIs before the upgrade.";
    return blocked("cluster version is not upgradeable", {
      ClusterVersionUpgradeable: [false, "AdminAckRequired", cause],
    });
  }
  return undefined;
}

/** Why the cluster version operator cannot complete the rollout that is under way. */
async function degradation(cluster: Cluster, world: World): Promise<string | undefined> {
  if (historyOf(cluster)[0]?.state !== "Partial") return undefined;
  if (world.fault(cluster.metadata.name, "upgrade") === "failed") return "Cluster operator dns is degraded";
  return lastCompleted(cluster) && canaryFault(cluster, world);
}

/** Fault `upgrade: stale` never starts a rollout, and `upgrade: failed` never completes one. */
async function nextHistory(
  cluster: Cluster,
  image: string,
  degraded: boolean,
  world: World,
): Promise<readonly Rollout[]> {
  const { name } = cluster.metadata;
  const history = cluster.status?.version?.history ?? [];
  const [newest, ...older] = history;
  if (newest?.image !== resolved(image)) {
    if (newest && (world.fault(name, "upgrade") === "stale" || !world.elapsed(cluster, `accept ${image}`, 0.5)))
      return history;
    const started = {
      state: "Partial",
      image: resolved(image),
      version: versionOf(image),
      startedTime: STARTED_AT,
      completionTime: null,
      verified: false,
    } as const;
    return [started, ...history];
  }
  const hasNodes = (await poolsOf(cluster, world)).some(({ status }) => status?.replicas);
  const held = degraded || world.fault(name, "no-ingress");
  if (newest.state === "Completed" || !hasNodes || held || !world.elapsed(cluster, `complete ${image}`, 0.5))
    return history;
  if (await appsLeadNowhere(cluster, world)) return history;
  const completed = { ...newest, state: "Completed", completionTime: STARTED_AT } as const;
  return [completed, ...older];
}

/** Fault `hold-start` keeps the control plane from becoming available, and `degraded` takes one of its pods away. */
async function reconcile(cluster: Cluster, world: World): Promise<void> {
  const { name, uid, deletionTimestamp } = cluster.metadata;
  if (!(await operatorRuns(world))) return;
  if (deletionTimestamp) return finalize(cluster, world);
  if (!hasFinalizer(cluster)) {
    // The real operator writes to the spec too, so a new cluster is soon at its second generation.
    return world.patch(HOSTED_CLUSTER, cluster, {
      metadata: { finalizers: [FINALIZER] },
      spec: { ...zeroValues(cluster.spec ?? {}), clusterID: cluster.spec?.clusterID ?? randomUUID() },
    });
  }
  const image = cluster.spec?.release?.image ?? "";
  const paused = isPaused(cluster);
  const halt: Conditions | undefined = paused
    ? {
        ReconciliationActive: [false, "ReconciliationPaused"],
        Progressing: [false, "Blocked", "ReconciliationActive condition is false"],
      }
    : await obstacle(cluster, image, world);
  const wasAvailable = condition(cluster, "Available")?.status === "True";
  // The real operator keeps an earlier cluster of this name until its namespace is gone. Here the new cluster waits instead.
  const controlPlane = await world.get({ ...NAMESPACE, name: controlPlaneOf(cluster) });
  const isHeld = world.fault(name, "hold-start") ?? controlPlane?.metadata.deletionTimestamp;
  const available = wasAvailable || (!halt && !isHeld && world.elapsed(cluster, "start"));
  const isRotated = published.get(uid) !== guestReports.get(uid)?.kubeconfig;
  if (available && (!wasAvailable || isRotated)) await publishAccess(cluster, world);
  if (available && !paused) await copyKeys(cluster, world);
  if (available && !paused) await publishSshKey(cluster, world);

  const failing = await degradation(cluster, world);
  const history =
    available && !halt
      ? await nextHistory(cluster, image, Boolean(failing), world)
      : (cluster.status?.version?.history ?? []);
  const providerError = world.fault(name, "identity-provider");
  const desired = history[0] && { image: history[0].image, version: history[0].version };
  const secrets = accessSecrets(cluster);
  await world.setStatus(HOSTED_CLUSTER, cluster, {
    conditions: conditions(cluster, {
      Available: available ? [true] : [false, "WaitingForAvailable", "Waiting for hosted control plane to be healthy"],
      Degraded: world.fault(name, "degraded")
        ? [true, "UnavailableReplicas", "kube-apiserver deployment has 1 unavailable replicas"]
        : [false],
      ValidConfiguration: [true],
      ValidReleaseImage: [true],
      ReconciliationActive: [true],
      ValidIDPConfiguration: providerError
        ? [false, "IDPConfigurationError", `failed to initialize identity providers: ${providerError}`]
        : [true, "IDPConfigurationValid"],
      ValidKubeVirtInfraNetworkMTU: world.fault(name, "small-mtu")
        ? [false, "KubeVirtSuboptimalMTUDetected", "A suboptimal MTU size has been detected."]
        : undefined,
      Progressing: desired && desired.image !== resolved(image) ? [true, "Progressing"] : [false],
      ClusterVersionSucceeding: failing ? [false, "ClusterOperatorDegraded", failing] : undefined,
      ...halt,
    }),
    ...(available && {
      kubeconfig: { name: secrets.kubeconfig },
      kubeadminPassword: valueAt(cluster.spec, "configuration.oauth") ? undefined : { name: secrets.kubeadminPassword },
      controlPlaneEndpoint: ENDPOINT,
      payloadArch: "Multi",
      version: { desired, history, availableUpdates: [], observedGeneration: 1 },
    }),
  });
}

export const hostedClusters: Controller<Cluster> = { kind: HOSTED_CLUSTER, reconcile };
