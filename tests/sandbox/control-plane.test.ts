import assert from "node:assert/strict";
import { KubeApi } from "../../components/kubernetes/api";
import { confirmReady, kubeconfigText } from "../../sandbox/cluster/control-plane";
import { useServer } from "../support/server";

describe("the sandbox's API server", () => {
  let isHealthy = false;
  const server = useServer(({ url }, response) =>
    response.writeHead(url === "/healthz" && !isHealthy ? 500 : 200).end("{}"),
  );

  it("is not ready for the controllers while /healthz fails", async () => {
    const api = await KubeApi.connect({ kubeconfig: kubeconfigText(server.url, "", "token") });
    await assert.rejects(confirmReady(api), /HTTP 500 for \/healthz/);
    isHealthy = true;
    await confirmReady(api);
  });
});
