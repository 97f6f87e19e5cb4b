import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:https";
import { KubeApi } from "../../../components/kubernetes/api";
import { selfSigned } from "../../support/certificate";

describe("the API client's connections", () => {
  it("are shared by reads, and never by a write", async () => {
    let connections = 0;
    const server = createServer(selfSigned(), (_, response) => response.end("{}"));
    await once(server.on("connection", () => connections++).listen(0, "127.0.0.1"), "listening");
    try {
      const cluster = { server: `https://127.0.0.1:${server.address().port}`, "insecure-skip-tls-verify": true };
      const kubeconfig = JSON.stringify({
        "current-context": "it",
        contexts: [{ name: "it", context: { cluster: "it" } }],
        clusters: [{ name: "it", cluster }],
      });
      const api = await KubeApi.connect({ kubeconfig });
      for (const path of ["/a", "/b", "/c"]) await api.request(path);
      assert.equal(connections, 1);
      await api.request("/a", { method: "POST", body: "{}" });
      assert.equal(connections, 2);
    } finally {
      server.close();
    }
  });
});
