import assert from "node:assert/strict";
import { infraEnvUnused } from "../../../components/agent/steps";
import { kubeconfigFor } from "../../support/plain-kubeconfig";
import { useServer } from "../../support/server";

describe("deleting an InfraEnv", () => {
  let items;
  const api = useServer((request, response) => response.end(JSON.stringify({ metadata: { uid: "this" }, items })));
  const remove = () => {
    const kubeconfig = kubeconfigFor(api.url);
    return infraEnvUnused.remove({ access: { kubeconfig }, identity: "this", namespace: "agents", name: "web-amd64" });
  };

  it("goes ahead with spare Agents, and stops at a running node", async function () {
    this.timeout(20_000);
    items = [{ metadata: { name: "spare" }, spec: {} }];
    await remove();
    items.push({ metadata: { name: "one" }, spec: { hostname: "w0", clusterDeploymentName: { name: "web" } } });
    await assert.rejects(remove(), /InfraEnv web-amd64 stays, since these running nodes would go with it: w0\./);
  });
});
