import assert from "node:assert/strict";
import { canaryReachesRouter } from "../../sandbox/simulator/ingress-canary";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { stackFile } from "../support/stacks";

describe("the warning about `*.apps`, against the stand-in for the ingress canary", () => {
  const sizes = [1, 2, 3].flatMap((hosts) =>
    [1, 2, 3].filter((nodes) => nodes <= hosts).map((nodes) => [hosts, nodes]),
  );
  for (const policy of ["SingleReplica", "HighlyAvailable"]) {
    for (const [count, replicas] of sizes) {
      it(`comes just when the canary can fail: ${replicas} nodes of ${count} hosts, ${policy}`, () => {
        const indexes = [...Array(count).keys()];
        const hosts = Object.fromEntries(indexes.map((index) => [`w${index}`, { mac: `52:54:00:00:00:0${index}` }]));
        const web = {
          infrastructureAvailabilityPolicy: policy,
          nodePools: { general: { flavor: null, hosts, replicas } },
        };
        const { platform, config } = readStackFile(
          stackFile({ platform: "agent", openstack: null, clusters: { web } }),
        );
        const warned = stackConcerns(platform, config).some(({ key }) => key === "clusters.web.dnsTargets.apps");

        // The first hosts are the spare ones.
        const agents = indexes.map((index) => ({
          metadata: { name: `w${index}` },
          spec: index >= count - replicas ? { clusterDeploymentName: { namespace: "clusters-web" } } : {},
          status: {
            debugInfo: { state: index >= count - replicas ? "added-to-existing-cluster" : "known-unbound" },
            inventory: { interfaces: [{ ipV4Addresses: [`192.0.2.${index}/24`] }] },
          },
        }));
        const cluster = {
          metadata: { name: "web", namespace: "clusters" },
          spec: { infrastructureAvailabilityPolicy: policy },
        };
        const published = indexes.map((index) => `192.0.2.${index}`);
        assert.equal(warned, !canaryReachesRouter(cluster, agents, published));
      });
    }
  }
});
