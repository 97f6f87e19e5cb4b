import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "yaml";
import { pruned } from "../../components/input/json";
import { cli, render } from "../support/cli";
import { folderWith, writeFiles } from "../support/files";
import { goldenObjects } from "../support/golden";
import { kubeconfigFor } from "../support/plain-kubeconfig";
import { useServer } from "../support/server";

const isSpecOf = ({ kind }) => kind === "HostedCluster" || kind === "NodePool";
const specs = (objects) =>
  Object.fromEntries(
    objects.filter(isSpecOf).map(({ kind, metadata, spec }) => [`${kind} ${metadata.name}`, pruned(spec)]),
  );

describe("adopt, on clusters that the CLI made for Agents", () => {
  let live;
  const api = useServer((request, response) => {
    const items = live.filter(({ kind }) => request.url.endsWith(`/${kind.toLowerCase()}s`));
    response.end(JSON.stringify({ items }));
  });

  /** Gives the adopted cluster's keys, after checking that its stack writes the live specs. */
  async function adopt(name) {
    const kubeconfig = kubeconfigFor(api.url);
    const folder = folderWith({ kubeconfig });
    const { exitCode, stdout, stderr } = await cli([
      "adopt",
      `clusters/${name}`,
      "--kubeconfig",
      join(folder, "kubeconfig"),
    ]);
    assert.equal(exitCode, 0, stderr);
    writeFiles(folder, { "Pulumi.adopted.yaml": stdout });
    assert.deepEqual(specs(await render(join(folder, "Pulumi.adopted.yaml"))), specs(live));
    return parse(stdout).config["hypershift:clusters"][name];
  }

  it("says node ports and mixed pools with keys alone", async () => {
    live = goldenObjects("agent-ppc64le-arm64-nodepools");
    const cluster = await adopt("multi");
    assert.equal(cluster.apiServerAddress, "api.multi.example.com");
    assert.doesNotMatch(JSON.stringify(cluster), /overrides|services/);
  });

  it("keeps a list of services that was edited by hand, in its order", async () => {
    live = goldenObjects("agent-label-selector");
    const types = {
      APIServer: "LoadBalancer",
      OAuthServer: "Route",
      OIDC: "None",
      Konnectivity: "Route",
      Ignition: "Route",
    };
    live.find(({ kind }) => kind === "HostedCluster").spec.services = Object.entries(types).map(([service, type]) => ({
      service,
      servicePublishingStrategy: { type },
    }));
    assert.deepEqual(Object.keys((await adopt("selector")).overrides), ["services"]);
  });
});
