import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import {
  clusterClaim,
  clusterGone,
  clusterKept,
  clusterOwned,
  partKept,
  poolGone,
} from "../../../components/hosted-cluster/claim-steps";
import { deepMerge } from "../../../components/input/json";
import { clustersGone } from "../../../components/management/steps";
import { kubeconfigText } from "../../../sandbox/cluster/control-plane";
import { markedBy } from "../../support/marked";
import { useServer } from "../../support/server";

const CLUSTERS = "/apis/hypershift.openshift.io/v1beta1/hostedclusters";
const CLUSTER = "/apis/hypershift.openshift.io/v1beta1/namespaces/clusters/hostedclusters/web";
const CLAIM = "/api/v1/namespaces/clusters/configmaps/web-pulumi-claim";

describe("the steps that claim a cluster and guard its deletion", () => {
  let objects, version, beforeWrite, forbidden;

  /** As the API server: a create of what exists, and a write with an old resourceVersion, are conflicts. */
  function answer(method, url, body) {
    if (forbidden.test(url)) return [403, {}];
    if (url === CLUSTERS)
      return [200, { items: [...objects].filter(([path]) => path.includes("/hostedclusters/")).map(([, one]) => one) }];
    const path = method === "POST" ? `${url}/${body.metadata.name}` : url;
    const present = objects.get(path);
    if (method === "POST" ? present : !present) return [present ? 409 : 404, {}];
    if (method === "GET") return [200, present];
    const expected = (body.metadata ?? body.preconditions)?.resourceVersion;
    if (expected && expected !== present.metadata.resourceVersion) return [409, {}];
    const written = method === "PATCH" ? deepMerge(present, body) : body;
    if (method === "DELETE") objects.delete(path);
    else objects.set(path, deepMerge(written, { metadata: { resourceVersion: String(++version) } }));
    return [200, {}];
  }

  const server = useServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "{}");
    if (request.method !== "GET") await beforeWrite();
    const [status, result] = answer(request.method, request.url, body);
    response.writeHead(status).end(JSON.stringify(result));
  });

  const stack = (name, more = {}) => ({
    access: { kubeconfig: kubeconfigText(server.url, "", "token") },
    identity: "this-cluster",
    owner: `hs.${name}`,
    stackId: `id-${name}`,
    recoverFrom: [],
    objects: [],
    namespace: "clusters",
    name: "web",
    onRemove: "delete",
    deletesCluster: true,
    ...more,
  });
  const run = (name) => objects.set(CLUSTER, markedBy("web", `hs.${name}`, `id-${name}`));
  const holder = () => objects.get(CLAIM)?.metadata.labels["pulumi-hypershift/stack"];

  /** Both have read the claim before either writes it. */
  async function race(...stacks) {
    let waiting = 0;
    const bothRead = new Promise((resolve) => (beforeWrite = () => (++waiting >= 2 ? resolve() : bothRead)));
    const results = await Promise.allSettled(stacks.map((one) => clusterClaim.apply(one)));
    const losers = results.filter(({ status }) => status === "rejected");
    assert.equal(losers.length, 1);
    assert.ok(losers[0].reason.message.includes(`belongs to the stack ${holder()}`), losers[0].reason.message);
  }

  beforeEach(() => {
    objects = new Map([["/api/v1/namespaces/kube-system", { metadata: { uid: "this-cluster" } }]]);
    version = 0;
    forbidden = /^$/;
    beforeWrite = () => {};
  });

  it("give a new cluster to one of two stacks that race", () => race(stack("a"), stack("b")));

  it("give a released cluster to one of two stacks that race", async () => {
    await clusterClaim.apply(stack("a", { onRemove: "retain" }));
    run("a");
    await clusterClaim.remove(stack("a", { onRemove: "retain" }));
    await race(stack("b", { adopt: { from: "hs.a" } }), stack("c", { adopt: { from: "hs.a" } }));
  });

  it("can be run again, and leave nothing of a cluster that is gone", async () => {
    for (const action of ["apply", "apply", "remove", "remove"]) await clusterClaim[action](stack("a"));
    assert.equal(holder(), undefined);
  });

  it("delete the Secrets that a killed run left outside the state, and no others", async () => {
    const refs = ["own", "foreign"].map((name) => ({ apiVersion: "v1", kind: "Secret", namespace: "clusters", name }));
    const paths = refs.map(({ name }) => `/api/v1/namespaces/clusters/secrets/${name}`);
    objects.set(paths[0], markedBy("own", "hs.a", "id-a")).set(paths[1], markedBy("foreign", "hs.b", "id-b"));
    for (const action of ["apply", "remove"]) await clusterClaim[action](stack("a", { objects: refs }));
    assert.deepEqual(
      paths.map((path) => objects.has(path)),
      [false, true],
    );
  });

  it("fail the removal of a pool that the state never got", async () => {
    await poolGone.remove(stack("a"));
    objects.set(CLUSTER.replace("hostedclusters", "nodepools"), markedBy("web", "hs.a", "id-a"));
    await assert.rejects(poolGone.remove(stack("a")), /`kubectl delete nodepool web --namespace clusters`/);
  });

  it("never remove or release what is another stack's", async () => {
    await clusterClaim.apply(stack("b"));
    await assert.rejects(clusterOwned.remove(stack("a")), /belongs to the stack hs\.b/);
    run("b");
    const before = structuredClone(objects);
    await clusterClaim.remove(stack("a", { onRemove: "retain" }));
    assert.deepEqual(objects, before);
    await assert.rejects(clusterOwned.remove(stack("b", { stackId: "id-older" })), /in the state id-b/);
    await clusterOwned.remove(stack("b"));
  });

  it("keep what a cluster uses while it runs, whoever has it", async () => {
    await clusterGone.remove(stack("a"));
    run("a");
    for (const step of [clusterGone, clustersGone, clusterClaim])
      await assert.rejects(step.remove(stack("a")), /clusters\/web still exists, but is missing .* run `pulumi up`/);
    await assert.rejects(clusterGone.remove(stack("b")), /belongs to the stack hs\.a/);
    await clustersGone.remove(stack("b"));
    objects.set(CLUSTER, markedBy("web"));
    await assert.rejects(clusterGone.remove(stack("a")), /has not finished adopting it/);
  });

  it("let go only if the run that changed `onRemove` got through", async () => {
    const retained = stack("a", { onRemove: "retain" });
    run("a");
    await clusterClaim.apply(stack("a"));
    await assert.rejects(clusterGone.remove(retained), /missing from this stack's state/);
    await clusterClaim.apply(retained);
    await assert.rejects(clusterGone.remove(stack("a")), /missing from this stack's state/);
    for (const step of [clusterGone, clusterClaim, clustersGone]) await step.remove(retained);
    assert.equal(objects.get(CLUSTER).metadata.annotations["pulumi-hypershift/released"], "true");
  });

  it("refuse to delete a cluster in whose control plane namespace another lies", async () => {
    run("a");
    objects.set("/hostedclusters/shop", { metadata: { namespace: "clusters-web", name: "shop" } });
    await assert.rejects(
      clusterOwned.remove(stack("a")),
      /would delete the namespace clusters-web, and with that clusters-web\/shop/,
    );
  });

  it("keep what a retained cluster uses when its claim stays behind, or when the state is behind the claim", async () => {
    const retained = stack("a", { onRemove: "retain" });
    run("a");
    await clusterClaim.apply(stack("a"));
    for (const step of [clusterKept, partKept]) await step.remove(stack("a"));
    await clusterClaim.apply(retained);
    await assert.rejects(clusterKept.remove(retained), /is retained, and this run leaves its claim/);
    await assert.rejects(partKept.remove(stack("a")), /the `up` that set `onRemove: retain` did not finish/);
    await partKept.remove(retained);
  });

  it("let an identity that sees only its own namespace delete its cluster", async () => {
    run("a");
    forbidden = /\/hostedclusters$/;
    await clusterOwned.remove(stack("a"));
    await clustersGone.remove(stack("a"));
  });

  it("do not tell a stack to take a cluster that may be a namesake's", async () => {
    objects.set(CLUSTER, markedBy("web", "hs.a"));
    await assert.rejects(clustersGone.remove(stack("a")), /may belong to another stack of this name/);
  });

  it("refuse another management cluster", async () => {
    for (const step of [clusterClaim, clusterOwned, clusterGone, clustersGone])
      await assert.rejects(step.remove(stack("a", { identity: "another" })), /is a different cluster/);
  });
});
