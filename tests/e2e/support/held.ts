import assert from "node:assert/strict";
import { clusterRef } from "./configs";

/**
 * Upgrades all of a running stack's clusters behind a new one that fails, and asserts that they keep their release, their
 * resources and their outputs. Each platform has outputs of its own that wait for the cluster, so each needs this test.
 */
export async function assertHeldWhole(site, stack, canary, simulate = (faults) => site.simulate(faults)) {
  const names = Object.keys(stack.config.clusters);
  const [{ clusters: before }, urns] = [await stack.outputs(), stack.resources().map(({ urn }) => urn)];
  for (const name of names) stack.config.clusters[name].release = "4.20.9";
  stack.config.clusters.canary = { release: "4.20.9", ...canary };
  stack.config.rollout = { waves: [["canary"]] };
  await simulate({ "canary.upgrade": "blocked" });
  assert.match(await stack.up({ fails: true }), new RegExp(`held back ${names.toSorted().join(", ")}, since canary`));

  const { clusters: after } = await stack.outputs();
  for (const name of names) {
    assert.deepEqual(after[name], { ...before[name], held: true, reason: after[name].reason });
    assert.ok((await site.api.get(clusterRef(name))).spec.release.image.includes(before[name].version));
  }
  const kept = new Set(stack.resources().map(({ urn }) => urn));
  assert.deepEqual(
    urns.filter((urn) => !kept.has(urn)),
    [],
  );
}
