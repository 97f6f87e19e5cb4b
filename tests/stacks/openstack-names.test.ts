import assert from "node:assert/strict";
import { graphOf } from "../support/graph";
import { problemsIn, stackFile } from "../support/stacks";

const entry = {
  baseDomain: "example.com",
  release: "4.20.4",
  nodePools: { general: { replicas: 1, flavor: "m1.large" } },
};
const withClusters = (clusters) =>
  stackFile({ dns: { provider: "designate", zone: "example.com" }, clusters: { web: null, ...clusters } });

describe("a cluster's name on OpenStack", function () {
  this.timeout(120_000);

  it("names every resource, so that its key may change", async () => {
    const urns = async (clusters) => (await graphOf(withClusters(clusters))).map(({ urn }) => urn).sort();
    const before = await urns({ shop: entry });
    assert.ok(before.some((urn) => urn.endsWith("RecordSet::shop-dns-apps")));
    assert.deepEqual(await urns({ renamed: { ...entry, name: "shop" } }), before);
  });

  it("gives its domain", () => {
    const file = withClusters({ first: { ...entry, baseDomainPrefix: "shop" }, second: { ...entry, name: "shop" } });
    assert.match(JSON.stringify(problemsIn(file)), /domain shop\.example\.com/);
  });
});
