import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../sandbox/layout";
import { readStackFile } from "../../stacks/config/stack-file";
import { job, workflow } from "../e2e/support/workflow-job";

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
    Object.values(lines).forEach((line, index) => {
      assert.deepEqual(line.needs, index === 0 ? "stacks" : ["stacks", Object.keys(lines)[index - 1]]);
      // A status function here, such as always(), would deploy a line after a failure.
      assert.equal(line.if, `fromJSON(needs.stacks.outputs.lines || '[]')[${index}]`);
      assert.equal(line.strategy.matrix.include, `\${{ fromJSON(needs.stacks.outputs.lines)[${index}] }}`);
      assert.equal(line.with["needs-approval"], "${{ matrix.approve }}");
    });
  });

  it("deploy only the newest commit of the branch, since an older one would delete what was added after it", () => {
    const { steps } = workflow("pulumi").jobs.pulumi;
    const ids = steps.map(({ id }) => id);
    assert.equal(steps[ids.indexOf("newest")]?.if, "inputs.action == 'up'");
    assert.ok(ids.indexOf("newest") < ids.indexOf("pulumi"));
    const gh = '#!/bin/sh\n[ "$*" = "api repos/team/clusters/git/ref/heads/main --jq .object.sha" ] && echo bbb\n';
    const run = job(CHECKOUT, { PATH: process.env.PATH, GITHUB_REF: "refs/heads/main" }, [], { gh });
    assert.equal(run.step("newest", { GITHUB_SHA: "bbb" }).status, 0);
    const { status, output } = run.step("newest", { GITHUB_SHA: "aaa" });
    assert.equal(status, 1);
    assert.match(output, /::error::.*Run workflow/);
    assert.notEqual(run.step("newest", { GITHUB_SHA: "bbb", GITHUB_REF: "refs/heads/gone" }).status, 0);
  });

  it("interrupt Pulumi within the six hours that GitHub's own runners allow", () => {
    const minutesLeft = (MINUTES, RUNNER_ENVIRONMENT) => {
      const run = job(CHECKOUT, { PATH: process.env.PATH });
      assert.equal(run.step("clock", { MINUTES, RUNNER_ENVIRONMENT }).status, 0);
      return Math.round((run.outputs().deadline - Date.now() / 1000) / 60);
    };
    assert.equal(minutesLeft("600", "github-hosted"), 345);
    assert.equal(minutesLeft("60", "github-hosted"), 45);
    assert.equal(minutesLeft("600", "self-hosted"), 585);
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
