import { execFileSync, spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import assert from "node:assert/strict";
import { CHECKOUT } from "../../sandbox/layout";
import { folderWith, stackFileText } from "../support/files";
import { CLOUDS } from "../support/stacks";
import { fleet } from "./fleet";
import { duration, medians, ratio, secondsOf } from "./timing";

const REPORT_MEMORY = "data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))";

function stackFileOf(size) {
  const config = { ...fleet(size), openstack: { cloudsFile: "clouds.yaml" } };
  return join(folderWith({ "Pulumi.bench.yaml": stackFileText(config), "clouds.yaml": CLOUDS }), "Pulumi.bench.yaml");
}

/** Runs the compiled file that an installation links as `pulumi-hypershift`. */
async function run(verb, file) {
  const args = ["--import", REPORT_MEMORY, join(CHECKOUT, "dist", "cli", "main.js"), verb, file];
  let result;
  const seconds = await secondsOf(() => {
    result = spawnSync(process.execPath, args, { cwd: dirname(file), encoding: "utf8", maxBuffer: 1 << 30 });
  });
  assert.equal(result.status, 0, result.stderr);
  return { seconds, mebibytes: Number(result.stderr.trim().split("\n").at(-1)) / 1024, output: result.stdout };
}

export async function command() {
  execFileSync("npm", ["run", "-s", "prepare"], { cwd: CHECKOUT, stdio: "inherit" });
  const [one, hundred, thousand] = [1, 100, 1000].map(stackFileOf);
  const median = await medians(async () => {
    const [small, large] = [await run("render", hundred), await run("render", thousand)];
    assert.equal(large.output.match(/^kind: NodePool$/gm).length, 3000);
    return {
      check: (await run("check", one)).seconds,
      ...{ smallTime: small.seconds, largeTime: large.seconds },
      ...{ smallMemory: small.mebibytes, largeMemory: large.mebibytes },
    };
  });
  return [
    ratio("`render` of 1,000 clusters against 100: time", median.largeTime, median.smallTime, "s", 11),
    ratio("The same: peak memory", median.largeMemory, median.smallMemory, "MiB", 11),
    duration("`check` of 1 cluster, compiled", median.check, 1),
  ];
}
