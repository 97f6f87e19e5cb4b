import { closeSync, openSync, readSync, statSync, watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CONFIG_MAP, DEPLOYMENT, HOSTED_CLUSTER, NODE_POOL, SECRET } from "../../../../sandbox/common/kubernetes";
import { MACHINE_DEPLOYMENT } from "../../../../sandbox/simulator/cluster-api";
import { floatingIps } from "../floating-ips";

const SETTLE_MS = 60_000;

const byName = (objects) => Object.fromEntries(objects.map((object) => [object.metadata.name, object]));

/** What the API server and the cloud hold for the clusters of one namespace, each kind by name. */
export async function look(site, namespace) {
  const list = async (kind) => byName(await site.api.list({ ...kind, namespace, acrossNamespaces: false }));
  const [clusters, pools, secrets, configMaps, allGroups, { floatingips }] = await Promise.all([
    ...[HOSTED_CLUSTER, NODE_POOL, SECRET, CONFIG_MAP].map(list),
    site.api.list(MACHINE_DEPLOYMENT),
    floatingIps(site),
  ]);
  const groups = byName(allGroups.filter(({ metadata }) => metadata.namespace.startsWith(`${namespace}-`)));
  return { clusters, pools, secrets, configMaps, groups, addresses: floatingips.map((ip) => ip.floating_ip_address) };
}

const TICKER = { ...DEPLOYMENT, namespace: "default", name: "ticker" };
let ticks = 0;

/** The simulator answers a changed Deployment once in each round, so this follows its pace on any machine. */
async function nextRound({ api }) {
  const labels = { app: TICKER.name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "tick", image: `tick:${++ticks}` }] } };
  const spec = { selector: { matchLabels: labels }, template };
  await api.apply(TICKER, JSON.stringify({ ...DEPLOYMENT, metadata: { name: TICKER.name }, spec }), "test");
  for (const deadline = Date.now() + SETTLE_MS; Date.now() < deadline; await sleep(25)) {
    const { metadata, status } = await api.get(TICKER);
    if (status.observedGeneration === metadata.generation) return;
  }
  throw new Error("The simulator has stopped.");
}

const versions = ({ clusters, pools, groups }) =>
  [clusters, pools, groups]
    .flatMap(Object.values)
    .map(({ metadata }) => metadata.resourceVersion)
    .join();

/** Looks once a whole round of the controllers has changed nothing, so that a late roll counts against its run. */
export async function lookWhenSettled(site, namespace) {
  const deadline = Date.now() + SETTLE_MS;
  let [earlier] = await Promise.all([look(site, namespace), nextRound(site)]);
  while (Date.now() < deadline) {
    await nextRound(site);
    const live = await look(site, namespace);
    if (versions(live) === versions(earlier)) return live;
    earlier = live;
  }
  throw new Error(`The objects in ${namespace} never stopped changing.`);
}

const isWrite = ({ verb, objectRef, requestURI }, namespace) =>
  ["create", "update", "patch", "delete"].includes(verb) &&
  objectRef?.namespace === namespace &&
  objectRef.resource !== "namespaces" &&
  !requestURI.includes("dryRun");

/** Calls `action` as soon as the audit log has this many more writes in the namespace. Gives a function that stops it. */
export function afterWrites({ layout }, namespace, count, action) {
  const file = openSync(layout.auditLog, "r");
  let [position, rest, left] = [statSync(layout.auditLog).size, "", count];
  const watcher = watch(layout.auditLog, () => {
    const added = Buffer.alloc(Math.max(statSync(layout.auditLog).size - position, 0));
    position += readSync(file, added, 0, added.length, position);
    const lines = (rest + added.toString()).split("\n");
    rest = lines.pop();
    for (const request of lines.map((line) => JSON.parse(line)))
      if (isWrite(request, namespace) && --left === 0) action(request);
  });
  return () => {
    watcher.close();
    closeSync(file);
  };
}
