import { isDeepStrictEqual } from "node:util";
import {
  CONFIG_MAP,
  HOSTED_CLUSTER,
  type KubeObject,
  NODE_POOL,
  type ObjectRef,
  qualifiedName,
} from "../common/kubernetes";
import { type BootConfig, bootConfig, sshConfigRef } from "./boot-config";
import {
  CONFIG_MARK,
  fleetOf,
  type Group,
  type GroupSpec,
  MACHINE_DEPLOYMENT,
  MACHINE_SET,
  TARGET_MARK,
} from "./cluster-api";
import { isUnreachable, operatorRuns } from "./deployments";
import { FINALIZER, hasFinalizer } from "./hosted-clusters";
import { createToken, payloadCondition, removeTokens, tokenRef } from "./ignition";
import { machineConditions } from "./machines";
import {
  type Cluster,
  controlPlaneOf,
  historyOf,
  isPaused,
  lastCompleted,
  minorNumber,
  type Pool,
  POOL_ANNOTATION,
  shortHash,
  versionOf,
} from "./objects";
import { vmTemplate } from "./vm-template";
import { type Conditions, conditions, type Controller, ownedBy, type World } from "./world";

// After nodepool_controller.go, conditions.go and capi.go in hypershift-operator/controllers/nodepool, at v0.1.81.

export { CONFIG_MARK };
export const TEMPLATE_MARK = "hypershift.openshift.io/nodePoolPlatformMachineTemplate";
const ANNOUNCED_MARK = "hypershift.openshift.io/nodePoolCurrentConfig";

function isInPlace({ spec }: Pool): boolean {
  return spec?.management?.upgradeType === "InPlace";
}

function groupRef(pool: Pool): ObjectRef {
  const namespace = controlPlaneOf(pool, pool.spec?.clusterName);
  return { ...(isInPlace(pool) ? MACHINE_SET : MACHINE_DEPLOYMENT), namespace, name: pool.metadata.name };
}

function obstacle(pool: Pool, cluster: Cluster): Conditions | undefined {
  const image = pool.spec?.release.image ?? "";
  if (isUnreachable(image))
    return { ValidReleaseImage: [false, "ValidationFailed", `failed to retrieve manifest ${image}`] };
  const limit = (lastCompleted(cluster) ?? historyOf(cluster)[0])?.version;
  if (limit && minorNumber(versionOf(image)) > minorNumber(limit)) {
    return { ValidReleaseImage: [false, "ValidationFailed", `the latest version supported is: "${limit}"`] };
  }
  // A paused cluster pauses its Cluster API objects, and leaves its pools active.
  return isPaused(pool) ? { ReconciliationActive: [false, "ReconciliationPaused"] } : undefined;
}

/** An OpenStack zone is no part of the machine template, and only a MachineDeployment gets it. */
function groupSpec(pool: Pool, cluster: Cluster, boot: BootConfig, group: Group | undefined): GroupSpec {
  const { name } = pool.metadata;
  const { clusterName = "", replicas = 0, autoScaling, platform, release } = pool.spec ?? {};
  const { availabilityZone, ...openstack } = platform?.openstack ?? {};
  const { min, max } = autoScaling ?? { min: replicas, max: replicas };
  const spec = {
    clusterName,
    version: versionOf(release?.image ?? ""),
    bootstrap: { dataSecretName: `user-data-${name}-${boot.hash}` },
    infrastructureRef: { name: `${name}-${shortHash(vmTemplate(pool, cluster) ?? { ...platform, openstack })}` },
    ...(availabilityZone && !isInPlace(pool) && { failureDomain: availabilityZone }),
  };
  return {
    clusterName,
    selector: { matchLabels: { [name]: name } },
    replicas: Math.min(Math.max(group?.spec?.replicas ?? 0, min), max),
    template: { spec },
  };
}

async function writeGroup(
  pool: Pool,
  group: Group | undefined,
  spec: GroupSpec,
  hash: string,
  world: World,
): Promise<void> {
  const ref = groupRef(pool);
  const target: Record<string, string> = isInPlace(pool) ? { [TARGET_MARK]: hash } : {};
  if (group) {
    const template = { spec: { failureDomain: null, ...spec.template.spec } };
    return world.patch(ref, group, { metadata: { annotations: target }, spec: { ...spec, template } });
  }
  const annotations = {
    [POOL_ANNOTATION]: qualifiedName(pool.metadata),
    ...target,
    ...(isInPlace(pool) && { [CONFIG_MARK]: hash }),
  };
  await world.create({ ...ref, metadata: { name: ref.name, namespace: ref.namespace, annotations }, spec });
}

/** `MachineDeploymentComplete` and `machineSetInPlaceRolloutIsComplete`. */
function isComplete(pool: Pool, { metadata: { annotations = {}, generation }, spec, status = {} }: Group): boolean {
  if (isInPlace(pool)) return annotations[CONFIG_MARK] === annotations[TARGET_MARK];
  const counts = [status.replicas, status.updatedReplicas, status.availableReplicas];
  return status.observedGeneration === generation && counts.every((count) => count === spec?.replicas);
}

async function sync(
  pool: Pool,
  cluster: Cluster,
  boot: BootConfig,
  group: Group | undefined,
  world: World,
): Promise<void> {
  const { annotations = {} } = pool.metadata;
  const tokenName = tokenRef(pool, boot.hash);
  const token = await world.get(tokenName);
  if (!token) await createToken(pool, cluster, boot, world);
  const spec = groupSpec(pool, cluster, boot, group);
  const written = isDeepStrictEqual(spec, group?.spec);
  if (!written) await writeGroup(pool, group, spec, boot.hash, world);

  const { version, infrastructureRef } = spec.template.spec;
  const complete = written && group !== undefined && isComplete(pool, group);
  const marks = {
    [CONFIG_MARK]: boot.hash,
    [ANNOUNCED_MARK]: boot.announcedHash,
    [TEMPLATE_MARK]: infrastructureRef.name,
  };
  let latest = pool;
  if (complete && Object.entries(marks).some(([mark, value]) => annotations[mark] !== value)) {
    await removeTokens(pool, world, boot.hash);
    latest = await world.patched(NODE_POOL, pool, { metadata: { annotations: marks } });
  }
  const isNew = (mark: keyof typeof marks): boolean => !complete && annotations[mark] !== marks[mark];
  const { machines, cloudError } = fleetOf(group);
  const replicas = group?.status?.availableReplicas ?? 0;
  await world.setStatus(NODE_POOL, latest, {
    replicas,
    version: complete ? version : pool.status?.version,
    conditions: conditions(pool, {
      ValidReleaseImage: [true],
      ReconciliationActive: [true],
      ValidMachineConfig: [true],
      UpdatingConfig: [isNew(ANNOUNCED_MARK)],
      UpdatingVersion: [!complete && pool.status?.version !== version],
      UpdatingPlatformMachineTemplate: [isNew(TEMPLATE_MARK)],
      ValidGeneratedPayload: payloadCondition(token, tokenName.name),
      ...machineConditions(machines, spec.replicas, cloudError, world.fault(pool.metadata.name, "machine-reason")),
      // As on a real pool, it stays True through a roll and a scale-up, and is absent while there are no nodes.
      Ready: replicas > 0 ? [true] : undefined,
    }),
  });
}

/** By pool: what the operator had seen when it last looked, and the token that it then used. */
const lastLooks = new Map<string | undefined, { seen: string; hash?: string }>();

async function reconcile(pool: Pool, world: World): Promise<void> {
  const { uid, namespace, deletionTimestamp } = pool.metadata;
  if (!(await operatorRuns(world))) return;
  if (deletionTimestamp) {
    if (!world.elapsed(pool, "deletion", 0.5)) return;
    await Promise.all([world.remove(groupRef(pool), groupRef(pool)), removeTokens(pool, world)]);
    return world.patch(NODE_POOL, pool, { metadata: { finalizers: null } });
  }
  const cluster = await world.get<Cluster>({ ...HOSTED_CLUSTER, namespace, name: pool.spec?.clusterName ?? "" });
  if (!cluster) return;
  if (!hasFinalizer(pool))
    return world.patch(NODE_POOL, pool, { metadata: { finalizers: [FINALIZER], ...ownedBy(HOSTED_CLUSTER, cluster) } });

  const read = (list: { name: string }[] = []): Promise<(KubeObject | undefined)[]> =>
    Promise.all(list.map(({ name }) => world.get({ ...CONFIG_MAP, namespace, name })));
  const [configs, tunings] = await Promise.all([read(pool.spec?.config), read(pool.spec?.tuningConfig)]);
  const group = await world.get<Group>(groupRef(pool));
  const last = lastLooks.get(uid);
  const token = await world.get(tokenRef(pool, last?.hash ?? ""));
  // These are what it watches. For the SSH key's ConfigMap it wakes the pools of the control plane's namespace: none.
  const watched = [pool, cluster, group, token, ...configs, ...tunings];
  const seen = shortHash(
    watched.map((object) => object?.metadata.resourceVersion),
    fleetOf(group),
    isPaused(pool),
  );
  if (seen === last?.seen) return;

  const sshConfig = (await world.get(sshConfigRef(cluster)))?.data?.config;
  const missing = pool.spec?.config?.find((_, index) => !configs[index])?.name;
  const invalid =
    sshConfig === undefined
      ? "expected 2 core ignition configs, found 0"
      : missing && `ConfigMap "${missing}" not found`;
  const halt = obstacle(pool, cluster);
  if (halt || invalid || sshConfig === undefined) {
    const stamped = conditions(pool, {
      ValidReleaseImage: [true],
      ReconciliationActive: [true],
      ...(halt ?? { ValidMachineConfig: [false, "ValidationFailed", invalid] }),
    });
    // The conditions that come later in its list keep their old generation. It tries again by itself.
    const others = pool.status?.conditions?.filter(({ type }) => !stamped.some((one) => one.type === type)) ?? [];
    return world.setStatus(NODE_POOL, pool, { conditions: [...stamped, ...others] });
  }
  const present = (found: (KubeObject | undefined)[]): KubeObject[] => found.filter((one) => one !== undefined);
  const boot = bootConfig(pool, cluster, { sshConfig, configs: present(configs), tunings: present(tunings) });
  await sync(pool, cluster, boot, group, world);
  lastLooks.set(uid, { seen, hash: boot.hash });
}

export const nodePools: Controller<Pool> = { kind: NODE_POOL, reconcile };
