import assert from "node:assert/strict";
import { deepMerge } from "../../components/input/json";
import { execute } from "../../components/run/execute";
import { nodeCommand } from "../../sandbox/layout";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { withKeySecrets } from "./key-secrets";
import { stackFile } from "./stacks";

export const SUBSCRIPTION = "5a4db0c5-0000-4000-8000-00000000000a";

export const networkId = (path, group = "net") =>
  `/subscriptions/${SUBSCRIPTION}/resourceGroups/${group}/providers/Microsoft.Network/${path}`;

const SMALLEST = {
  platform: "azure",
  azure: { subscriptionID: SUBSCRIPTION, tenantID: SUBSCRIPTION, location: "eastus", dnsZoneResourceGroup: "dns" },
};

/** The path of a small Azure stack file, with `changes` merged over it and `files` beside it. */
export function azureStackFile(changes = {}, files = {}) {
  const merged = deepMerge(SMALLEST, changes);
  const { web = {}, ...others } = changes.clusters ?? {};
  const nodePools = { ...web?.nodePools, general: { ...web?.nodePools?.general, flavor: null } };
  return stackFile(
    { ...merged, openstack: null, clusters: { web: { release: "4.21.0", ...web, nodePools }, ...others } },
    files,
  );
}

/** What `check` finds in such a file, as lines that start with `refused` or `warning`. */
export function concernsIn(changes, files) {
  const { platform, config } = readStackFile(azureStackFile(changes, files));
  return stackConcerns(platform, config).map(
    (one) => `${one.refusedIfNew ? "refused" : "warning"} ${one.key}: ${one.message}`,
  );
}

/** The resources of such a file by name, and what its checks say, given `{ objects, azure }` that exist. */
export async function runAgainst(changes, existing = {}) {
  const command = [...nodeCommand("../tests/support/azure-run-main.ts"), azureStackFile(changes)];
  const stdin = JSON.stringify({ ...existing, objects: withKeySecrets(existing.objects ?? []) });
  const { exitCode, stdout, stderr } = await execute(command, { stdin, timeoutSeconds: 120 });
  const result = JSON.parse(stdout.trim().split("\n").at(-1) || assert.fail(stderr));
  assert.equal(exitCode, result.failed ? 1 : 0, stderr);
  return result;
}

/** A HostedCluster as an earlier run has written it, with `changes` merged over its spec. */
export function liveCluster({ resources }, name, changes = {}) {
  return deepMerge(resources[name].inputs, { spec: changes });
}

/** What a run has made in Azure, as lookups find it. */
export function madeInAzure({ resources }) {
  return Object.entries(resources)
    .filter(([, { type }]) => type.startsWith("azure-native:") && !type.endsWith(":Blob"))
    .map(([name, { type, inputs }]) => ({ ...inputs, kind: type.split(":").at(-1), id: `id of ${name}`, inputs }));
}
