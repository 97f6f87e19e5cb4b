import assert from "node:assert/strict";
import { condition, HOSTED_CLUSTER, NODE_POOL } from "../../components/kubernetes/objects";
import { Watches } from "../../components/kubernetes/watch";
import { fleet } from "./fleet";
import { inSandbox, ownRequests } from "./sandbox";
import { duration, medians, ratio, secondsOf } from "./timing";

// A control plane and its nodes take a stage each, and completing the rollout takes half of one: 60 s in all.
const STAGE_SECONDS = "24";

/** When each cluster was first seen available, and when its first pool was first seen. */
async function observe(api) {
  const moments = { available: new Map(), pooled: new Map() };
  const watches = new Watches(api);
  const note = async (kind, times, clusterOf) => {
    const watch = await watches.covering(kind);
    watch.subscribe(kind, () => {
      for (const name of watch.select(kind).map(clusterOf)) if (!times.has(name)) times.set(name, performance.now());
    });
  };
  const isAvailable = (cluster) => condition(cluster, "Available")?.status === "True";
  await note(HOSTED_CLUSTER, moments.available, (cluster) => isAvailable(cluster) && cluster.metadata.name);
  await note(NODE_POOL, moments.pooled, ({ spec }) => spec.clusterName);
  return moments;
}

async function bringUp(site, { available, pooled }, size, prefix) {
  const stack = await site.stack(prefix, fleet(size, { prefix: `${prefix}-`, operator: { source: "existing" } }));
  stack.limitSeconds = 600;
  let seconds;
  const requests = await ownRequests(site, async () => (seconds = await secondsOf(() => stack.up())));
  assert.ok(seconds > 60);
  const delays = Object.keys(stack.config.clusters).map((name) => (pooled.get(name) - available.get(name)) / 1000);
  return { seconds, requests, delay: Math.max(...delays) };
}

export function up() {
  return inSandbox(async (site) => {
    await (await site.stack("operator", fleet(0))).up();
    await site.simulate({ seconds: STAGE_SECONDS });
    const moments = await observe(site.api);
    const median = await medians(async (round) => {
      const one = await bringUp(site, moments, 1, `one${round}`);
      const ten = await bringUp(site, moments, 10, `ten${round}`);
      return {
        ...{ oneTime: one.seconds, tenTime: ten.seconds },
        ...{ oneDelay: one.delay, tenDelay: ten.delay },
        ...{ oneRequests: one.requests, tenRequests: ten.requests },
      };
    });
    return [
      ratio("`up` of 10 clusters that take 60 s, against 1", median.tenTime, median.oneTime, "s", 1.5),
      duration("From an available control plane to its first pool on the server", median.oneDelay, 1),
      duration("The same for the slowest of 10 clusters", median.tenDelay, 1),
      ratio("Own requests in an `up` of 10 clusters, against 1", median.tenRequests, median.oneRequests, "", 1),
    ];
  });
}
