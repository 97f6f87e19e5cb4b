import assert from "node:assert/strict";
import { PLATFORM_NAMES } from "../../platforms";
import { keysOf } from "../../scripts/keys";
import { readStackFile } from "../../stacks/config/stack-file";
import { CLOUDS, inCluster, problemsIn, stackFile } from "../support/stacks";

describe("a secret key", () => {
  for (const platform of PLATFORM_NAMES) {
    it(`has a twin that reads a file, on ${platform}`, () => {
      const keys = keysOf(platform);
      const secrets = keys.filter(({ node }) => node.secret).map(({ path }) => path);
      assert.ok(secrets.length > 8);
      assert.deepEqual(
        secrets.filter((secret) => !keys.some(({ path }) => path === `${secret}File`)),
        [],
      );
    });
  }

  it("takes a clouds.yaml from cloudsYamlFile", () => {
    const { config } = readStackFile(stackFile({ openstack: { cloudsFile: null, cloudsYamlFile: "clouds.yaml" } }));
    assert.equal(config.openstack.cloudsYaml, CLOUDS);
  });
});

describe("an unknown key that is like no other", () => {
  it("gets a short hint, which lists the keys only where they are few", () => {
    assert.deepEqual(problemsIn(stackFile(inCluster({ zzzzzzzzzz: 1, etcd: { zzzzzzzzzz: 1 } }))).sort(), [
      "clusters.web.etcd.zzzzzzzzzz: is not a known key. The keys here are size, storageClassName.",
      "clusters.web.zzzzzzzzzz: is not a known key. The config reference lists the keys. A field of the spec that has no key goes under `overrides`.",
    ]);
  });
});
