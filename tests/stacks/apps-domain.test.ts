import assert from "node:assert/strict";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { stackFile } from "../support/stacks";

function concernsOf(ingress, more) {
  const web = { baseDomain: "example.com", nodePools: null, overrides: { configuration: { ingress } } };
  const { platform, config } = readStackFile(stackFile({ ...more, clusters: { web } }));
  return stackConcerns(platform, config).filter(({ key }) => key.endsWith("ingress.appsDomain"));
}

describe("a cluster's `appsDomain`", () => {
  const platforms = { openstack: {}, agent: { platform: "agent", openstack: null, management: null } };
  for (const [name, keys] of Object.entries(platforms)) {
    it(`gives a warning on ${name} unless the stack's record covers it`, () => {
      const [{ message, refusedIfNew }] = concernsOf({ appsDomain: "shop.example.org" }, keys);
      assert.match(message, /`\*\.apps\.web\.example\.com`.* until `\*\.shop\.example\.org`/);
      assert.equal(refusedIfNew, false);
      assert.equal(concernsOf({ appsDomain: "shop.example.org", domain: "in.example.org" }, keys).length, 1);
      assert.deepEqual(concernsOf({ appsDomain: "shop.example.org", domain: "shop.example.org" }, keys), []);
      assert.deepEqual(concernsOf({ domain: "shop.example.org" }, keys), []);
    });
  }
});
