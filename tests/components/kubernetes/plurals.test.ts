import assert from "node:assert/strict";
import { KubeApi } from "../../../components/kubernetes/api";
import { SECRET } from "../../../components/kubernetes/objects";
import { Watches } from "../../../components/kubernetes/watch";
import { kubeconfigText } from "../../../sandbox/cluster/control-plane";
import { useServer } from "../../support/server";

const NETWORK = { apiVersion: "k8s.cni.cncf.io/v1", kind: "NetworkAttachmentDefinition", namespace: "a" };
const VERSION = "/apis/k8s.cni.cncf.io/v1";
const COLLECTION = `${VERSION}/namespaces/a/network-attachment-definitions`;
const VLAN = { metadata: { namespace: "a", name: "vlan" } };

const INSTALLED = {
  [VERSION]: {
    resources: [
      { name: "network-attachment-definitions", kind: NETWORK.kind },
      { name: "network-attachment-definitions/status", kind: NETWORK.kind },
    ],
  },
  [COLLECTION]: { items: [VLAN], metadata: {} },
  [`${COLLECTION}/vlan`]: VLAN,
};

describe("a kind whose plural cannot be guessed", () => {
  let api, answers, otherwise, asked;
  const server = useServer(({ url }, response) => {
    asked.push(url);
    const answer = answers[url] ?? otherwise;
    response.writeHead(typeof answer === "number" ? answer : 200).end(JSON.stringify(answer));
  });
  beforeEach(async () => {
    [answers, otherwise, asked] = [INSTALLED, 404, []];
    api = await KubeApi.connect({ kubeconfig: kubeconfigText(server.url, "", "token") });
  });

  it("is found, with one discovery for all requests", async () => {
    const found = await Promise.all([api.list(NETWORK), api.get({ ...NETWORK, name: "vlan" })]);
    assert.deepEqual(found, [[VLAN], VLAN]);
    assert.equal(await api.get({ ...NETWORK, name: "absent" }), undefined);
    assert.equal(asked.filter((url) => url === VERSION).length, 1);
  });

  it("is found by an identity whose role names only the true plural", async () => {
    otherwise = 403;
    assert.deepEqual(await api.list(NETWORK), [VLAN]);
  });

  it("is watched", async () => {
    assert.deepEqual((await new Watches(api).covering(NETWORK)).select(NETWORK), [VLAN]);
  });

  it("has no objects until it is installed, and has them then", async () => {
    answers = {};
    assert.deepEqual(await api.list(NETWORK), []);
    answers = INSTALLED;
    assert.deepEqual(await api.list(NETWORK), [VLAN]);
  });

  it("is never taken to have no objects while discovery fails", async () => {
    answers = { ...INSTALLED, [VERSION]: 400 };
    await assert.rejects(api.list(NETWORK), /HTTP 400/);
  });

  it("costs a well-known kind no request", async () => {
    assert.equal(await api.get({ ...SECRET, namespace: "a", name: "absent" }), undefined);
    assert.equal(asked.length, 1);
  });
});
