import assert from "node:assert/strict";
import { join } from "node:path";
import { untilObject } from "../../../components/changes/until-object";
import { KubeApi } from "../../../components/kubernetes/api";
import { HOSTED_CLUSTER, NODE_POOL } from "../../../components/kubernetes/objects";
import { Watches } from "../../../components/kubernetes/watch";
import { DONE, failing, failed, waiting } from "../../../components/management/progress";
import { follow } from "../../../components/management/wait";
import { kubeconfigText } from "../../../sandbox/cluster/control-plane";
import { eventually } from "../../../sandbox/processes";
import { folderWith } from "../../support/files";
import { useServer } from "../../support/server";

const ref = { ...HOSTED_CLUSTER, namespace: "clusters", name: "web" };
const cluster = (generation, more) => ({
  metadata: { namespace: "clusters", name: "web", uid: "one", generation, resourceVersion: "1", ...more },
});

describe("a wait", function () {
  this.timeout(20_000);
  let items, silentOn, streams, watches;
  const server = useServer(({ url }, response) => {
    if (silentOn && url.includes(silentOn)) return;
    if (!url.includes("watch=true")) return response.end(JSON.stringify({ items, metadata: { resourceVersion: "1" } }));
    response.flushHeaders();
    streams.push(response);
  });

  beforeEach(async () => {
    [items, silentOn, streams] = [[cluster(1)], undefined, []];
    const folder = folderWith({ kubeconfig: kubeconfigText(server.url, "", "token") });
    watches = new Watches(await KubeApi.connect({ kubeconfigFile: join(folder, "kubeconfig") }));
  });

  const limit = (duration) => ({ subject: "cluster web", timeout: { key: "timeouts.nodes", duration } });
  const wait = (assess, more) => follow(watches, { ...limit("1s"), of: ref, assess, ...more }, "1s");
  const send = async (object) =>
    (await eventually("the watch", 10, () => streams[0])).write(`${JSON.stringify({ type: "MODIFIED", object })}\n`);

  async function assertFails(waitResult, message) {
    const { ok, error } = await waitResult;
    assert.equal(ok, false);
    assert.match(error.message, message);
  }

  it("fails at once over a fault that cannot pass, and after the grace period over one that may", async () => {
    await assertFails(
      wait(() => failed("broken"), limit("1h")),
      /^cluster web: broken$/,
    );
    const start = Date.now();
    await assertFails(
      wait(() => failing("odd"), limit("1h")),
      /^cluster web: odd$/,
    );
    assert.ok(Date.now() - start >= 1000);
  });

  it("fails when its assessment throws, on the first look or a later one", async () => {
    for (let looks of [0, 1]) {
      const assess = () => (looks-- > 0 ? waiting("starting") : assert.fail("no such field"));
      await assertFails(wait(assess, limit("1h")), /cluster web: cannot judge its progress: no such field/);
    }
  });

  it("ends at its limit while the watch is frozen", async () => {
    const waitResult = wait(() => waiting("starting", "no pods"));
    await assertFails(waitResult, /not done after 1s: starting; no pods\. .* raise timeouts\.nodes/);
  });

  for (const [name, plural, more] of [
    ["its own objects", "hostedclusters", {}],
    ["related objects", "nodepools", { related: NODE_POOL }],
    ["optional objects", "nodepools", { optional: [NODE_POOL] }],
  ]) {
    it(`ends at its limit while the first listing of ${name} gets no answer`, async () => {
      silentOn = plural;
      await assertFails(
        wait(() => DONE, more),
        /not done after 1s: the management cluster has not answered/,
      );
    });
  }

  describe("on one object", () => {
    const until = (written, assess = () => DONE) =>
      untilObject(
        { until: (given) => follow(watches, { ...given, shownOn: undefined }, "1s") },
        { ref, written: async () => written },
        { ...limit("10s"), assess },
      );

    it("never judges a copy from before the write", async () => {
      const judged = [];
      const waitResult = until(cluster(2).metadata, ({ metadata }) => (judged.push(metadata.generation), DONE));
      await send(cluster(2));
      assert.deepEqual([await waitResult, judged], [{ ok: true, seen: cluster(2) }, [2]]);
    });

    it("does not wait for one that was never made", async () => {
      assert.deepEqual(await until(undefined, assert.fail), { ok: true });
    });

    it("fails for one that is missing", async () => {
      items = [];
      await assertFails(until(cluster(1).metadata), /its HostedCluster is missing\. Run `pulumi up --refresh`/);
    });

    it("fails for one that is being deleted", async () => {
      items = [cluster(1, { deletionTimestamp: "2026-01-01T00:00:00Z" })];
      await assertFails(until(cluster(1).metadata), /it is being deleted/);
    });
  });
});
