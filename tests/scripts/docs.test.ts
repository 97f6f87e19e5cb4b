import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { CHECKOUT } from "../../sandbox/layout";
import { generatedFiles } from "../../scripts/generated-files";
import { readStackFile } from "../../stacks/config/stack-file";
import { folderWith } from "../support/files";
import { CLOUDS, PULL_SECRET, SSH_KEY } from "../support/stacks";

describe("the generated files", () => {
  it("are up to date; if not, run `npm run docs`", () => {
    const stale = generatedFiles().filter(([file, content]) => readFileSync(file, "utf8") !== content);
    assert.deepEqual(
      stale.map(([file]) => basename(file)),
      [],
    );
  });
});

describe("the shipped stack files", () => {
  const examples = readdirSync(join(CHECKOUT, "examples"), { recursive: true }).filter((file) =>
    /Pulumi\..+\.yaml$/.test(file),
  );
  for (const file of ["Pulumi.dev.yaml", ...examples.map((example) => join("examples", example))]) {
    it(`${file} passes check with no warning`, () =>
      assert.deepEqual(readStackFile(join(CHECKOUT, file)).warnings, []));
  }
});

const pages = ["README.md", ...readdirSync(join(CHECKOUT, "docs")).map((page) => join("docs", page))];

describe("the links in the manual", () => {
  const anchorsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

  it("lead to files and headings that exist", () => {
    const links = pages.flatMap((page) =>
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

describe("the stack files in the manual", () => {
  for (const page of pages) {
    const blocks = [...readFileSync(join(CHECKOUT, page), "utf8").matchAll(/^( *)```yaml\n([^]*?)^ *```/gm)].map(
      ([, indent, block]) => block.replace(new RegExp(`^${indent}`, "gm"), ""),
    );
    for (const [index, block] of blocks.filter((text) => /^ {2}hypershift:platform:/m.test(text)).entries()) {
      it(`number ${index + 1} of ${page} passes check`, () => {
        const files = {
          "Pulumi.lab.yaml": block,
          "clouds.yaml": CLOUDS.replace("openstack", "lab"),
          "pull-secret.json": PULL_SECRET,
          "id_ed25519.pub": SSH_KEY,
        };
        assert.deepEqual(readStackFile(join(folderWith(files), "Pulumi.lab.yaml")).warnings, []);
      });
    }
  }
});
