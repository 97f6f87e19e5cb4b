import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../sandbox/layout";
import { releaseOf } from "../../sandbox/tools/releases";
import { getTools } from "../../sandbox/tools/tools";
import { ENGINES } from "../../sandbox/tools/versions";
import { folderWith } from "../support/files";

const TOOLS = join(CHECKOUT, "sandbox", "tools");

describe("the sandbox's engines", () => {
  it("builds and downloads the same newest version", () => {
    const pinned = /^require github.com\/pulumi\/pulumi\/pkg\/v3 (\S+)$/m.exec(
      readFileSync(join(TOOLS, "go", "engine", "go.mod"), "utf8"),
    )[1];
    assert.equal(pinned, `v${ENGINES.newest}`);
    assert.ok(releaseOf("pulumi").url.includes(`/download/${pinned}/pulumi-${pinned}-`));
  });

  it("refuses an unknown name in SANDBOX_ENGINE", async () => {
    const before = process.env.SANDBOX_ENGINE ?? "";
    process.env.SANDBOX_ENGINE = "latest";
    await assert
      .rejects(getTools(), /SANDBOX_ENGINE is "latest"\. Set it to oldest or newest/)
      .finally(() => (process.env.SANDBOX_ENGINE = before));
  });

  describe("starting the old Node.js host", () => {
    const argumentsFor = (...given) => {
      const project = folderWith({
        "Pulumi.yaml": `runtime: { options: { typescript: false, packagemanager: npm, nodeargs: "--require 'a $b'" } }`,
        "src/index.ts": "",
      });
      const printArguments = join(folderWith({ host: '#!/bin/sh\nprintf "%s\\n" "$@"' }), "host");
      execFileSync("chmod", ["+x", printArguments]);
      const options = { cwd: join(project, "src"), encoding: "utf8" };
      return execFileSync("sh", [join(TOOLS, "old-host.sh"), printArguments, ...given], options)
        .trim()
        .split("\n");
    };

    it("adds the project's options that it knows, for an engine that passes none", () => {
      assert.deepEqual(argumentsFor("address"), ["-typescript=false", "-nodeargs=--require 'a $b'", "address"]);
    });

    it("leaves an old engine's flags as they are", () => {
      assert.deepEqual(argumentsFor("-root=/a b", "address"), ["-root=/a b", "address"]);
    });
  });
});
