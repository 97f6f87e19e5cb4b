import assert from "node:assert/strict";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { inCluster, stackFile } from "./stacks";

/** The concerns of a small stack whose cluster has these settings, each as `refused|warned <key>: <message>`. */
export function concernsOf(cluster, files = {}) {
  const { platform, config } = readStackFile(stackFile(inCluster(cluster), files));
  return stackConcerns(platform, config).map(
    ({ key, message, refusedIfNew }) =>
      `${refusedIfNew ? "refused" : "warned"} ${key.replace("clusters.web.", "")}: ${message}`,
  );
}

/** Asserts that the cluster has one concern for each pattern, and no other. */
export function assertConcerns(cluster, ...patterns) {
  const found = concernsOf(cluster);
  assert.equal(found.length, patterns.length, found.join("\n"));
  patterns.forEach((pattern, index) => assert.match(found[index], pattern));
}
