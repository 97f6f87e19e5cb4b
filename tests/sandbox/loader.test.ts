import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { LOADER, SANDBOXES } from "../../sandbox/layout";
import { writeFiles } from "../support/files";

describe("the tests' loader", () => {
  // Only files inside the checkout are cached.
  const folder = join(SANDBOXES, "test-loader");
  const run = (files, flags = []) =>
    execFileSync(process.execPath, [...flags, "--require", LOADER, "main.ts"], {
      cwd: writeFiles(folder, files),
      encoding: "utf8",
    }).trim();
  after(() => rmSync(folder, { recursive: true, force: true }));

  it("runs an edit of the same length, which V8 would not notice, to a source file or a package", () => {
    const files = (own, other) => ({
      "main.ts": `const own: number = ${own}; console.log(own, require("other"));`,
      "node_modules/other/index.js": `module.exports = ${other};`,
    });
    assert.equal(run(files(1, 2)), "1 2");
    assert.equal(run(files(3, 4)), "3 4");
  });

  it("imports an ES module, from the cache too", () => {
    const files = {
      "main.ts": 'import("./other.mjs").then(({ word }) => console.log(word));',
      "other.mjs": 'export const word = "found";',
    };
    assert.deepEqual([run(files), run({})], ["found", "found"]);
  });

  it("gives the source's line numbers when Node is asked for source maps", () => {
    const files = { "main.ts": "interface Gone {\n}\n\nconsole.log(new Error().stack);" };
    assert.match(run(files, ["--enable-source-maps"]), /main\.ts:4:/);
  });
});
