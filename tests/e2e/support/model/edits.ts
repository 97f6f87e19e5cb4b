import fc from "fast-check";

// What a user changes in a stack file's `clusters`. Each edit lists its possible targets, and then changes one in place.

const CLUSTER_NAMES = ["web", "api", "shop", "lab", "docs"];
const POOL_KEYS = ["general", "spare", "batch"];
export const FLAVORS = ["m1.medium", "m1.large", "m1.xlarge"];
const MOST_CLUSTERS = 2;
const MOST_POOLS = 2;

export const clustersIn = (clusters) =>
  Object.entries(clusters).map(([key, cluster]) => ({ key, cluster, name: cluster.name ?? key }));

export const poolsIn = (clusters) =>
  clustersIn(clusters).flatMap(({ key: clusterKey, cluster, name: clusterName }) =>
    Object.entries(cluster.nodePools).map(([key, pool]) => {
      return { key, pool, name: pool.name ?? `${clusterName}-${key}`, cluster, clusterKey, clusterName };
    }),
  );

/** The choices of one sequence, from the generator of `fc.gen()`. */
export class Dice {
  constructor(generate) {
    this.generate = generate;
  }

  between = (min, max) => this.generate(fc.integer, { min, max });
  oneOf = (options) => options[this.between(0, options.length - 1)];
  percent = (chance) => this.between(1, 100) <= chance;
  otherThan = (present, options) => this.oneOf(options.filter((option) => option !== present));
}

const newPool = (dice) => ({ replicas: dice.oneOf([1, 1, 2]), flavor: dice.oneOf(FLAVORS) });

export const newCluster = (dice) => ({
  release: "4.20.4",
  ingressFloatingIP: dice.oneOf(["create", "none"]),
  ...(dice.percent(40) && { generateSshKey: true }),
  ...(dice.percent(15) && { protect: true }),
  ...(dice.percent(30) && { onRemove: "retain" }),
  ...(dice.percent(40) && { proxy: { httpProxy: "http://proxy.example.com:3128", noProxy: "a.example" } }),
  nodePools: { general: newPool(dice) },
});

/** A name that was deleted comes back, and one that is in use or released does not. */
export function freeNames({ stacks, released }) {
  const used = [...Object.values(stacks).flatMap(clustersIn), ...released].map(({ name }) => name);
  return CLUSTER_NAMES.filter((name) => !used.includes(name));
}

export const hasRoom = (clusters) => Object.keys(clusters).length < MOST_CLUSTERS;

/** Takes an entry out, and notes a cluster that thereby stays for another stack. */
export function removeEntry(model, side, { key, cluster, name }) {
  delete model.stacks[side][key];
  if (cluster.onRemove === "retain") model.released.push({ name, cluster });
}

function renameKey(entries, key, name) {
  entries[`${key}x`] = Object.assign(entries[key], { name });
  delete entries[key];
  return `${key} to ${key}x`;
}

function toggle({ cluster, name }, key, value) {
  if (cluster[key]) delete cluster[key];
  else cluster[key] = value;
  return `${name} ${cluster[key] ? "on" : "off"}`;
}

const freePoolKeys = ({ cluster, name }) =>
  POOL_KEYS.filter((key) => !poolsIn({ [name]: cluster }).some((pool) => pool.name === `${name}-${key}`));

export const isLastProtectedPool = ({ cluster }) => cluster.protect && Object.keys(cluster.nodePools).length === 1;

export const EDITS = {
  "add-cluster": {
    targets: (clusters, model) => (hasRoom(clusters) ? freeNames(model) : []),
    apply(name, { dice, model, side }) {
      model.stacks[side][name] = newCluster(dice);
      return `${name} ${JSON.stringify(model.stacks[side][name])}`;
    },
  },
  "remove-cluster": {
    targets: (clusters) => clustersIn(clusters).filter(({ cluster }) => !cluster.protect),
    apply(entry, { model, side }) {
      removeEntry(model, side, entry);
      return entry.cluster.onRemove ? `${entry.name}, which is retained` : entry.name;
    },
  },
  "add-pool": {
    targets: (clusters) =>
      clustersIn(clusters).filter(({ cluster }) => Object.keys(cluster.nodePools).length < MOST_POOLS),
    apply(entry, { dice }) {
      const key = dice.oneOf(freePoolKeys(entry));
      entry.cluster.nodePools[key] = newPool(dice);
      return `${entry.name}-${key}`;
    },
  },
  "remove-pool": {
    targets: (clusters) => poolsIn(clusters).filter((pool) => !isLastProtectedPool(pool)),
    apply: ({ cluster, key, name }) => delete cluster.nodePools[key] && name,
  },
  "rename-cluster-key": {
    targets: clustersIn,
    apply: ({ key, name }, { model, side }) => renameKey(model.stacks[side], key, name),
  },
  "rename-pool-key": {
    targets: poolsIn,
    apply: ({ cluster, key, name }) => renameKey(cluster.nodePools, key, name),
  },
  scale: {
    targets: poolsIn,
    apply: ({ pool, name }, { dice }) => `${name} to ${(pool.replicas = dice.otherThan(pool.replicas, [0, 1, 2, 3]))}`,
  },
  upgrade: {
    targets: clustersIn,
    apply({ cluster, name }) {
      cluster.release = cluster.release.replace(/\d+$/, (patch) => Number(patch) + 1);
      return `${name} to ${cluster.release}`;
    },
  },
  flavor: {
    targets: poolsIn,
    apply: ({ pool, name }, { dice }) => `${name} to ${(pool.flavor = dice.otherThan(pool.flavor, FLAVORS))}`,
  },
  "generate-ssh-key": { targets: clustersIn, apply: (entry) => toggle(entry, "generateSshKey", true) },
  protect: { targets: clustersIn, apply: (entry) => toggle(entry, "protect", true) },
  retain: { targets: clustersIn, apply: (entry) => toggle(entry, "onRemove", "retain") },
};
