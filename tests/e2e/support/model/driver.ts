import assert from "node:assert/strict";
import { HOSTED_CLUSTER, NAMESPACE, NODE_POOL, SECRET } from "../../../../sandbox/common/kubernetes";
import { clustersIn, poolsIn } from "./edits";
import { afterWrites, look, lookWhenSettled } from "./live";
import * as oracles from "./oracles";
import { errorsIn, followAdvice } from "./remedies";
import { UserStack } from "./user-stack";

const MOST_ATTEMPTS = 6;
const UNATTENDED = ["--yes", "--skip-preview"];

const namesIn = (clusters) => clustersIn(clusters).map(({ name }) => name);
const retainedIn = (clusters) =>
  namesIn(Object.fromEntries(Object.entries(clusters).filter(([, one]) => one.onRemove)));

function assertNone(problems) {
  if (problems.length > 0) assert.fail(problems.join("; "));
}

/** Carries out the calls of one planned sequence, in a namespace of its own, and judges every run. */
export class Driver {
  stacks = {};
  keys = new oracles.EtcdKeys();
  /** By cluster: the owner that last let go of it. */
  releasedBy = {};
  /** The uids of the clusters that have changed hands. */
  adopted = new Set();
  /** By a cluster's uid: the keys that errors have asked for in its entry. */
  advised = {};
  /** The commands of the present step with their output, and a word for each. */
  log = [];

  constructor(site, namespace) {
    Object.assign(this, { site, namespace });
  }

  async stack(side) {
    return (this.stacks[side] ??= await this.newStack(`${this.namespace}-${side}`));
  }

  newStack(name) {
    return new UserStack(this.site, name, this.namespace).startEmpty();
  }

  async settle() {
    this.live = await lookWhenSettled(this.site, this.namespace);
    return this.live;
  }

  async pulumi(stack, args, killAfter) {
    // Only this display prints each message whole as it comes, and a killed run never reaches its summary.
    const run = stack.start(killAfter ? [...args, "--diff"] : args);
    let cut;
    const stop = killAfter && afterWrites(this.site, this.namespace, killAfter, () => (cut = run.cut()));
    const { code, output } = await run.done;
    if (stop) stop();
    await cut;
    const killed = code === null && Boolean(cut);
    const word = `${args.filter((arg) => !UNATTENDED.includes(arg)).join(" ")}${killed ? " killed" : code ? " stopped" : ""}`;
    this.log.push({ word, output: `${stack.name}\n${JSON.stringify(stack.clusters)}\n${output}`, run: true, killed });
    assert.ok(killed || code !== null, `pulumi ${args[0]} did not end`);
    assert.doesNotMatch(output, /^\s+at .+:\d+:\d+\)?$/m, "a stack trace was printed");
    return { ok: code === 0, killed, output };
  }

  /** Judges what has happened since the last look. That holds for a run that failed or was killed as for any other. */
  async judge(stacks, announced, { mayTake = [] } = {}) {
    const [before, after] = [this.live, await this.settle()];
    const own = stacks.flatMap((stack) => stack.own);
    const others = Object.values(this.stacks).filter((stack) => !stacks.includes(stack));
    const foreign = Object.keys(before.clusters).filter(
      (name) => !mayTake.includes(name) && (!own.includes(name) || others.some((other) => other.own.includes(name))),
    );
    const declared = stacks.flatMap(({ clusters }) => [...clustersIn(clusters), ...poolsIn(clusters)]);
    const letGo = stacks.flatMap(({ applied, clusters }) =>
      retainedIn(applied).filter((name) => !namesIn(clusters).includes(name)),
    );
    const whole = [...foreign, ...letGo];
    const kept = [
      ...declared.map(({ name }) => name),
      ...whole,
      ...Object.keys(before.pools).filter((name) => whole.includes(before.pools[name].spec.clusterName)),
    ];
    assertNone([
      ...oracles.losses(before, after, announced, kept),
      ...oracles.meddling(before, after, foreign),
      ...stacks.flatMap(({ inWaves, clusters }) => (inWaves ? oracles.outOfTurn(before, after, clusters) : [])),
      ...this.keys.changes(after),
    ]);
  }

  /** Exit 0 must be true at once, so this looks before the controllers have had any more time. */
  async assertDone(stack) {
    const live = await look(this.site, this.namespace);
    const removed = stack.own.filter((name) => !namesIn(stack.clusters).includes(name));
    const retained = retainedIn(stack.applied).filter((name) => removed.includes(name));
    const others = Object.values(this.stacks).flatMap((other) => (other === stack ? [] : other.own));
    for (const name of retained) this.releasedBy[name] = stack.owner;
    const gone = removed.filter((name) => !retained.includes(name) && !others.includes(name));
    assertNone([...oracles.shortfalls(live, stack.clusters, stack.owner), ...oracles.leftovers(live, gone)]);
  }

  async attempt(stack, { destroy, preview, refresh, killAfter }) {
    const flags = refresh ? ["--refresh"] : [];
    // A run that is killed at a write may not have printed its forecast of that write, so it is judged by a preview.
    const previewed = preview || (killAfter && !destroy) ? await this.pulumi(stack, ["preview", ...flags]) : undefined;
    if (previewed && !previewed.ok) return previewed;
    const result = await this.pulumi(stack, [destroy ? "destroy" : "up", ...UNATTENDED, ...flags], killAfter);
    // A state that has no trace of a cluster cannot tell it from another repository's, so it may only warn.
    const disowns =
      result.ok &&
      stack.disturbed &&
      /is not in this state.* Declare it to take it back/.test(result.output) &&
      this.dropped(stack).length > 0;
    if (result.ok && !disowns) await this.assertDone(stack);
    const announced = destroy
      ? oracles.announcedByDestroy(stack.own, this.live)
      : oracles.announcedBy((previewed ?? result).output, stack, refresh);
    await this.judge([stack], announced);
    if (disowns) {
      await this.takeBack(stack);
      return this.attempt(stack, { destroy });
    }
    if (result.ok) stack.succeeded();
    return result;
  }

  /** Runs until it succeeds or is killed, doing between the runs what each error says. */
  async converge(stack, options) {
    const attempt = { ...options };
    for (let count = 1; ; count++) {
      const { ok, killed, output } = await this.attempt(stack, attempt);
      if (killed) stack.disturbed = true;
      if (ok || killed) return;
      assert.ok(stack.disturbed, "the run failed, though nothing had happened behind its back");
      assert.ok(count < MOST_ATTEMPTS, "the errors' advice leads to no run that succeeds");
      const advice = await followAdvice(output, { driver: this, stack, attempt });
      assert.ok(advice, "the error names no way out");
      this.log.push({ word: `(${advice.slice(0, 50)})`, output: "" });
      await this.settle();
    }
  }

  /** Adds to planned entries what only the runs have shown: who released a cluster, and what errors have asked for. */
  completed(clusters) {
    const entries = clustersIn(structuredClone(clusters)).map(({ key, name, cluster }) => {
      const advised = this.advised[this.live.clusters[name]?.metadata.uid] ?? {};
      if (!cluster.generateSshKey && !cluster.sshKey) delete advised.savedSshKey;
      const { savedSshKey, ...keys } = advised;
      if (cluster.adopt) cluster.adopt = { from: this.releasedBy[name] };
      return [key, { ...cluster, ...keys, ...(savedSshKey && { generateSshKey: undefined, sshKey: savedSshKey }) }];
    });
    return Object.fromEntries(entries);
  }

  adviseEntry(stack, key, keys) {
    const { uid } = this.live.clusters[stack.clusters[key].name ?? key].metadata;
    this.advised[uid] = { ...this.advised[uid], ...keys };
    stack.declare(this.completed(stack.clusters));
  }

  dropped({ own, clusters }) {
    return own.filter((name) => this.live.clusters[name] && !namesIn(clusters).includes(name));
  }

  /** Declares once more the running clusters that the stack has dropped, runs `up`, and drops them again. */
  async takeBack(stack) {
    const wanted = stack.clusters;
    const dropped = this.dropped(stack);
    assert.ok(dropped.length > 0, "there is no cluster to take back");
    const entries = dropped.map((name) => [name, stack.lastEntries[name]]);
    stack.declare(this.completed({ ...wanted, ...Object.fromEntries(entries) }));
    await this.converge(stack, {});
    stack.declare(wanted);
  }

  /** Runs an `up` that must fail with these words, and must harm nothing. */
  async refused(stack, clusters, words) {
    const { own, clusters: earlier } = stack;
    stack.declare(this.completed(clusters));
    const { ok, output } = await this.pulumi(stack, ["up", ...UNATTENDED]);
    stack.declare(earlier);
    stack.own = own;
    await this.judge([stack], oracles.NOTHING_ANNOUNCED);
    assert.ok(!ok, "the run was not refused");
    assert.match(errorsIn(output), words);
    return output;
  }

  // The rest are the calls of a plan.

  async up(side, clusters, options) {
    const stack = await this.stack(side);
    stack.declare(this.completed(clusters));
    await this.converge(stack, options);
  }

  async destroy(side, options) {
    const stack = await this.stack(side);
    stack.declare({});
    await this.converge(stack, { ...options, destroy: true });
  }

  async adopt(side, clusters, name) {
    const { uid, generation } = this.live.clusters[name].metadata;
    // A cluster that changes hands a second time needs one more key, which an error names.
    (await this.stack(side)).disturbed = this.adopted.has(uid);
    this.adopted.add(uid);
    await this.up(side, clusters, {});
    const { metadata } = this.live.clusters[name];
    assert.deepEqual([metadata.uid, metadata.generation], [uid, generation], `${name} was changed by its adoption`);
    const { ok } = await this.pulumi(this.stacks[side], ["preview", "--expect-no-changes"]);
    assert.ok(ok, "the preview after an adoption is not empty");
  }

  async refusedAsProtected(side, clusters) {
    await this.refused(await this.stack(side), clusters, /protect/);
  }

  async failFirstWave(side, clusters) {
    const stack = await this.stack(side);
    const [first, ...later] = namesIn(clusters);
    stack.inWaves = true;
    stack.declare(this.completed(clusters));
    await this.site.simulate({ seconds: "0", [`${first}.upgrade`]: "failed" });
    const { ok, output } = await this.attempt(stack, {});
    await this.site.simulate({ seconds: "0" });
    await this.settle();
    assert.ok(!ok, "the run succeeded, though its first wave failed");
    assert.match(errorsIn(output), new RegExp(`held back .*${later[0]}`));
  }

  async patch(side, kind, name, spec) {
    const ref = { ...(kind === "NodePool" ? NODE_POOL : HOSTED_CLUSTER), namespace: this.namespace, name };
    this.site.kubectl(["patch", ref.kind, name, "-n", ref.namespace, "--type=merge", "-p", JSON.stringify({ spec })]);
    this.stacks[side].disturbed = true;
    await this.settle();
  }

  async deleteSecret(side, name) {
    await this.site.api.delete({ ...SECRET, namespace: this.namespace, name });
    this.stacks[side].disturbed = true;
    await this.settle();
  }

  async loseState(side) {
    await this.stacks[side].startEmpty();
    this.stacks[side].disturbed = true;
  }

  async renameStack(side) {
    await this.stacks[side].rename(`${this.stacks[side].name}x`);
    this.stacks[side].disturbed = true;
  }

  /** The other stack declares a cluster that is taken, is refused, and goes on without it. */
  async intrude(side, clusters, without) {
    await this.refused(await this.stack(side), clusters, /belongs to/);
    await this.up(side, without, {});
  }

  async twinOf(side) {
    const original = await this.stack(side);
    return this.newStack(original.owner.replace("hypershift.", ""));
  }

  /** A second state under the same name is refused, also once it has its own owner, and its destroy takes nothing with it. */
  async intrudeAsTwin(side, clusters) {
    const twin = await this.twinOf(side);
    const errors = errorsIn(await this.refused(twin, clusters, /hypershift:owner/));
    assert.match(errors, /hypershift:recoverFrom/);
    twin.advise({ owner: "another-repository" });
    await this.refused(twin, clusters, /belongs to/);
    await this.converge(twin, { destroy: true });
  }

  /** Two stacks make one name at once. Then the loser drops it, which the cluster must survive, and at last the winner. */
  async race(side, otherSide, name, entry) {
    const racers = [await this.stack(side), await (otherSide ? this.stack(otherSide) : this.twinOf(side))];
    const earlier = new Map(racers.map((stack) => [stack, stack.clusters]));
    for (const stack of racers) stack.declare({ ...stack.clusters, [name]: entry });
    const results = await Promise.all(racers.map((stack) => this.pulumi(stack, ["up", ...UNATTENDED])));
    assert.equal(results.filter(({ ok }) => ok).length, 1, "exactly one of two racing stacks succeeds");
    const [winner, loser] = results[0].ok ? racers : racers.toReversed();
    assert.match(
      errorsIn(results.find(({ ok }) => !ok).output),
      otherSide ? /belongs to the stack/ : /another state made/,
    );
    await this.assertDone(winner);
    await this.judge(racers, oracles.NOTHING_ANNOUNCED);
    winner.succeeded();

    loser.own = loser.own.filter((one) => one !== name);
    for (const stack of [loser, winner]) {
      stack.declare(earlier.get(stack));
      // Two stacks cannot share an owner, so the loser of that race gives up.
      await this.converge(stack, { destroy: !otherSide && stack === loser });
    }
  }

  /** Fewer objects keep the next sequence fast. */
  async clear() {
    const { api } = this.site;
    const { namespace } = this;
    const { clusters } = await look(this.site, namespace);
    for (const name of Object.keys(clusters)) await api.delete({ ...HOSTED_CLUSTER, namespace, name });
    await this.settle();
    await api.delete({ ...NAMESPACE, name: namespace });
  }
}
