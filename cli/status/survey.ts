import { Reader } from "../../components/diagnosis/reader";
import { CLUSTER_API } from "../../components/hypershift/cluster-api";
import type { LiveCluster } from "../../components/hypershift/hosted-cluster-api";
import type { LivePool } from "../../components/hypershift/node-pool-api";
import type { KubeApi, Listing } from "../../components/kubernetes/api";
import {
  type AnyObject,
  HOSTED_CLUSTER,
  type Kind,
  NODE_POOL,
  qualifiedName,
} from "../../components/kubernetes/objects";
import { timeoutsSchema } from "../../components/management/settings";
import { type MachineGroup } from "../../components/node-pool/machines";
import { hasStatus } from "../../components/run/http";
import { ALL_PLATFORMS } from "../../platforms";
import { unreadable } from "../connect";
import { readBackups } from "./backups";
import { readHolders } from "./certificates";
import { type ClusterStatus, clusterStatus, missingCluster } from "./cluster-status";
import type { DeclaredStack } from "./declared";
import { isInPlace } from "./pool-status";
import { subjectNamed, subjectsOf } from "./select";

/** All that `status` has found, as `--json` prints it. */
export interface FleetStatus {
  readonly server: string;
  readonly time: string;
  readonly healthy: boolean;
  readonly clusters: readonly ClusterStatus[];
  /** What could not be read, and the like. */
  readonly notes: readonly string[];
}

/**
 * Lists a kind in all namespaces with one request. An identity that is confined to some namespaces cannot, so then
 * the given ones are listed instead.
 */
async function listAll<T extends AnyObject>(api: KubeApi, kind: Kind, namespaces: readonly string[]): Promise<T[]> {
  try {
    return (await api.requestFor<Listing<T>>(kind)).items;
  } catch (error) {
    if (!hasStatus(error, 403) || namespaces.length === 0) throw error;
    return (await Promise.all([...new Set(namespaces)].map((namespace) => api.list<T>({ ...kind, namespace })))).flat();
  }
}

async function readClusters(reader: Reader, namespaces: readonly string[]): Promise<LiveCluster[]> {
  try {
    return await listAll<LiveCluster>(reader.api, HOSTED_CLUSTER, namespaces);
  } catch (error) {
    if (!hasStatus(error, 404)) throw unreadable(error, reader.api.server);
    reader.notes.add(`HyperShift is not installed on ${reader.api.server}. Check that it is the management cluster.`);
    return [];
  }
}

/** The pools, by their cluster's namespace and name. */
async function readPools(reader: Reader, namespaces: readonly string[]): Promise<Map<string, LivePool[]>> {
  try {
    const byCluster = new Map<string, LivePool[]>();
    for (const pool of await listAll<LivePool>(reader.api, NODE_POOL, namespaces)) {
      const cluster = qualifiedName({ namespace: pool.metadata.namespace, name: pool.spec?.clusterName ?? "" });
      byCluster.set(cluster, [...(byCluster.get(cluster) ?? []), pool]);
    }
    return byCluster;
  } catch (error) {
    if (hasStatus(error, 404)) return new Map();
    // Without its pools, a cluster whose nodes are all down would pass for healthy.
    throw unreadable(error, reader.api.server);
  }
}

async function readGroups(reader: Reader, pools: readonly LivePool[]): Promise<Map<string, MachineGroup>> {
  const kinds = new Set(pools.map((pool) => (isInPlace(pool) ? "MachineSet" : "MachineDeployment")));
  const lists = await Promise.all(
    [...kinds].map((kind) => reader.list<MachineGroup>({ apiVersion: CLUSTER_API, kind })),
  );
  return new Map(lists.flatMap((list) => list ?? []).map((group) => [qualifiedName(group.metadata), group]));
}

/** Reads each kind once for the whole fleet. Pods, machines and a platform's objects are read only for a `named` cluster. */
export async function survey(api: KubeApi, stack?: DeclaredStack, named?: string): Promise<FleetStatus> {
  const reader = new Reader(api);
  if (stack?.hasEnvironment)
    reader.notes.add(`${stack.title} has an \`environment:\`, whose keys only Pulumi can read. They are left out.`);
  const namespaces = stack?.clusters.map(({ namespace }) => namespace) ?? named?.split("/").slice(0, -1) ?? [];
  const [live, poolsByCluster, backups] = await Promise.all([
    readClusters(reader, namespaces),
    readPools(reader, namespaces),
    readBackups(reader),
  ]);
  const all = subjectsOf(live, stack);
  const subjects = named === undefined ? all : [subjectNamed(all, named, stack?.title ?? api.server)];
  const poolsOf = ({ metadata }: LiveCluster): LivePool[] => poolsByCluster.get(qualifiedName(metadata)) ?? [];
  const existing = subjects.flatMap(({ cluster }) => cluster ?? []);
  const pools = existing.flatMap(poolsOf);
  const one = named === undefined ? undefined : existing[0];
  const platform = ALL_PLATFORMS.find(({ type, diagnosis }) => diagnosis && type === one?.spec?.platform?.type);
  const [holders, groups, details] = await Promise.all([
    readHolders(reader, existing),
    readGroups(reader, pools),
    one && reader.details(one, pools, platform?.diagnosis?.()),
  ]);

  const clock = { now: Date.now(), limits: stack?.limits ?? timeoutsSchema.parse({}) };
  const shared = { clock, stack, holders, backups, groups };
  const clusters = subjects.flatMap(({ cluster, declared }) => {
    if (cluster) return clusterStatus({ cluster, pools: poolsOf(cluster), ...details }, declared, shared);
    return declared ? missingCluster(declared, shared) : [];
  });
  return {
    server: api.server,
    time: new Date(clock.now).toISOString(),
    healthy: clusters.every(({ healthy }) => healthy),
    clusters,
    notes: [...reader.notes].sort(),
  };
}
