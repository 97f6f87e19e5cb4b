import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import { withLocalStorage } from "@pulumi/pulumi/runtime/state";
import { ClusterClaim } from "../../../components/hosted-cluster/claim";
import { Declarations } from "../../../components/management/declarations";
import { checkRemovals } from "../../../components/management/removals";
import { markedBy } from "../../support/marked";

const WRITER = { owner: "hs.a", stackId: "id-a", recoverFrom: [] };

/** Runs as the Automation API runs an inline program, and gives what it reported. */
function inlineRun(clusters, program) {
  const lines = [];
  const add = (key, message) => lines.push(`${key}: ${message}`);
  const live = {
    find: async () => undefined,
    list: async ({ kind }) => (kind === "HostedCluster" ? clusters : []),
    once: (_name, read) => read(),
  };
  return withLocalStorage(async () => {
    await program(live, { error: add, warn: add });
    await nextTurn();
    return lines;
  });
}

describe("inline programs, which share one process", () => {
  it("do not take the cluster of an earlier run for a second one", async () => {
    const declare = (live, report) => {
      const inspect = (_key, _subject, run) => run(live, report);
      const management = {
        ...WRITER,
        writer: Promise.resolve(WRITER),
        inspect,
        clusterStep() {},
        sharedNamespace() {},
      };
      new ClusterClaim({ name: "web", management });
    };
    assert.deepEqual([await inlineRun([], declare), await inlineRun([], declare)], [[], []]);
  });

  it("are told by the checks what they delete, since the end of the process comes too late", async () => {
    const lines = await inlineRun([markedBy("web", "hs.a", "id-a")], (live, report) =>
      checkRemovals(live, WRITER, new Declarations(), report),
    );
    assert.match(
      lines.join("\n"),
      /clusters\/web: unless it follows an `await`, it is no longer declared, and WILL BE/,
    );
  });
});
