import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CHECKOUT } from "../../sandbox/layout";
import { runningSupervisor } from "../../sandbox/sandbox";
import { fleet } from "./fleet";
import { inSandbox } from "./sandbox";
import { secondsOf, under } from "./timing";

const SETTLING_SECONDS = 5;
const IDLE_SECONDS = 15;

const printed = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();

/** The CPU time of all processes of a session, with that of their children that have ended. See proc_pid_stat(5). */
function cpuSecondsOf(session) {
  const ticks = printed("ps", "-o", "pid=", "--sid", `${session}`)
    .split(/\s+/)
    .flatMap((pid) => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ").slice(11, 15));
  return ticks.reduce((sum, one) => sum + Number(one), 0) / Number(printed("getconf", "CLK_TCK"));
}

/** A sandbox as `npm start` leaves it, with one cluster. */
export function idle() {
  return inSandbox(async (site) => {
    await (await site.stack("idle", fleet(1))).up();
    await sleep(SETTLING_SECONDS * 1000);
    const session = runningSupervisor(site.layout);
    const before = cpuSecondsOf(session);
    await sleep(IDLE_SECONDS * 1000);
    return [under("An idle sandbox", (100 * (cpuSecondsOf(session) - before)) / IDLE_SECONDS, "% of a core", 5)];
  });
}

export async function tests() {
  // `--ignore-scripts` leaves out only the installation of packages that comes before the tests.
  const run = () => execFileSync("npm", ["test", "--ignore-scripts"], { cwd: CHECKOUT, stdio: "pipe" });
  return [under("`npm test`", await secondsOf(run), "s", 60)];
}
