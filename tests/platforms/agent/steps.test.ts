import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { agentApproval, agentRelease, agentRemoval, infraEnvUnused } from "../../../platforms/agent/steps";
import { deepMerge } from "../../../components/input/json";
import { kubeconfigFor } from "../../support/plain-kubeconfig";
import { useServer } from "../../support/server";

const MAC = "52:54:00:00:00:01";
const POOL = "pulumi-hypershift/pool";
const MARK = "cluster.x-k8s.io/delete-machine";

describe("the agent platform's steps", function () {
  this.timeout(20_000);
  /** The objects by plural and name, and what happens once between a step's reading and its writing. */
  let objects, meanwhile;
  const api = useServer(async (request, response) => {
    const [plural, name] = request.url.split("?")[0].split("/").slice(6);
    if (!plural) return response.end(JSON.stringify({ metadata: { uid: "this" } }));
    const own = objects[plural];
    if (request.method === "DELETE") delete own[name];
    if (request.method === "PATCH") {
      const [patch, interloper] = [await json(request), meanwhile];
      meanwhile = undefined;
      await interloper?.();
      const { resourceVersion } = own[name].metadata;
      if ((patch.metadata.resourceVersion ?? resourceVersion) !== resourceVersion) return response.writeHead(409).end();
      own[name] = deepMerge(deepMerge(own[name], patch), { metadata: { resourceVersion: `${resourceVersion}+` } });
    }
    response.end(JSON.stringify(name ? (own[name] ?? {}) : { items: Object.values(own) }));
  });

  const target = () => ({ access: { kubeconfig: kubeconfigFor(api.url) }, identity: "this", namespace: "agents" });
  const host = { owner: "p.s", resourceName: "web-w0", hostname: "w0", pool: "web-a", method: "manual" };
  const approve = (more = {}) => agentApproval.apply({ ...target(), agent: { name: "one", uid: "u" }, host, ...more });
  const release = (kept) =>
    agentRelease.apply({ ...target(), owner: "p.s", controlPlaneNamespace: "clusters-web", pool: "web-a", kept });
  const remove = () => agentRemoval.remove({ ...target(), ...host, mac: MAC, timeout: "1s" });
  const change = (patch) => (objects.agents.one = deepMerge(objects.agents.one, patch));
  const bind = () =>
    change({ metadata: { labels: { agentMachineRef: "ref" } }, spec: { clusterDeploymentName: { name: "web" } } });
  const standing = () => [objects.agents.one.spec.approved, objects.agents.one.metadata.labels[POOL]];

  beforeEach(() => {
    const status = { inventory: { interfaces: [{ macAddress: MAC }] } };
    objects = {
      agents: { one: { metadata: { name: "one", namespace: "agents", resourceVersion: "1" }, spec: {}, status } },
      machines: {
        m: { metadata: { name: "m", namespace: "clusters-web" }, spec: { infrastructureRef: { name: "ref" } } },
      },
    };
    return approve();
  });

  it("take off a label that the host no longer has, and leave the labels of others", async () => {
    change({ metadata: { labels: { theirs: "yes" } } });
    await approve({ labels: { size: "large", rack: "1" } });
    await approve({ labels: { rack: "2" } });
    const { size, rack, theirs } = objects.agents.one.metadata.labels;
    assert.deepEqual([size, rack, theirs], [undefined, "2", "yes"]);
  });

  it("keep every pool from a spare host that is removed, and give it back if it is restored", async () => {
    await release([]);
    assert.deepEqual(standing(), [false, undefined]);
    await release(["web-w0"]);
    assert.deepEqual(standing(), [true, "web-a"]);
  });

  it("leave a spare host to the pool that approves it at the same moment", async () => {
    meanwhile = () => approve({ host: { ...host, pool: "web-b" } });
    await release([]);
    assert.deepEqual(standing(), [true, "web-b"]);
  });

  it("mark the Machine of a node that is removed, unmark it if it is restored, and never guess", async () => {
    bind();
    await release([]);
    assert.ok(objects.machines.m.metadata.annotations[MARK]);
    await release(["web-w0"]);
    assert.deepEqual(objects.machines.m.metadata.annotations, {});
    objects.machines = {};
    await assert.rejects(release([]), /w0 is in use, and no Machine/);
  });

  it("hold a machine back until its node has left, and delete no other stack's Agent", async () => {
    bind();
    await assert.rejects(remove(), /w0 stays after 1s: its Agent one is still in use/);
    change({ metadata: { labels: { "pulumi-hypershift/stack": "p.other" } }, spec: { clusterDeploymentName: null } });
    await remove();
    assert.ok(objects.agents.one);
    await approve();
    await remove();
    assert.deepEqual(objects.agents, {});
  });

  it("outlast the reclaim of a dead node, which takes longer than their limit", async () => {
    change({ status: { debugInfo: { state: "reclaiming" } } });
    setTimeout(() => change({ status: { debugInfo: { state: "unbinding-pending-user-action" } } }), 1500);
    await remove();
    assert.deepEqual(objects.agents, {});
  });

  it("let an InfraEnv go with spare Agents, and not with a running node", async () => {
    const removeInfraEnv = () => infraEnvUnused.remove({ ...target(), name: "web-amd64" });
    await removeInfraEnv();
    bind();
    await assert.rejects(
      removeInfraEnv(),
      /InfraEnv web-amd64 stays, since these running nodes would go with it: w0\./,
    );
  });
});
