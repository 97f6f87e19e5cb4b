import { isDeepStrictEqual } from "node:util";
import { clustersIn, poolsIn } from "./edits";

// These judge a run by the API server's objects, the stack file and the printed text alone. They import nothing from the
// product, which would then agree with itself. Each gives a list of what is wrong.

const OWNER_LABEL = "pulumi-hypershift/stack";

export const ownerOf = (object) => object?.metadata.labels?.[OWNER_LABEL];

const survives = (old, now) => now?.metadata.uid === old.metadata.uid && !now.metadata.deletionTimestamp;
const isTrue = (object, type) => object.status?.conditions?.some((one) => one.type === type && one.status === "True");

const etcdKeyName = ({ spec }) => spec.secretEncryption.aescbc.activeKey.name;

const secretsOf = (cluster) => {
  const { pullSecret, sshKey, platform } = cluster.spec;
  return [pullSecret.name, sshKey?.name, platform.openstack.identityRef.name, etcdKeyName(cluster)].filter(Boolean);
};

/** What the text of an `up`, or of its preview, lets the run delete or roll. */
export function announcedBy(text, { namespace, clusters }, refresh) {
  const output = refresh ? text : text.replaceAll(/with `pulumi up --refresh`: .*/g, "");
  const doomed = (kind, name) => new RegExp(`${kind} ${namespace}/${name}: .*WILL BE DELETED`).test(output);
  return {
    deletesCluster: (name) => doomed("HostedCluster", name),
    deletesPool: (name) => doomed("NodePool", name),
    rolls(name) {
      const { clusterKey, key } = poolsIn(clusters).find((pool) => pool.name === name) ?? {};
      const rolling = "(replaces?|goes on with a roll) ";
      return new RegExp(`clusters\\.${clusterKey}\\.nodePools\\.${key}: .*${rolling}`).test(output);
    },
  };
}

/** A destroy announces the end of the stack's own clusters. */
export function announcedByDestroy(own, { pools }) {
  return {
    deletesCluster: (name) => own.includes(name),
    deletesPool: (name) => own.includes(pools[name].spec.clusterName),
    rolls: () => false,
  };
}

export const NOTHING_ANNOUNCED = { deletesCluster: () => false, deletesPool: () => false, rolls: () => false };

function rolled(name, before, after) {
  const [old, now] = [before.groups[name], after.groups[name]];
  if (!old?.status?.availableReplicas || now?.spec.replicas === 0) return false;
  return now?.metadata.uid !== old.metadata.uid || !isDeepStrictEqual(old.spec.template, now.spec.template);
}

/** `kept` names the clusters and pools that must stay, whatever the run has said. */
export function losses(before, after, announced, kept) {
  const problems = [];
  for (const [name, old] of Object.entries(before.clusters)) {
    const now = after.clusters[name];
    if (!survives(old, now)) {
      if (kept.includes(name)) problems.push(`the cluster ${name} had to stay, and is gone`);
      else if (!announced.deletesCluster(name)) problems.push(`the cluster ${name} is gone unannounced`);
      continue;
    }
    if (now.spec.infraID !== old.spec.infraID) problems.push(`the cluster ${name} has another infra id`);
    for (const secret of secretsOf(now))
      if (before.secrets[secret] && !after.secrets[secret]) problems.push(`${name} lost its Secret ${secret}`);
    const address = now.spec.platform.openstack.ingressFloatingIP;
    if (before.addresses.includes(address) && !after.addresses.includes(address))
      problems.push(`${name} lost its address ${address}`);
  }
  for (const [name, old] of Object.entries(before.pools)) {
    if (!survives(old, after.pools[name])) {
      if (kept.includes(name)) problems.push(`the pool ${name} had to stay, and is gone`);
      else if (!announced.deletesPool(name)) problems.push(`the pool ${name} is gone unannounced`);
    } else if (rolled(name, before, after) && !announced.rolls(name)) {
      problems.push(`the pool ${name} rolled unannounced`);
    }
  }
  return problems;
}

/** A run leaves the spec and the owner of these clusters, and of their pools, as they are. */
export function meddling(before, after, names) {
  const marks = (object) => [object?.metadata.generation, ownerOf(object)];
  return ["clusters", "pools"].flatMap((kind) =>
    Object.entries(before[kind])
      .filter(([name, { spec }]) => names.includes(spec.clusterName ?? name))
      .filter(([name, old]) => !isDeepStrictEqual(marks(old), marks(after[kind][name])))
      .map(([name]) => `${name} is not this stack's, and was changed`),
  );
}

/** Remembers the first etcd key of each cluster, also through the time for which its Secret is missing. */
export class EtcdKeys {
  first = new Map();

  changes({ clusters, secrets }) {
    return Object.entries(clusters).flatMap(([name, cluster]) => {
      const key = secrets[etcdKeyName(cluster)]?.data.key;
      if (!this.first.has(cluster.metadata.uid)) {
        this.first.set(cluster.metadata.uid, key);
        if (!key) return [`the cluster ${name} was made without an etcd key`];
      }
      return key && key !== this.first.get(cluster.metadata.uid) ? [`the cluster ${name} has another etcd key`] : [];
    });
  }
}

const differences = (name, facts) =>
  Object.entries(facts)
    .filter(([, [found, wanted]]) => found !== wanted)
    .map(([fact, [found, wanted]]) => `${name}: ${fact} is ${found}, and should be ${wanted}`);

const versionIn = ({ spec }) => /:(\d+\.\d+\.\d+)/.exec(spec.release.image)[1];

/** With one wave for each cluster, none may upgrade or roll while one before it lacks its release or its new nodes. */
export function outOfTurn(before, after, clusters) {
  const poolsOf = (name) => poolsIn(clusters).filter(({ clusterName }) => clusterName === name);
  const existing = clustersIn(clusters).filter(({ name }) => before.clusters[name] && after.clusters[name]);
  const wasDisrupted = ({ name }) =>
    versionIn(before.clusters[name]) !== versionIn(after.clusters[name]) ||
    poolsOf(name).some((pool) => before.pools[pool.name] && rolled(pool.name, before, after));
  const isBehind = ({ name, cluster }) =>
    versionIn(after.clusters[name]) !== cluster.release ||
    poolsOf(name).some(({ name: poolName, pool }) => {
      const found = after.pools[poolName];
      return (
        pool.replicas > 0 &&
        (found?.status?.version !== cluster.release || found.spec.platform.openstack.flavor !== pool.flavor)
      );
    });
  return existing.flatMap((entry, index) => {
    const behind = wasDisrupted(entry) && existing.slice(0, index).find(isBehind);
    return behind ? [`${entry.name} was disrupted before ${behind.name} had finished`] : [];
  });
}

/** Where the live objects are not what a stack says. */
export function shortfalls(live, clusters, owner) {
  const ofClusters = clustersIn(clusters).flatMap(({ name, cluster }) => {
    const found = live.clusters[name];
    if (!found || found.metadata.deletionTimestamp) return [`the cluster ${name} is missing`];
    const strays = Object.values(live.pools).filter(
      ({ metadata, spec }) =>
        spec.clusterName === name && !poolsIn(clusters).some((pool) => pool.name === metadata.name),
    );
    return differences(name, {
      owner: [ownerOf(found), owner],
      release: [versionIn(found), cluster.release],
      available: [isTrue(found, "Available"), true],
      "having an SSH key": [Boolean(found.spec.sshKey?.name), Boolean(cluster.generateSshKey ?? cluster.sshKey)],
      noProxy: [found.spec.configuration?.proxy?.noProxy, cluster.proxy?.noProxy],
      "having an address": [
        live.addresses.includes(found.spec.platform.openstack.ingressFloatingIP),
        cluster.ingressFloatingIP === "create",
      ],
      "the list of missing Secrets": [
        secretsOf(found)
          .filter((secret) => !live.secrets[secret])
          .join(),
        "",
      ],
      "the list of undeclared pools": [strays.map(({ metadata }) => metadata.name).join(), ""],
    });
  });
  const ofPools = poolsIn(clusters).flatMap(({ name, pool, cluster }) => {
    const [found, group] = [live.pools[name], live.groups[name]];
    if (!found || found.metadata.deletionTimestamp) return [`the pool ${name} is missing`];
    return differences(name, {
      owner: [ownerOf(found), owner],
      release: [versionIn(found), cluster.release],
      flavor: [found.spec.platform.openstack.flavor, pool.flavor],
      replicas: [found.spec.replicas, pool.replicas],
      "the count of nodes": [found.status?.replicas ?? 0, pool.replicas],
      "the count of up-to-date machines": [group?.status?.updatedReplicas ?? 0, pool.replicas],
      ...(pool.replicas > 0 && { "the version of its nodes": [found.status?.version, cluster.release] }),
    });
  });
  return [...ofClusters, ...ofPools];
}

/** What is left of clusters that should be gone. */
export function leftovers(live, names) {
  return ["clusters", "pools", "secrets", "configMaps"].flatMap((kind) =>
    Object.keys(live[kind])
      .filter((name) => names.some((cluster) => name === cluster || name.startsWith(`${cluster}-`)))
      .map((name) => `${name} is left over among the ${kind}`),
  );
}
