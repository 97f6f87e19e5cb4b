import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { CHECKOUT } from "../../sandbox/layout";
import { readStackFile } from "../../stacks/config/stack-file";

const workflow = (name) => parse(readFileSync(join(CHECKOUT, ".github", "workflows", `${name}.yml`), "utf8"));

describe("the shipped workflows and templates", () => {
  it("run only with a backend, and never for a pull request from a fork", () => {
    assert.equal(workflow("pulumi").jobs.pulumi.if, "vars.PULUMI_BACKEND_URL != ''");
    const { on, jobs } = workflow("preview");
    assert.equal(on, "pull_request");
    assert.match(jobs.preview.if, /^github\.event\.pull_request\.head\.repo\.full_name == github\.repository &&/);
  });

  it("deploy main alone, and prod after stage and an approval", () => {
    const { stage, prod } = workflow("deploy").jobs;
    assert.equal(stage.if, "github.ref == 'refs/heads/main'");
    assert.deepEqual([prod.needs, prod.if, prod.with["needs-approval"]], ["stage", undefined, true]);
  });

  it("put no expression into a script, where its value would be code", () => {
    for (const { run = "" } of workflow("pulumi").jobs.pulumi.steps) assert.ok(!run.includes("${{"), run);
  });

  for (const name of ["stage", "prod"]) {
    it(`${name} passes check and pins its management cluster`, () => {
      const { config, warnings } = readStackFile(join(CHECKOUT, "examples", "environments", `Pulumi.${name}.yaml`));
      assert.deepEqual(warnings, []);
      assert.ok(config.management.server.includes(name));
      assert.equal(config.clusters.web.protect, name === "prod");
    });
  }
});
