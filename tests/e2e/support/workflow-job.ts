import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse } from "yaml";
import { CHECKOUT } from "../../../sandbox/layout";
import { folderWith } from "../../support/files";

export const WORKFLOWS = join(CHECKOUT, ".github", "workflows");

export const workflow = (name) => parse(readFileSync(join(WORKFLOWS, `${name}.yml`), "utf8"));

/** Answers every read with `answer`, and records each call that writes. */
const GH_STAND_IN = `#!/bin/sh
case "$*" in
  *--method*) echo "$*" >>"$RUNNER_TEMP/gh-writes" ;;
  *) cat "$RUNNER_TEMP/gh-answer" ;;
esac
`;

/** One job of the workflows. Its steps' scripts run as the runner runs them, with `programs` at the front of PATH. */
export function job(cwd, env, answer = [], programs = {}) {
  const temp = folderWith({ "gh-answer": JSON.stringify(answer) });
  mkdirSync(join(temp, "bin"));
  for (const [name, script] of Object.entries({ gh: GH_STAND_IN, ...programs }))
    writeFileSync(join(temp, "bin", name), script, { mode: 0o755 });
  const runner = {
    ...{ RUNNER_TEMP: temp, GITHUB_OUTPUT: join(temp, "output"), GITHUB_STEP_SUMMARY: join(temp, "summary") },
    ...{ GITHUB_REPOSITORY: "team/clusters", STACK: "prod", PATH: join(temp, "bin") + delimiter + env.PATH },
    DEADLINE: `${Math.floor(Date.now() / 1000) + 240}`,
  };
  const file = (name) => (existsSync(join(temp, name)) ? readFileSync(join(temp, name), "utf8") : "");
  const steps = [...workflow("pulumi").jobs.pulumi.steps, ...workflow("stacks").jobs.list.steps];
  return {
    temp,
    file,
    outputs: () => Object.fromEntries([...file("output").matchAll(/^(\w+)=(.*)/gm)].map(([, ...pair]) => pair)),
    step(id, more) {
      const { run } = steps.find((step) => step.id === id);
      const options = { cwd, env: { ...env, ...runner, ...more }, encoding: "utf8", timeout: 300_000 };
      const { status, stdout, stderr } = spawnSync("bash", ["--norc", "-eo", "pipefail", "-c", run], options);
      return { status, output: stdout + stderr };
    },
  };
}
