import assert from "node:assert/strict";
import { sandboxConfig } from "./support/configs";
import { bundle, useBundles } from "./support/model/bundles";
import { Driver } from "./support/model/driver";
import { KINDS, planSequence } from "./support/model/plan";
import { useSite } from "./support/site";

// Generated sequences of edits, hand edits, kills, lost state and second stacks, on the real engine.
// MODEL_SEEDS=100-109,250 gives fast-check other random seeds, and MODEL_STEPS another length of each sequence.

const FIXED = { seeds: "8130,7213,6916", steps: 9 };

function numbersIn(list) {
  assert.match(list, /^\d+(-\d+)?(,\d+(-\d+)?)*$/, "MODEL_SEEDS is a list of numbers and ranges, such as 100-109,250.");
  return list.split(",").flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

const { MODEL_SEEDS, MODEL_STEPS } = process.env;
const length = Number(MODEL_STEPS ?? FIXED.steps);
assert.ok(Number.isInteger(length) && length > 0, "MODEL_STEPS is a whole number above 0.");
const sequences = numbersIn(MODEL_SEEDS ?? FIXED.seeds).map((seed) => ({ seed, steps: planSequence(seed, length) }));

const title = ({ side, kind, text }, index) => `${index + 1}. ${side}: ${kind} ${text}`;

describe("generated sequences of changes and mishaps", () => {
  const site = useSite("model");
  const passed = [];

  before(async () => {
    await site.simulate({ seconds: "0" });
    await bundle(site.layout);
    const operator = await site.stack("operator", sandboxConfig({}, { dns: undefined }));
    useBundles(site.layout, operator.folder);
    await operator.up();
  });

  for (const { seed, steps } of sequences) {
    it(`loses nothing in sequence ${seed}`, async () => {
      const driver = new Driver(site, `s${seed}`);
      await driver.settle();
      try {
        for (const [index, step] of steps.entries()) await runStep(driver, step, index, seed, steps);
      } finally {
        await driver.clear();
      }
    }).timeout(steps.length * 120_000);
  }

  async function runStep(driver, step, index, seed, steps) {
    const began = Date.now();
    driver.log = [];
    try {
      for (const [method, ...args] of step.calls) await driver[method](...args);
    } catch (error) {
      const report = [
        `Step ${index + 1} failed: ${error instanceof assert.AssertionError ? error.message : error.stack}`,
        `Run it again with MODEL_SEEDS=${seed} MODEL_STEPS=${index + 1}. The sequence:`,
        ...steps.slice(0, index + 1).map(title),
        ...driver.log.map(({ word, output }) => `\n=== ${word}: ${output}`),
      ];
      console.log(`      ${title(step, index)} FAILED: ${error.message.split("\n")[0]}`);
      assert.fail(report.join("\n"));
    }
    const seconds = ((Date.now() - began) / 1000).toFixed(1);
    console.log(`      ${title(step, index)} [${driver.log.map(({ word }) => word).join(", ")}] ${seconds} s`);
    passed.push({ ...step, runs: driver.log.filter(({ run }) => run) });
  }

  if (!MODEL_SEEDS && !MODEL_STEPS) {
    it("has taken every kind of step, and has killed both an up and a destroy", () => {
      assert.deepEqual(
        KINDS.filter((kind) => !passed.some(({ kinds }) => kinds.includes(kind))),
        [],
      );
      const killed = passed.flatMap(({ runs }) =>
        runs.filter((run) => run.killed).map(({ word }) => word.split(" ")[0]),
      );
      assert.deepEqual([...new Set(killed)].sort(), ["destroy", "up"]);
    });
  }

  after(() => {
    const runs = passed.flatMap((step) => step.runs);
    const counts = KINDS.map((kind) => `${kind} ${passed.filter((step) => step.kind === kind).length}`);
    console.log(
      `      ${passed.length} steps passed, in ${runs.length} runs of which ${runs.filter((run) => run.killed).length} were killed:`,
    );
    console.log(`      ${counts.join(", ")}`);
  });
});
