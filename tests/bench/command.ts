import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { CHECKOUT } from "../../sandbox/layout";
import { folderWith, stackFileText } from "../support/files";
import { CLOUDS } from "../support/stacks";
import { fleet } from "./fleet";
import { medians, ratio, secondsOf, under } from "./timing";

const REPORT_MEMORY = "data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))";

function stackFileOf(config) {
  const text = stackFileText({ ...config, openstack: { cloudsFile: "clouds.yaml" } });
  return join(folderWith({ "Pulumi.bench.yaml": text, "clouds.yaml": CLOUDS }), "Pulumi.bench.yaml");
}

/** A map in which every key is wrong is the most work: each key gets an error, which must name where it is written. */
function withWrongLabels(count) {
  const labels = Object.fromEntries(Array.from({ length: count }, (_, index) => [`key ${index}`, "value"]));
  return { ...fleet(0), clusters: { web: { labels } } };
}

/** Runs the compiled file that an installation links as `pulumi-hypershift`. */
async function run(verb, file, status = 0) {
  const args = ["--import", REPORT_MEMORY, join(CHECKOUT, "dist", "cli", "main.js"), verb, file];
  let result;
  const seconds = await secondsOf(() => {
    result = spawnSync(process.execPath, args, { cwd: dirname(file), encoding: "utf8", maxBuffer: 1 << 30 });
  });
  assert.equal(result.status, status, result.stderr);
  return { ...result, seconds, mebibytes: Number(result.stderr.trim().split("\n").at(-1)) / 1024 };
}

export async function command() {
  execFileSync("npm", ["run", "-s", "prepare"], { cwd: CHECKOUT, stdio: "inherit" });
  const [one, quarter, thousand, most] = [1, 500, 1000, 2000].map((size) => stackFileOf(fleet(size)));
  const [smallMap, largeMap] = [5000, 20_000].map((count) => stackFileOf(withWrongLabels(count)));
  const check = async (file, status) => (await run("check", file, status)).seconds;
  const median = await medians(async () => {
    const [render, refused] = [await run("render", thousand), await run("check", largeMap, 1)];
    assert.equal(render.stdout.match(/^kind: NodePool$/gm).length, 3000);
    assert.match(refused.stderr, /has 20000 problems/);
    return {
      ...{ render: render.seconds, memory: render.mebibytes, thousand: await check(thousand) },
      ...{ largeMap: refused.seconds, smallMap: await check(smallMap, 1) },
      ...{ most: await check(most), quarter: await check(quarter), one: await check(one) },
    };
  });
  return [
    ratio("`render` of 1,000 clusters, against `check` of the same file", median.render, median.thousand, "s", 4),
    under("Its peak memory", median.memory, "MiB", 600),
    ratio("`check` of 2,000 clusters, against 500", median.most, median.quarter, "s", 4),
    ratio("`check` of one map of 20,000 wrong keys, against 5,000", median.largeMap, median.smallMap, "s", 4),
    under("`check` of 1 cluster", median.one, "s", 1),
  ];
}
