import assert from "node:assert/strict";
import { leavesOf } from "../../../components/input/walk";
import { PLATFORM_NAMES, platformNamed } from "../../../platforms";
import { platformSchema } from "../../../scripts/stack-schema";
import { stackSchema } from "../../../stacks/schema/stack";

/** A value with every key of a JSON Schema, each of which holds whether it is of the type secret. */
function everyKey({ properties, additionalProperties, items, secret = false }) {
  if (properties) return Object.fromEntries(Object.entries(properties).map(([key, node]) => [key, everyKey(node)]));
  if (additionalProperties) return { any: everyKey(additionalProperties) };
  return items ? [everyKey(items)] : secret;
}

describe("a walk through a stack's schema", () => {
  for (const platform of PLATFORM_NAMES) {
    it(`finds the keys of ${platform} that the reference calls secret, and no others`, () => {
      const leaves = leavesOf(stackSchema(platformNamed(platform)), everyKey(platformSchema(platform)));
      assert.ok(leaves.filter(({ value }) => value).length > 10);
      const wrong = leaves.filter(({ value, isKeptSecret }) => value !== isKeptSecret);
      assert.deepEqual(wrong, []);
    });
  }
});
