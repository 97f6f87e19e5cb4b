import assert from "node:assert/strict";
import fc from "fast-check";
import { stringify } from "yaml";
import { objectYaml, YAML_OPTIONS } from "../../cli/object-yaml";

const PIECES = [..."ae0189-.:#_'\"%~<=?!&*|>@[{, \n\t\u2028é", "---", "...", "yes", "no", "null", "<<", "2027-01-05"];
const text = fc.oneof(
  fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join("")),
  fc.constantFrom("name", "web-1", "e-1", "n-0.", "k".repeat(1100)),
);
const { map } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, text, fc.double(), fc.constantFrom(true, null, 7), tie("list"), tie("map")),
  list: fc.array(tie("value"), { maxLength: 3 }),
  map: fc.dictionary(fc.oneof(fc.constantFrom("a", "b", "10", "9"), text), tie("value"), {
    maxKeys: 3,
    noNullPrototype: true,
  }),
}));

describe("the YAML that `render` prints", () => {
  it("is what the yaml package would print, byte for byte", () => {
    const property = fc.property(map, (object) => assert.equal(objectYaml(object), stringify(object, YAML_OPTIONS)));
    fc.assert(property, { numRuns: Number(process.env.RUNS ?? 500), seed: 1 });
  });
});
