import { Agent } from "node:https";
import { KubeApi } from "../common/kubernetes";

/** Shorter than the 90 seconds after which the API server closes an idle connection. */
const IDLE_MS = 60_000;

/**
 * A client that keeps its connections open. The product's opens one for each request, and those TLS handshakes would be
 * half of all the work that the simulated controllers do.
 */
export async function connectPooled(kubeconfigFile: string): Promise<KubeApi> {
  const api = await KubeApi.connect({ kubeconfigFile });
  const endpoint = await api["endpoint"];
  const agent = new Agent({ keepAlive: true, timeout: IDLE_MS });
  api["endpoint"] = Promise.resolve({
    ...endpoint,
    async signIn(options) {
      await endpoint.signIn(options);
      options.agent = agent;
    },
  });
  return api;
}
