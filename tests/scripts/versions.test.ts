import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AZURE_FLOORS } from "../../platforms/azure/floors";
import { CHECKOUT } from "../../sandbox/layout";
import { stackConcerns } from "../../stacks/concerns";
import { readStackFile } from "../../stacks/config/stack-file";
import { RELEASED_OPERATORS } from "../support/released-operators";
import { inCluster, stackFile } from "../support/stacks";

const cells = readFileSync(join(CHECKOUT, "docs", "versions.md"), "utf8")
  .split("\n")
  .map((line) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
const rows = cells
  .filter(([platform]) => platform === "Any" || platform === "Azure")
  .map(([platform, text, release, tag, engine]) => ({
    platform,
    text,
    key: /`([^`:]+)/.exec(text)[1],
    release,
    tag,
    engine,
  }));

const lastNumber = (version) => Number(version.split(".").at(-1));

const other = { networkType: "Other" };
const issuer = { issuerURL: "https://sso.example.com", groupsClaim: "groups", requiredClaims: { org: "a" } };
const fromZero = { nodePools: { general: { autoScaling: { min: 0, max: 2 } } } };

/** For each row of the table, a cluster that uses the feature. */
const SAMPLES = {
  "`capabilities.disabled: [ImageRegistry]`": { capabilities: { disabled: ["ImageRegistry"] } },
  "`externalOIDC`": { externalOIDC: { ...issuer, console: { clientID: "console", clientSecret: "made-up" } } },
  "`externalOIDC.cli`": { externalOIDC: { ...issuer, cli: { clientID: "cli" } } },
  "`autoscaling.scaling: ScaleUpOnly`": { autoscaling: { scaling: "ScaleUpOnly" } },
  "`autoscaling.scaleDown`": { autoscaling: { scaleDown: { delayAfterAddSeconds: 60 } } },
  "`kubeAPIServerDNSName`": { kubeAPIServerDNSName: "api.example.net" },
  "`capabilities.disabled`, others": { capabilities: { disabled: ["Insights"] } },
  "`capabilities.enabled`": { capabilities: { enabled: ["baremetal"] } },
  "`networking.disableMultiNetwork`": { networking: { ...other, disableMultiNetwork: true } },
  "`networking.allocateNodeCIDRs`": { networking: { ...other, allocateNodeCIDRs: true } },
  "`networking.mtu`": { networking: { mtu: 1400 } },
  "`release`, for the workload identities of every cluster": { nodePools: { general: {} } },
  "`topology`, other than `Public`": { topology: "Private" },
  "`azure.privateLink`": { topology: "PublicAndPrivate" },
  "`oauthPublishing: LoadBalancer`": { oauthPublishing: "LoadBalancer" },
  "`kms`": { kms: { keyID: "https://keys.vault.azure.net/keys/etcd/1", vaultResourceGroup: "keys" } },
  "`kms.keyID` in a Managed HSM": { kms: { keyID: "https://keys.managedhsm.azure.net/keys/etcd/1" } },
  "`nodePools.<pool>.autoScaling.min: 0`": fromZero,
  "`azure.scaleFromZero`": fromZero,
};

describe("the manual's table of releases and operators", () => {
  it("has Azure's floors as the product enforces them", () => {
    const documented = rows
      .filter(({ platform }) => platform === "Azure")
      .map(({ key, release, tag }) => [key, release, tag.replace("after v0.1.81", "v0.1.82")]);
    assert.deepEqual(
      documented.sort(),
      AZURE_FLOORS.map(({ key, release, operator }) => [key, release, operator]).sort(),
    );
  });

  for (const { text, key, release } of rows.filter(({ platform }) => platform === "Any")) {
    it(`names the first release at which a new cluster may have ${text}`, () => {
      const refusedAt = (minor) => {
        const { platform, config } = readStackFile(stackFile(inCluster({ ...SAMPLES[text], release: `4.${minor}.1` })));
        return stackConcerns(platform, config).flatMap((concern) => (concern.refusedIfNew ? concern.key : []));
      };
      assert.deepEqual(refusedAt(lastNumber(release)), []);
      assert.deepEqual(refusedAt(lastNumber(release) - 1), [`clusters.web.${key}`]);
    });
  }

  it("lists the operators that the tests have", () => {
    for (const { folder, tag, engine, newest } of RELEASED_OPERATORS)
      assert.ok(
        cells.some((row) => row.join() === [tag ?? `Engine ${engine}`, `\`${folder}\``, newest].join()),
        folder,
      );
  });
});
