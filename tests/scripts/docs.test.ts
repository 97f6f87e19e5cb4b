import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CHECKOUT } from "../../sandbox/layout";
import { generatedFiles } from "../../scripts/generated-files";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { PAGES, shippedStacks, stacksInTheManual } from "../support/manual";

describe("the generated files", () => {
  it("are up to date; if not, run `npm run docs`", () => {
    const stale = generatedFiles().filter(([file, content]) => readFileSync(file, "utf8") !== content);
    assert.deepEqual(
      stale.map(([file]) => basename(file)),
      [],
    );
  });
});

describe("the shipped stack files, and those in the manual", () => {
  for (const { title, file } of [...shippedStacks(), ...stacksInTheManual()]) {
    it(`${title} passes check with no warning that it could avoid`, () => {
      const { warnings, platform, config } = readStackFile(file);
      // Where hosts have no load balancer, a stack cannot know beforehand which of them gets the router.
      const concerns = stackConcerns(platform, config).filter(({ key }) => !key.endsWith(".dnsTargets.apps"));
      assert.deepEqual([...warnings, ...concerns], []);
    });
  }
});

describe("the links in the manual", () => {
  const anchorsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

  it("lead to files and headings that exist", () => {
    const links = PAGES.flatMap((page) =>
      [...readFileSync(join(CHECKOUT, page), "utf8").matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].map(
        ([, path, anchor]) => ({ page, anchor, file: join(CHECKOUT, path ? join(dirname(page), path) : page) }),
      ),
    );
    assert.ok(links.length > 30);
    assert.deepEqual(
      links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor))),
      [],
    );
  });
});
