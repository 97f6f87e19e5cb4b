import assert from "node:assert/strict";
import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { Conductor } from "../../../components/waves/conductor";
import { inWaves } from "../../../components/waves/plan";
import { ROLLOUT_ANNOTATION, RolloutRecord } from "../../../components/waves/record";
import { Soak } from "../../../components/waves/soak";

const live = (record, conditions = []) => ({
  metadata: { name: "any", annotations: record ? { [ROLLOUT_ANNOTATION]: record } : {} },
  status: { conditions },
});

/** Runs a rollout over clusters that each finish `ticks` after their turn. `events` says what happened, in order. */
async function conduct(clusters, { waves = [], maxParallel, soak = "0s", forbidden } = {}) {
  const events = [];
  const members = Object.entries(clusters).map(([name, facts]) => {
    const { isDisruptive = true, isUnderWay = false, record, fails, ticks = 1, paused = false, trouble } = facts;
    const work = Promise.resolve({ isDisruptive, isUnderWay, live: live(record), pools: [] });
    async function finished() {
      for (let count = 0; count < ticks; count++) await tick();
      if (isDisruptive || isUnderWay) events.push(`${fails ? "fail" : "end"} ${name}`);
      return fails ? { ok: false, error: new Error("broken") } : { ok: true };
    }
    return { name, ref: { name }, paused, work, finished, troubleOf: () => trouble };
  });
  const records = {};
  async function mergePatch({ name }, { metadata }) {
    if (forbidden) throw new Error("forbidden");
    records[name] = metadata.annotations[ROLLOUT_ANNOTATION];
  }
  async function until({ subject, assess }) {
    for (; ; await tick()) {
      const { state, message } = assess([live()], [], () => []);
      if (state !== "waiting") return { ok: state === "done", error: new Error(`${subject}: ${message}`) };
    }
  }
  const halt = await new Conductor({
    settings: { waves, maxParallel, soak },
    waves: inWaves(members, waves),
    management: { until, timeouts: { version: "1h", grace: "90s" } },
    api: { mergePatch },
    release({ name }) {
      if (clusters[name].isDisruptive === false) return;
      assert.equal(records[name] ?? clusters[name].record, "changing", "the turn is recorded before it is given");
      events.push(`begin ${name}`);
    },
    announce() {},
  }).run();
  return { halt, events, records };
}

describe("the waves of an up", () => {
  it("keep their order and their limit, and begin nothing after a failure", async () => {
    const cluster = fc.record({
      wave: fc.nat(2),
      ticks: fc.integer({ min: 1, max: 4 }),
      isDisruptive: fc.boolean(),
      fails: fc.constantFrom(false, false, false, true),
    });
    const property = async (list, maxParallel) => {
      const clusters = Object.fromEntries(list.map((facts, index) => [`c${index}`, facts]));
      const names = Object.keys(clusters);
      const waves = [0, 1].map((wave) => names.filter((name) => clusters[name].wave === wave));
      const { halt, events } = await conduct(clusters, { waves, maxParallel });
      const running = new Set();
      for (const [index, [what, name]] of events.map((event) => event.split(" ")).entries()) {
        if (what !== "begin") running.delete(name);
        else {
          const earlier = names.filter((other) => clusters[other].wave < clusters[name].wave);
          const past = events.slice(0, index);
          assert.ok(running.add(name).size <= maxParallel);
          assert.ok(!past.some((event) => event.startsWith("fail")) && !earlier.some((one) => clusters[one].fails));
          assert.ok(earlier.every((other) => !clusters[other].isDisruptive || past.includes(`end ${other}`)));
        }
      }
      const isHeld = (name) => clusters[name].isDisruptive && !events.includes(`begin ${name}`);
      if (names.some(isHeld)) assert.match(halt, /did not finish: broken/);
      if (!list.some(({ fails }) => fails)) assert.equal(halt, undefined);
    };
    await fc.assert(fc.asyncProperty(fc.array(cluster, { maxLength: 7 }), fc.integer({ min: 1, max: 3 }), property));
  });

  it("run a whole wave at once if there is no limit", async () => {
    const { events } = await conduct({ a: { ticks: 2 }, b: {} });
    assert.deepEqual(events, ["begin a", "begin b", "end b", "end a"]);
  });

  it("begin no further cluster of a wave while one that an earlier run began is still failing", async () => {
    for (const begun of [{ record: "changing" }, { isUnderWay: true, isDisruptive: false }]) {
      const { halt, events } = await conduct({ a: {}, b: { ...begun, fails: true, ticks: 5 } });
      assert.equal(halt, "b did not finish: broken");
      assert.ok(!events.includes("begin a"));
    }
  });

  it("halt at an unhealthy cluster of any earlier wave, also one that the run does not change", async () => {
    const clusters = { a: { isDisruptive: false, trouble: "Degraded" }, b: { isDisruptive: false }, c: {} };
    const { halt, events } = await conduct(clusters, { waves: [["a"], ["b"]] });
    assert.deepEqual([halt, events], ["the soak of a: it is not healthy: Degraded", []]);
  });

  it("let a mend of the first wave through while a later cluster is broken, and pass over a paused one", async () => {
    const stuck = { isDisruptive: false, isUnderWay: true, fails: true };
    assert.equal((await conduct({ a: {}, b: stuck }, { waves: [["a"]], maxParallel: 1 })).events[1], "end a");
    const paused = await conduct({ a: { ...stuck, paused: true }, b: {} }, { waves: [["a"]] });
    assert.deepEqual([paused.halt, paused.events], [undefined, ["begin b", "end b"]]);
  });

  it("do not wait out a soak that nothing waits for, and leave its start for a later run", async () => {
    const { records } = await conduct({ a: {}, b: { isDisruptive: false } }, { waves: [["a"]], soak: "1h" });
    assert.ok(Date.now() - Date.parse(records.a) < 5000);
    assert.deepEqual((await conduct({ a: {} }, { soak: "1h" })).records, { a: null });
  });

  it("write nothing whose progress they cannot record", async () => {
    const { halt, events } = await conduct({ a: {} }, { forbidden: true });
    assert.match(halt, /progress of a could not be recorded .* forbidden/);
    assert.deepEqual(events, []);
  });
});

describe("a soak of 30 minutes", () => {
  const minutes = (count) => Date.UTC(2026, 0, 1, 0, count);
  const at = (count) => new Date(minutes(count)).toISOString();

  function soakOf(...records) {
    const clusters = records.map((record) => ({
      member: { troubleOf: ({ trouble }) => trouble },
      pools: [],
      record: new RolloutRecord({ mergePatch: async () => {} }, {}, live(record)),
    }));
    const soak = new Soak(clusters, "30m", { timeouts: { grace: "90s" } });
    return (index, minute, object = live()) => soak.assess(clusters[index], object, () => [], minutes(minute));
  }

  it("counts the time that passed before this run", () => {
    const assess = soakOf(at(0));
    assert.equal(assess(0, 29).message, "soaking until 2026-01-01T00:30:00Z");
    assert.equal(assess(0, 30).state, "done");
  });

  it("starts again after a fault, whether or not a run saw it", () => {
    const seen = soakOf(at(0));
    assert.equal(seen(0, 10, { ...live(), trouble: "Degraded" }).state, "failing");
    assert.match(seen(0, 11).message, /until .*00:41:00Z/);
    const recovered = live(undefined, [{ type: "Available", lastTransitionTime: at(20) }]);
    assert.match(soakOf(at(0))(0, 40, recovered).message, /until .*00:50:00Z/);
  });

  it("bears for some minutes with a fault of a cluster whose API answers", () => {
    const assess = soakOf(at(0));
    const degraded = { ...live(undefined, [{ type: "Available", status: "True" }]), trouble: "Degraded" };
    const states = [10, 15, 16].map((minute) => assess(0, minute, degraded).state);
    assert.deepEqual(states, ["waiting", "waiting", "failing"]);
  });

  it("asks no time of a cluster that has soaked, but watches it until the others have", () => {
    const assess = soakOf(undefined, at(0));
    assert.deepEqual([assess(1, 5).state, assess(0, 5).state], ["waiting", "waiting"]);
    assert.equal(assess(0, 29, { ...live(), trouble: "Degraded" }).state, "failing");
    assert.equal(assess(1, 30).state, "waiting");
    assert.equal(assess(0, 31).state, "done");
  });
});
