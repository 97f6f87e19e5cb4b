import assert from "node:assert/strict";
import { cluster, clusterRef, poolRef, sandboxConfig, secretRef, sshKey } from "./support/configs";
import { useSite } from "./support/site";

describe("clusters that differ from their stack", () => {
  const site = useSite("drift");
  let stack;

  const patch = (kind, name, change) =>
    site.kubectl(["patch", kind, name, "--namespace=clusters", "--type=merge", "--patch", JSON.stringify(change)]);
  const statuses = async () =>
    Object.entries((await stack.outputs()).clusters).map(([key, { status }]) => `${key} ${status}`);

  before(async () => {
    const pools = () => ({ p: { replicas: 1, flavor: "m1.large" } });
    const clusters = {
      api: cluster(pools(), { proxy: { httpProxy: "http://proxy.example.com:3128", noProxy: "a.example" } }),
      shop: cluster(pools()),
      web: cluster(pools()),
    };
    stack = await site.stack("prod", sandboxConfig(clusters, { sshKey: sshKey("A") }));
    assert.doesNotMatch(await stack.up(), /outside Pulumi|left out|is missing/);
  });

  describe("after edits by hand", () => {
    const otherKey = Buffer.from(sshKey("B")).toString("base64");
    const findings = [
      /cluster api: .*its Secret api-ssh-key was changed outside Pulumi \(by kubectl-patch\), in data\["id_rsa\.pub"\]/,
      /cluster api: .*its Secret api-cloud-credentials is missing/,
      /cluster api: .*its HostedCluster api was changed outside Pulumi, in spec\.configuration\.proxy\.noProxy/,
      /pool shop-p of cluster shop: .* in spec\.platform\.openstack\.flavor\. .* Run `pulumi up --refresh`/,
      /api\.nodePools\.p: nothing happens to its nodes; .* `pulumi up --refresh`: replaces 1 node \(.*proxy, .*sshKey\)/,
      /shop\.nodePools\.p: nothing happens to its nodes; .* `pulumi up --refresh`: replaces 1 node \(flavor\)/,
    ];

    function assertFound(output) {
      for (const finding of findings) assert.match(output, finding);
      assert.doesNotMatch(output, /rolls every pool|not done after|cluster web: |left out/);
      assert.ok(!output.includes(otherKey));
    }

    before(() => {
      patch("hostedcluster", "api", { spec: { configuration: { proxy: { noProxy: null } } } });
      patch("secret", "api-ssh-key", { data: { "id_rsa.pub": otherKey } });
      site.kubectl(["delete", "secret", "api-cloud-credentials", "--namespace=clusters"]);
      patch("nodepool", "shop-p", { spec: { platform: { openstack: { flavor: "m1.medium" } } } });
      patch("nodepool", "web-p", { spec: { nodeLabels: { undeclared: "yes" } } });
    });

    it("a plain preview names each field, and forecasts no roll", async () => {
      assertFound(await stack.preview({ env: site.signInReadOnly() }));
    });

    it("a plain up stops those clusters, and finishes the other", async () => {
      assertFound(await stack.up({ fails: true }));
      assert.deepEqual(await statuses(), ["api failed", "shop failed", "web ready"]);
    });

    it("a refreshed up restores them", async () => {
      const output = await stack.up({ flags: ["--refresh"] });
      assert.match(output, /undoes what was changed outside Pulumi in its NodePool shop-p: spec\.platform/);
      assert.match(output, /shop\.nodePools\.p: .*replaces (up to )?1 node \(flavor\)/);
      assert.equal((await site.api.get(clusterRef("api"))).spec.configuration.proxy.noProxy, "a.example");
      assert.equal((await site.api.get(poolRef("shop-p"))).spec.platform.openstack.flavor, "m1.large");
      assert.ok(await site.api.get(secretRef("api-cloud-credentials")));
    });
  });

  describe("with --target", () => {
    it("up waits only for what it wrote, and names the rest", async () => {
      const { api, shop, web } = stack.config.clusters;
      web.release = shop.release = "4.20.5";
      delete api.proxy.noProxy;
      const { urn } = stack.resources().find((resource) => resource.urn.endsWith("v1beta1:HostedCluster::web"));
      const output = await stack.up({ flags: ["--target", urn] });
      assert.match(
        output,
        /warning: pool web-p of cluster web: this run left out its NodePool web-p \(spec\.release\.image\)/,
      );
      assert.match(output, /warning: cluster shop: this run left out its HostedCluster shop \(spec\.release\.image\)/);
      assert.match(output, /warning: cluster api: this run left out its HostedCluster api \(.*noProxy\)/);
      assert.doesNotMatch(output, /outside Pulumi|replaces \d|rolls every pool/);
      const { clusters } = await stack.outputs();
      assert.deepEqual(
        Object.values(clusters).map(({ status, version }) => `${status} ${version}`),
        ["ready 4.20.4", "ready 4.20.4", "ready 4.20.5"],
      );
    });
  });
});
