import assert from "node:assert/strict";
import { join } from "node:path";
import { checkEndpoints } from "../../../components/hosted-cluster/endpoint-checks";
import { Snapshot } from "../../../components/kubernetes/snapshot";
import { checkImports } from "../../../components/mce/import-checks";
import { mceManifest } from "../../../components/mce/manifests";
import { mceSchema } from "../../../components/mce/settings";
import { objectAccepted } from "../../../components/mce/steps";
import { folderWith } from "../../support/files";
import { kubeconfigFor } from "../../support/plain-kubeconfig";
import { useServer } from "../../support/server";

/** Runs a check on a management cluster that has these objects, by kind. */
async function checked(objects, check) {
  const [lines, requests] = [[], []];
  const read = async ({ kind }) => (requests.push(kind), objects[kind] ?? []);
  const live = new Snapshot({ list: read, get: async (ref) => (await read(ref))[0] } as never);
  const say = (level) => (key, message) => lines.push(`${level} ${key}: ${message}`);
  await check(live, { error: say("error"), warn: say("warn"), note: say("note") });
  return { text: lines.join("\n"), requests };
}

describe("the check of the names that the engine will import", () => {
  const declared = (name, more = {}) => ({ key: name, name, namespace: "clusters", ...more });
  const object = (name, more = {}) => ({ metadata: { name, creationTimestamp: "2026-02-01T00:00:00Z", ...more } });
  const cluster = (name, namespace = "clusters") => object(name, { namespace });
  const run = (objects, ...clusters) =>
    checked(objects, (live, report) => checkImports(live, clusters, mceSchema.parse({}), report));
  const web = async (objects, more = {}) => (await run(objects, declared("web", more))).text;
  const retained = { annotations: { "open-cluster-management.io/retain-namespace": "" } };
  const imported = { labels: { "cluster.open-cluster-management.io/managedCluster": "web" } };

  it("refuses a new cluster the name of a namespace that the engine would delete", async () => {
    assert.match(await web({ Namespace: [object("web")] }), /^error web: the namespace web exists.*retain-namespace=/);
    assert.equal(await web({ Namespace: [object("web", retained)] }), "");
    assert.equal(await web({ Namespace: [object("shop")] }), "");
  });

  it("keeps a cluster and the klusterlet namespace of another stack's cluster apart", async () => {
    assert.match(
      await web({ HostedCluster: [cluster("shop")] }, { otherNamespaces: { agentNamespace: "klusterlet-shop" } }),
      /^error web\.agentNamespace: the namespace klusterlet-shop is not free/,
    );
    assert.match(
      await web({ HostedCluster: [cluster("shop", "klusterlet-web")] }),
      /^error web: the namespace klusterlet-web is in use by the hosted cluster klusterlet-web\/shop/,
    );
  });

  it("lets a cluster come back while its old namespace lingers, but not take another managed cluster's name", async () => {
    const Namespace = [object("web", imported)];
    const hosted = { annotations: { "import.open-cluster-management.io/klusterlet-deploy-mode": "Hosted" } };
    assert.equal(await web({ Namespace }), "");
    assert.equal(await web({ Namespace, ManagedCluster: [object("web", hosted)] }), "");
    assert.match(await web({ Namespace, ManagedCluster: [object("web")] }), /^error web: the engine manages another/);
  });

  it("warns a running cluster only of a namespace that was there before it", async () => {
    const madeOn = (day) => ({
      HostedCluster: [cluster("web")],
      Namespace: [object("web", { ...imported, creationTimestamp: `${day}T00:00:00Z` })],
    });
    assert.match(await web(madeOn("2026-01-01")), /^warn web: the namespace web is older than the cluster/);
    assert.equal(await web(madeOn("2026-02-02")), "");
  });

  it("finds a cluster of the same name in another namespace", async () => {
    const theirs = cluster("web", "team");
    assert.match(await web({ HostedCluster: [theirs] }), /^error web: the hosted cluster team\/web has this name/);
    assert.match(await web({ HostedCluster: [theirs, cluster("web")] }), /^warn web: the hosted cluster team\/web/);
  });

  it("keeps a cluster and its Agents out of a namespace that is another cluster's name", async () => {
    const HostedCluster = [cluster("shop", "team")];
    assert.match(await web({ HostedCluster }, { namespace: "shop" }), /^error web\.namespace: .*cluster team\/shop/);
    assert.match(
      await web({ HostedCluster }, { otherNamespaces: { agentNamespace: "shop" } }),
      /^error web\.agentNamespace: /,
    );
    assert.match(
      await web({}, { otherNamespaces: { agentNamespace: "web" } }),
      /^error web: the namespace web is in use as the `agentNamespace`/,
    );
  });

  it("reads each kind once, however many clusters there are", async () => {
    const names = Array.from({ length: 50 }, (_, index) => `c${index}`);
    const Namespace = names.map((name) => object(name, imported));
    const { requests } = await run({ Namespace }, ...names.map((name) => declared(name)));
    assert.deepEqual(requests, ["HostedCluster", "Namespace", "ManagedCluster"]);
  });
});

describe("the check of a new cluster's endpoints", () => {
  const api = (strategy) => [{ service: "APIServer", servicePublishingStrategy: strategy }];
  const onPort = (port) => api({ type: "NodePort", nodePort: { address: "192.0.2.10", port } });
  const run = async (objects, services) =>
    (await checked(objects, (live, report) => checkEndpoints(live, report, "web", services))).text;

  it("refuses what another stack's cluster has", async () => {
    const route = api({ type: "Route", route: { hostname: "api.example.com" } });
    const other = (name, services) => ({ metadata: { name, namespace: "team" }, spec: { services } });
    const HostedCluster = [other("a", onPort(31000)), other("b", route), other("c", onPort(undefined))];
    assert.match(await run({ HostedCluster }, onPort(31000)), /^error web\.services\.APIServer\.port: .*team\/a has/);
    assert.match(await run({ HostedCluster }, route), /^error web\.services\.APIServer\.hostname: .*team\/b has/);
    assert.equal((await run({ HostedCluster }, onPort(31001))) + (await run({ HostedCluster }, onPort(0))), "");
  });

  it("holds a node port against the management cluster's own range", async () => {
    const withRange = (serviceNodePortRange) => ({ Network: [{ metadata: {}, spec: { serviceNodePortRange } }] });
    assert.match(await run(withRange(undefined), onPort(6443)), /^error .*node ports are 30000-32767/);
    assert.equal(await run(withRange("6000-32767"), onPort(6443)), "");
  });
});

describe("the step that waits until the engine's kind is served", () => {
  let answers;
  const server = useServer((request, response) => {
    // After a 404 the client asks the discovery API, which does not know the kind either.
    const status = request.method === "GET" ? 404 : answers.shift();
    if (status === "reset") request.socket.destroy();
    else response.writeHead(status, { "content-type": "application/json" }).end('{"message":"the answer"}');
  });
  function apply(timeout) {
    const kubeconfigFile = join(folderWith({ kubeconfig: kubeconfigFor(server.url) }), "kubeconfig");
    return objectAccepted.apply({
      access: { kubeconfigFile },
      manifest: mceManifest(mceSchema.parse({})),
      timeout,
    });
  }

  it("outlasts a restart of the API server", async function () {
    this.timeout(60_000);
    answers = ["reset", "reset", 502, 404, 200];
    await apply("50s");
    assert.deepEqual(answers, []);
  });

  it("blames the settings only for a refusal", async () => {
    answers = [422];
    await assert.rejects(apply("50s"), /MultiClusterEngine is refused: the answer\. Correct its settings/);
  });
});
