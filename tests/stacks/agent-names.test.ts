import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execute } from "../../components/run/execute";
import { CHECKOUT, nodeCommand } from "../../sandbox/layout";

describe("the resources of the agent examples", () => {
  it("keep their names, since a new name deletes a machine", async function () {
    this.timeout(60_000);
    const graphs = ["agent-powervs", "agent-heterogeneous"].map(async (example) => {
      const file = join(CHECKOUT, "examples", example, `Pulumi.${example}.yaml`);
      const command = [...nodeCommand("../tests/support/graph-main.ts"), file, "--operator"];
      return JSON.parse((await execute(command, { timeoutSeconds: 60 })).stdout.trim().split("\n").at(-1));
    });
    const names = (await Promise.all(graphs)).flat().map(({ urn }) => urn.split("::").slice(2).join("::"));
    assert.deepEqual(
      [...new Set(names)].sort(),
      readFileSync(join(__dirname, "agent-names.txt"), "utf8").trim().split("\n"),
    );
  });
});
