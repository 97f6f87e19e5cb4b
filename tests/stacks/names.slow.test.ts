import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { exampleFile, graphOf } from "../support/graph";

// A resource under a new name is deleted and made again. So a line of these lists changes only together with an alias.
const LISTS = join(__dirname, "names");

describe("the resources of the examples", function () {
  this.timeout(60_000);

  for (const list of readdirSync(LISTS)) {
    const example = basename(list, ".txt");
    it(`keep their names in ${example}`, async () => {
      const names = (await graphOf(exampleFile(example))).map(({ urn }) => urn.split("::").slice(2).join("::"));
      assert.deepEqual(names.sort(), readFileSync(join(LISTS, list), "utf8").trim().split("\n"));
    });
  }
});
