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
    assert.equal(workflow("stacks").jobs.list.if, "vars.PULUMI_BACKEND_URL != ''");
    assert.match(jobs.stacks.if, /^github\.event\.pull_request\.head\.repo\.full_name == github\.repository &&/);
    assert.deepEqual([jobs.preview.needs, jobs.preview.if], ["stacks", "needs.stacks.outputs.all != ''"]);
  });

  it("deploy main alone, each line of the list after the one above it, and with its approval", () => {
    const { stacks, ...lines } = workflow("deploy").jobs;
    assert.equal(stacks.if, "github.ref == 'refs/heads/main'");
    const parser = readFileSync(join(CHECKOUT, ".github", "scripts", "stacks.jq"), "utf8");
    assert.equal(Object.keys(lines).length, Number(/^(\d+) as \$most_lines/m.exec(parser)[1]));
    Object.values(lines).forEach((job, index) => {
      assert.deepEqual(job.needs, index === 0 ? "stacks" : ["stacks", Object.keys(lines)[index - 1]]);
      // A status function here, such as always(), would deploy a line after a failure.
      assert.equal(job.if, `fromJSON(needs.stacks.outputs.lines || '[]')[${index}]`);
      assert.equal(job.strategy.matrix.include, `\${{ fromJSON(needs.stacks.outputs.lines)[${index}] }}`);
      assert.equal(job.with["needs-approval"], "${{ matrix.approve }}");
    });
  });

  it("show the status at night, also after the drift check has failed", () => {
    const { if: condition } = workflow("pulumi").jobs.pulumi.steps.find(({ id }) => id === "status");
    assert.equal(condition, "${{ !cancelled() && inputs.action == 'drift' && steps.install.outcome == 'success' }}");
  });

  it("put no expression into a script, where its value would be code", () => {
    const steps = [...workflow("pulumi").jobs.pulumi.steps, ...workflow("stacks").jobs.list.steps];
    for (const { run = "" } of steps) assert.ok(!run.includes("${{"), run);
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
