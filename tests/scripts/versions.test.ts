import assert from "node:assert/strict";
import { AZURE_FLOORS } from "../../platforms/azure/floors";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { RELEASED_OPERATORS } from "../support/released-operators";
import { inCluster, stackFile } from "../support/stacks";
import { cells, rows, lastNumber, SAMPLES } from "../support/versions-table";

describe("the manual's table of releases and operators", () => {
  it("has Azure's floors as the product enforces them", () => {
    const documented = rows
      .filter(({ platform }) => platform === "Azure")
      .map(({ key, release, tag }) => [key, release, tag.replace("after v0.1.81", "v0.1.82")]);
    assert.deepEqual(
      documented.sort(),
      AZURE_FLOORS.map(({ key, release, operator }) => [key, release, operator]).sort(),
    );
  });

  for (const { text, key, release } of rows.filter(({ platform }) => platform === "Any")) {
    it(`names the first release at which a new cluster may have ${text}`, () => {
      const refusedAt = (minor) => {
        const { platform, config } = readStackFile(stackFile(inCluster({ ...SAMPLES[text], release: `4.${minor}.1` })));
        return stackConcerns(platform, config).flatMap((concern) => (concern.refusedIfNew ? concern.key : []));
      };
      assert.deepEqual(refusedAt(lastNumber(release)), []);
      assert.deepEqual(refusedAt(lastNumber(release) - 1), [`clusters.web.${key}`]);
    });
  }

  it("lists the operators that the tests have", () => {
    for (const { folder, tag, engine, newest } of RELEASED_OPERATORS)
      assert.ok(
        cells.some((row) => row.join() === [tag ?? `Engine ${engine}`, `\`${folder}\``, newest].join()),
        folder,
      );
  });
});
