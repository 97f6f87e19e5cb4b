import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { convertCommands } from "../../cli/convert/stack";
import { problemsIn } from "../../cli/stack-text";
import { CHECKOUT } from "../../sandbox/layout";
import { reference } from "../support/reference";

const INPUTS = join(CHECKOUT, "examples", "openstack");

function convert(...lines) {
  const { config, notes } = convertCommands(lines.join("\n"), "commands", [INPUTS]);
  return { config, notes: notes.join("\n"), web: config.clusters.web };
}

describe("convert, on upstream's OpenStack guide", () => {
  it("converts it as it is written, and says what is left to do", () => {
    const guide = readFileSync(reference("..", "seeds", "000_89a1c285ee909ebf.txt"), "utf8");
    const { config, notes } = convert(guide);
    const { nodePools } = config.clusters.example;
    assert.deepEqual([nodePools.default.replicas, nodePools["extra-cpu"].flavor], [2, "m1.xlarge"]);
    assert.equal(config.pullSecretFile, "~/pull-secret");
    assert.match(notes, /--openstack-ingress-provider is left out: upstream removed it/);
    const toFillIn = problemsIn(config)
      .map(({ key }) => key)
      .filter((key) => key.startsWith("clusters."));
    assert.deepEqual(
      toFillIn,
      ["baseDomain", "release", "ingressFloatingIP"].map((key) => `clusters.example.${key}`),
    );
  });
});
