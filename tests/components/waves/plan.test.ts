import assert from "node:assert/strict";
import { describePlan } from "../../../components/waves/plan";
import { validateStack } from "../../../stacks/config/validate";
import { pullSecret } from "../../e2e/support/configs";

describe("the key rollout", () => {
  const clusters = { canary: { release: "4.20.4" }, shop: { release: "4.20.4" } };
  const stack = { platform: "kubevirt", pullSecret: pullSecret("YTpi"), clusters };
  const parse = (rollout) => validateStack({ ...stack, rollout }, "The stack").config.rollout;

  it("needs none of its keys", () => assert.deepEqual(parse({}), { waves: [], soak: "0s" }));

  for (const [rollout, message] of [
    [{ waves: [["canery"]] }, /rollout\.waves\.0\.0: there is no cluster canery\. Did you mean canary\?/],
    [{ waves: [["shop"], ["shop"]] }, /rollout\.waves\.1\.0: gives the cluster shop, as waves\.0\.0 does/],
    [{ waves: [[]] }, /rollout\.waves\.0: is empty/],
    [{ waves: ["canary", "shop"] }, /rollout\.waves\.0: "canary" is not a list/],
    [{ maxParallel: 0 }, /rollout\.maxParallel: 0 is not a whole number from 1/],
    [{ soak: 30 }, /rollout\.soak: "30" is not a duration/],
  ])
    it(`refuses ${JSON.stringify(rollout)}`, () => assert.throws(() => parse(rollout), message));
});

describe("the plan of a rollout", () => {
  const one = (name, isDisruptive, annotations = {}) => ({
    member: { name },
    isDisruptive,
    live: { metadata: { annotations } },
  });

  it("names a soak only where a cluster of an earlier wave still owes one", () => {
    const plan = (first) => describePlan([[first], [one("b", true), one("c", false)]], { soak: "1h30m0s" });
    assert.deepEqual(plan(one("a", true)), ["wave 1: a", "wave 2, after a soak of 1h30m: b"]);
    assert.deepEqual(plan(one("a", false)), ["wave 2, if the waves before it are healthy: b"]);
    assert.deepEqual(plan(one("a", false, { "pulumi-hypershift/rollout": "changing" })), [
      "wave 2, after a soak of 1h30m: b",
    ]);
  });
});
