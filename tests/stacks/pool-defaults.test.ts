import assert from "node:assert/strict";
import { platformNamed } from "../../platforms";
import { secretsInClear } from "../../stacks/config/secrets";
import { parseConfig } from "../../stacks/config/validate";
import { CLOUDS, PULL_SECRET } from "../support/stacks";

function parsed(clusterDefaults, web) {
  return parseConfig(platformNamed("openstack"), {
    platform: "openstack",
    pullSecret: PULL_SECRET,
    management: { operator: { source: "existing" } },
    openstack: { cloudsYaml: CLOUDS },
    clusterDefaults,
    clusters: { web: { baseDomain: "example.com", release: "4.20.4", ...web } },
  });
}

describe("nodePoolDefaults", () => {
  it("merge below each pool, from clusterDefaults too", () => {
    const { config, problems } = parsed(
      {
        nodePoolDefaults: { flavor: "small", replicas: 5, ntpServers: ["a"], kubelet: { maxPods: 1, podsPerCore: 2 } },
        nodePools: { shared: { ntpServers: ["c"] }, opted: { ntpServers: ["c"] } },
      },
      {
        nodePoolDefaults: { autoScaling: { min: 1, max: 2 }, ntpServers: ["b"], kubelet: { maxPods: 3 } },
        nodePools: { bare: null, opted: { ntpServers: null, kubelet: { podsPerCore: null }, replicas: 7 } },
      },
    );
    assert.deepEqual(problems, []);
    const { nodePools, nodePoolDefaults } = config.clusters.web;
    const shown = ({ flavor, replicas, autoScaling, ntpServers, kubelet }) => [
      flavor,
      replicas ?? autoScaling,
      ntpServers,
      kubelet,
    ];
    assert.deepEqual(shown(nodePools.bare), ["small", { min: 1, max: 2 }, ["b"], { maxPods: 3, podsPerCore: 2 }]);
    assert.deepEqual(nodePools.shared.ntpServers, ["c"]);
    assert.deepEqual(shown(nodePools.opted), ["small", 7, undefined, { maxPods: 3 }]);
    // The components would otherwise merge them again, and bring back what a `null` took away.
    assert.equal(nodePoolDefaults, undefined);
  });

  it("keep a null inside overrides, where it removes a field", () => {
    const { config } = parsed(
      { nodePoolDefaults: { flavor: "a", overrides: { arch: "arm64" } } },
      { nodePoolDefaults: { overrides: { arch: null } }, nodePools: { a: {} } },
    );
    assert.deepEqual(config.clusters.web.nodePools.a.overrides, { arch: null });
  });

  it("have their errors reported where they are written", () => {
    const { problems } = parsed(
      { nodePoolDefaults: { flavor: "a", replica: 1, arch: "vax" } },
      { nodePoolDefaults: { ntpServers: ["a b"] }, nodePools: { a: {}, b: { arch: "pdp" } } },
    );
    assert.deepEqual([...new Set(problems.map(({ key }) => key))].sort(), [
      "clusterDefaults.nodePoolDefaults.arch",
      "clusterDefaults.nodePoolDefaults.replica",
      "clusters.web.nodePoolDefaults.ntpServers.0",
      "clusters.web.nodePools.b.arch",
    ]);
    assert.match(parsed(undefined, { nodePoolDefaults: ["a"] }).problems[0].message, /^is not a map/);
  });

  it("have their secrets found as a pool's are", () => {
    const nodePoolDefaults = { hosts: { a: { bmc: { password: "hidden-word" } } } };
    const values = { clusterDefaults: { nodePoolDefaults }, clusters: { web: { nodePoolDefaults } } };
    assert.deepEqual(
      secretsInClear(platformNamed("agent"), values).map(({ key }) => key),
      ["clusterDefaults", "clusters.web"].map((at) => `${at}.nodePoolDefaults.hosts.a.bmc.password`),
    );
  });
});
