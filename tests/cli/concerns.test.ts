import assert from "node:assert/strict";
import { cli, render } from "../support/cli";
import { inCluster, SSH_KEY, stackFile } from "../support/stacks";

describe("a value with which a new cluster would fail", () => {
  const networking = { networkType: "OpenShiftSDN" };
  const WARNING = /^warning: clusters.web.networking.networkType: is OpenShiftSDN[^\n]*\n$/;

  it("is refused by check, which says how a running cluster gets past", async () => {
    const { exitCode, stdout, stderr } = await cli(["check", stackFile(inCluster({ networking }))]);
    assert.deepEqual([exitCode, stdout], [1, ""]);
    assert.match(
      stderr,
      /^Pulumi.dev.yaml has 1 problem:\n {2}- clusters.web.networking.networkType: .*\n.*--deployed/,
    );
  });

  it("is a warning with --deployed, and for an adopted cluster", async () => {
    for (const args of [
      [stackFile(inCluster({ networking })), "--deployed"],
      [stackFile(inCluster({ networking, adopt: true }))],
    ]) {
      const { exitCode, stderr } = await cli(["check", ...args]);
      assert.equal(exitCode, 0, stderr);
      assert.match(stderr, WARNING);
    }
  });

  it("is still rendered", async () => {
    const objects = await render(stackFile(inCluster({ networking })));
    assert.equal(objects.find(({ kind }) => kind === "HostedCluster").spec.networking.networkType, "OpenShiftSDN");
  });

  it("is reported once, where it is written", async () => {
    const cluster = { baseDomain: "example.com", release: "4.20.4" };
    const identityProviders = { "github.com": { github: { clientID: "a", clientSecret: "b" } } };
    const file = stackFile(
      {
        clusterDefaults: { networking, identityProviders, fips: true, sshKeyFile: "id.pub" },
        clusters: {
          shop: cluster,
          own: { ...cluster, networking },
          old: {
            ...cluster,
            networking,
            adopt: true,
            identityProviders: { "github.com": { mappingMethod: "lookup" } },
          },
        },
      },
      { "id.pub": SSH_KEY },
    );
    const { stderr } = await cli(["check", file]);
    assert.deepEqual(stderr.match(/^(warning:| {2}-) \S+/gm), [
      "warning: clusterDefaults.identityProviders.github.com.github.clientSecret:",
      "warning: clusterDefaults.sshKey:",
      "warning: clusters.old.networking.networkType:",
      "  - clusterDefaults.networking.networkType:",
      "  - clusterDefaults.identityProviders.github.com.github:",
      "  - clusters.own.networking.networkType:",
    ]);
  });
});
