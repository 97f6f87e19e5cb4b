import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { stringify } from "yaml";
import { schemalessCrd } from "../../sandbox/cluster/crds";
import { eventually } from "../../sandbox/processes";
import { reference } from "../support/reference";
import { cluster, clusterRef, OPERATOR_IMAGE, sandboxConfig } from "../e2e/support/configs";
import { useSite } from "../e2e/support/site";

const PROXY = { apiVersion: "config.openshift.io/v1", kind: "Proxy", name: "cluster" };
const MISSPELT =
  /clusters\.web\.overrides\.chanel: the operator's HostedCluster has no field .* Did you mean channel\?/;

describe("the operator that a management cluster has, or is about to get", () => {
  const site = useSite("operator-version");
  let stack;
  const misspell = ({ clusters }) => (clusters.web.overrides = { chanel: "stable-4.20" });

  before(async () => {
    symlinkSync(reference("hypershift", "released"), site.layout.path("hypershift-crds"));
    stack = await site.stack("versions", sandboxConfig({ web: cluster() }));
    stack.config.timeouts.operator = "2m";
  });

  it("refuses in the first preview what the rendered CRDs lack", async () => {
    const output = await stack.withEdit(
      (config) => {
        misspell(config);
        config.management.operator.image = OPERATOR_IMAGE.replace(/:.*/, ":v0.1.70");
        Object.assign(config.clusters.web, { release: "4.22.0", networking: { mtu: 1400 } });
        config.clusters.web.nodePools.general.overrides = { management: { autoRepair: "yes" } };
      },
      () => stack.preview({ fails: true }),
    );
    assert.match(output, /found 3 problems/);
    assert.match(output, MISSPELT);
    assert.match(output, /clusters\.web\.networking\.mtu: .* The operator is too old for it, and v0\.1\.81 has it/);
    assert.match(output, /nodePools\.general\.overrides\.management\.autoRepair: .* Expected "boolean"/);
  });

  it("gives External DNS the management cluster's proxy, though the CLI is signed in to no cluster", async () => {
    site.kubectl(["apply", "-f", "-"], stringify(schemalessCrd(PROXY, { namespaced: false })));
    const { name, ...kind } = PROXY;
    const create = () => site.api.apply(PROXY, JSON.stringify({ ...kind, metadata: { name } }), "test");
    await eventually("the Proxy", 30, () => create().then(() => true));
    const withExternalDns = ({ management }) => {
      management.kubeconfigFile = site.layout.kubeconfig;
      management.operator.extraArgs = ["provider=aws", "secret=dns", "domain-filter=example.com"].map(
        (flag) => `--external-dns-${flag}`,
      );
    };
    const previewBehind = async (httpsProxy) => {
      await site.api.mergePatch(PROXY, { status: { httpsProxy } }, "status");
      const env = { KUBECONFIG: site.layout.path("no-kubeconfig") };
      return stack.withEdit(withExternalDns, () => stack.preview({ flags: ["--diff"], env }));
    };
    assert.match(
      await previewBehind("http://proxy.example:3128"),
      /"HTTPS_PROXY"\s+value: "http:\/\/proxy\.example:3128"/,
    );

    // The provider hides the whole list that holds a secret.
    const withPassword = await previewBehind("http://me:marker@proxy.example:3128");
    assert.match(withPassword, /containers\s*: \[secret\]/);
    assert.doesNotMatch(withPassword, /marker/);
  });

  it("checks once a new engine has brought the CRDs, and before anything of a cluster is made", async () => {
    stack.config.management.operator = { source: "mce" };
    const output = await stack.withEdit(misspell, () => stack.up({ fails: true }));
    assert.match(output, /The operator is installed, and no cluster was changed/);
    assert.match(output, MISSPELT);
    const made = stack.resources().map(({ type }) => type);
    assert.ok(made.some((type) => type.endsWith(":MultiClusterEngine")));
    assert.deepEqual(
      made.filter((type) => /^openstack:|:Secret$|:HostedCluster$/.test(type)),
      [],
    );
  });

  it("checks against the live CRDs under the read-only role, and says so when an older role may not read them", async () => {
    const env = site.signInReadOnly();
    assert.match(await stack.withEdit(misspell, () => stack.preview({ fails: true, env })), MISSPELT);

    const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", name: "pulumi-preview" };
    const rules = (await site.api.get(role)).rules.filter(({ resourceNames }) => !resourceNames);
    await site.api.mergePatch(role, { rules });
    const output = await stack.withEdit(misspell, () => stack.preview({ env }));
    assert.match(output, /skipped the check of the specs against the operator's CRDs/);
    assert.equal(await site.api.get(clusterRef("web")), undefined);
  });
});
