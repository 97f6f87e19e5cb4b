import fc from "fast-check";
import {
  clustersIn,
  Dice,
  EDITS,
  FLAVORS,
  freeNames,
  hasRoom,
  isLastProtectedPool,
  newCluster,
  poolsIn,
  removeEntry,
} from "./edits";

// A sequence is planned in full before it runs. Each step is a list of calls to the Driver, and ends in a run that
// succeeds, so the model needs to know nothing of where a kill landed.

const SIDES = ["a", "b"];

/** An `up` of what the model now holds for this stack. */
function up({ model, side, dice, act }, options = {}) {
  const run = { preview: dice.percent(20), refresh: dice.percent(15), ...options };
  act("up", side, structuredClone(model.stacks[side]), run);
}

const edits = Object.fromEntries(
  Object.entries(EDITS).map(([kind, { targets, apply }]) => [
    kind,
    {
      targets,
      apply(target, context) {
        const text = apply(target, context);
        up(context);
        return text;
      },
    },
  ]),
);

const unprotected = (clusters) => (Object.values(clusters).some(({ protect }) => protect) ? [] : [clusters]);
const ifAnyCluster = (clusters) => (clustersIn(clusters).length > 0 ? [clusters] : []);

function removeAll({ model, side }) {
  for (const entry of clustersIn(model.stacks[side])) removeEntry(model, side, entry);
}

const destroy = {
  targets: (clusters) => ifAnyCluster(clusters).flatMap(unprotected),
  apply(_clusters, context) {
    context.act("destroy", context.side);
    removeAll(context);
    return "everything";
  },
};

/** What may follow a disturbance before any run has mended it. */
function followUp(context, text, kinds = Object.keys({ ...EDITS, destroy, ...DISTURBANCES })) {
  const allowed = kinds.filter((kind) => !context.barred.includes(kind));
  if (context.depth < 2 && context.dice.percent(55)) {
    const next = choose({ ...context, depth: context.depth + 1 }, allowed);
    if (next) return `${text}, then ${next.kind} ${next.text}`;
  }
  up(context);
  return text;
}

const barring = (context, ...kinds) => ({ ...context, barred: [...context.barred, ...kinds] });

const secretsOf = ({ name, cluster }) =>
  [
    "etcd-encryption-key",
    "etcd-encryption-key",
    "pull-secret",
    "cloud-credentials",
    cluster.generateSshKey && "ssh-key",
  ]
    .filter(Boolean)
    .map((suffix) => `${name}-${suffix}`);

const DISTURBANCES = {
  "hand-scale": {
    targets: poolsIn,
    apply({ name, pool }, context) {
      const replicas = context.dice.otherThan(pool.replicas, [0, 1, 2, 3]);
      context.act("patch", context.side, "NodePool", name, { replicas });
      return followUp(context, `${name} to ${replicas}`);
    },
  },
  "hand-patch": {
    targets: poolsIn,
    apply({ name, pool, cluster, clusterName }, context) {
      if (cluster.proxy) {
        const configuration = { proxy: { noProxy: "a.example,hotfix.example" } };
        context.act("patch", context.side, "HostedCluster", clusterName, { configuration });
        // The product refuses to roll every pool and to upgrade in one run.
        return followUp(barring(context, "upgrade"), `noProxy of ${clusterName}`);
      }
      const flavor = context.dice.otherThan(pool.flavor, FLAVORS);
      context.act("patch", context.side, "NodePool", name, { platform: { openstack: { flavor } } });
      return followUp(context, `flavor of ${name}`);
    },
  },
  "hand-delete-secret": {
    targets: (clusters) => clustersIn(clusters).flatMap(secretsOf),
    apply(name, context) {
      context.act("deleteSecret", context.side, name);
      return followUp(context, name);
    },
  },
  "lose-state": {
    targets: ifAnyCluster,
    apply(_clusters, context) {
      context.act("loseState", context.side);
      // Pulumi deletes only what is in its state, and a destroy of nothing runs none of the product.
      return followUp(barring(context, "destroy", "rename-stack"), "of the stack");
    },
  },
  "rename-stack": {
    targets: ifAnyCluster,
    apply(_clusters, context) {
      context.act("renameStack", context.side);
      return followUp(context, "with `pulumi stack rename`");
    },
  },
};

const KILLED_EDITS = ["add-cluster", "add-cluster", "remove-cluster", ...Object.keys(EDITS)];

/** After a kill, the state may hold a cluster's old `protect` and `onRemove` or its new ones, so these stay as they are. */
const kill = {
  targets: (clusters, model) => KILLED_EDITS.filter((kind) => EDITS[kind].targets(clusters, model).length > 0),
  apply(kind, context) {
    const { model, side, dice } = context;
    const text = EDITS[kind].apply(dice.oneOf(EDITS[kind].targets(model.stacks[side], model)), context);
    const killAfter = dice.between(1, { "add-cluster": 6, "remove-cluster": 4 }[kind] ?? 1);
    up(context, { killAfter, preview: false });
    const unsure = ["protect", "retain", "remove-cluster"].includes(kind) || /retain/.test(text);
    const barred = { upgrade: ["generate-ssh-key", "hand-patch"], "generate-ssh-key": ["upgrade"] }[kind] ?? [];
    const next = unsure ? [] : ["destroy", "destroy", "remove-cluster", "lose-state", ...Object.keys(EDITS)];
    return followUp(barring(context, ...barred), `${kind} ${text} after ${killAfter} writes`, next);
  },
};

const killDestroy = {
  targets: destroy.targets,
  apply(clusters, context) {
    const killAfter = context.dice.between(1, 4);
    context.act("destroy", context.side, { killAfter });
    destroy.apply(clusters, context);
    return `after ${killAfter} writes`;
  },
};

/** Turns on waves for the rest of the sequence, with an upgrade of all clusters that fails in the first one. */
const waves = {
  targets(clusters) {
    const [first, ...later] = clustersIn(clusters);
    return later.length > 0 && poolsIn({ [first.key]: first.cluster }).some(({ pool }) => pool.replicas)
      ? [clusters]
      : [];
  },
  apply(clusters, context) {
    const text = clustersIn(clusters).map((entry) => EDITS.upgrade.apply(entry));
    context.act("failFirstWave", context.side, structuredClone(clusters));
    if (context.dice.percent(50)) up(context, { killAfter: context.dice.between(1, 5), preview: false });
    const next = ["scale", "add-pool", "remove-pool", "remove-cluster", "lose-state", "destroy"];
    return followUp(barring(context, "generate-ssh-key", "hand-patch"), text.join(", "), next);
  },
};

const otherSide = (side) => SIDES.find((other) => other !== side);

const removeProtected = {
  targets: (clusters) => clustersIn(clusters).filter(({ cluster }) => cluster.protect),
  apply({ key, name }, context) {
    const edited = structuredClone(context.model.stacks[context.side]);
    const lastPool = poolsIn({ [key]: edited[key] }).some(isLastProtectedPool) && context.dice.percent(50);
    if (lastPool) edited[key].nodePools = {};
    else delete edited[key];
    context.act("refusedAsProtected", context.side, edited);
    up(context, { preview: false });
    return lastPool ? `the last pool of ${name}` : name;
  },
};

const handOver = {
  targets(clusters, model, side) {
    const retained = clustersIn(clusters).filter(({ cluster }) => cluster.onRemove && !cluster.protect);
    return hasRoom(model.stacks[otherSide(side)]) ? [...model.released, ...retained] : [];
  },
  apply({ key, name, cluster }, context) {
    const { model, side, dice, act } = context;
    if (key) {
      removeEntry(model, side, { key, name, cluster });
      up(context);
    }
    model.released = model.released.filter((other) => other.name !== name);
    const taker = otherSide(side);
    // The Driver knows who released it.
    model.stacks[taker][name] = { ...cluster, adopt: {} };
    if (dice.percent(50)) delete model.stacks[taker][name].onRemove;
    act("adopt", taker, structuredClone(model.stacks[taker]), name);
    return `${name} to ${taker}`;
  },
};

/** The intruder is the other stack, or a copy of this one's name with a state of its own. */
const SECOND_STACKS = {
  "other-owner": {
    targets: clustersIn,
    apply({ name, cluster }, { model, side, act }) {
      const { adopt, ...entry } = cluster;
      const other = structuredClone(model.stacks[otherSide(side)]);
      act("intrude", otherSide(side), { ...other, [name]: structuredClone(entry) }, other);
      return `declares ${name}`;
    },
  },
  "same-owner": {
    targets: clustersIn,
    apply({ name, cluster }, { side, act }) {
      const { adopt, ...entry } = cluster;
      act("intrudeAsTwin", side, { [name]: structuredClone(entry) });
      return `declares ${name}`;
    },
  },
  race: {
    targets: (_clusters, model) => freeNames(model),
    apply(name, { model, side, dice, act }) {
      const { protect, onRemove, ...entry } = newCluster(dice);
      const twin = clustersIn(model.stacks[side]).length === 0 && dice.percent(60);
      act("race", side, twin ? undefined : otherSide(side), name, entry);
      return `for ${name}, against ${twin ? "the same" : "another"} owner`;
    },
  },
};

const STEPS = {
  ...edits,
  destroy,
  "remove-protected": removeProtected,
  "hand-over": handOver,
  waves,
  ...DISTURBANCES,
  kill,
  "kill-destroy": killDestroy,
  ...SECOND_STACKS,
};

export const KINDS = Object.keys(STEPS);

/** These come up more often, since they have the most variants or are seldom possible. */
const FAVOURED = [
  "kill",
  "kill",
  "kill",
  "hand-delete-secret",
  "lose-state",
  "hand-over",
  "hand-over",
  "remove-protected",
  "waves",
  "waves",
];

function choose(context, kinds) {
  const { model, side, dice } = context;
  const targetsOf = (kind) => STEPS[kind].targets(model.stacks[side], model, side);
  const possible = kinds.filter((kind) => targetsOf(kind).length > 0);
  if (possible.length === 0) return undefined;
  const kind = dice.oneOf(possible);
  context.kinds.push(kind);
  return { kind, text: STEPS[kind].apply(dice.oneOf(targetsOf(kind)), context) };
}

/** A shorter sequence from the same seed is the beginning of a longer one. */
export function planSequence(seed, length) {
  const dice = new Dice(fc.sample(fc.gen(), { seed, numRuns: 1, unbiased: true })[0]);
  const model = { stacks: { a: {}, b: {} }, released: [] };
  const steps = [];
  while (steps.length < length) {
    const busy = SIDES.filter((side) => clustersIn(model.stacks[side]).length > 0);
    const side = dice.oneOf(busy.length > 0 && dice.percent(90) ? busy : SIDES);
    const [calls, kinds] = [[], []];
    const context = { model, side, dice, depth: 0, barred: [], kinds, act: (...call) => calls.push(call) };
    const fresh = KINDS.filter((kind) => !steps.some((step) => step.kind === kind));
    const beginning = busy.length === 0 ? Array(8).fill("add-cluster") : [];
    const step = choose(context, [...KINDS, ...FAVOURED, ...fresh, ...fresh, ...beginning]);
    if (step) steps.push({ ...step, side, calls, kinds });
    else model.released = [];
  }
  return steps;
}
