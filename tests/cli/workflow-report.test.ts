import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { CHECKOUT } from "../../sandbox/layout";
import { folderWith } from "../support/files";

describe("the workflow's report of a large fleet", () => {
  it("keeps deletions, errors and rolls, and counts what it leaves out", () => {
    const quiet = (from) =>
      Array.from(
        { length: 300 },
        (_, index) => `    clusters.c${from + index}.nodePools.general: nothing happens to its nodes`,
      );
    const important = [
      "    warning: HostedCluster clusters/shop: is no longer declared, and WILL BE DELETED with its nodes.",
      "    error: Nothing was changed. The checks found 1 problem:",
      "      - clusters.web.fips: cannot change from false to true.",
      "    clusters.api.nodePools.general: replaces 3 nodes (flavor)",
    ];
    const log = [important[0], ...quiet(0), important[3], ...quiet(300), important[1], important[2]];
    const folder = folderWith({ "pulumi.log": `${log.join("\n")}\n` });
    const { jobs } = parse(readFileSync(join(CHECKOUT, ".github", "workflows", "pulumi.yml"), "utf8"));
    const env = { PATH: process.env.PATH, RUNNER_TEMP: folder, GITHUB_STEP_SUMMARY: join(folder, "summary") };
    execFileSync("bash", ["--norc", "-eo", "pipefail", "-c", jobs.pulumi.steps.find(({ id }) => id === "report").run], {
      env,
    });

    const summary = readFileSync(env.GITHUB_STEP_SUMMARY, "utf8");
    const lines = summary.split("<pre>\n")[1].split("\n</pre>")[0].split("\n");
    assert.deepEqual(lines.slice(0, 4), important);
    assert.equal(lines.at(-1), `... and ${log.length - (lines.length - 1)} more lines, which the log of the job has.`);
    assert.ok(summary.length < 65_536);
  });
});
