import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../sandbox/layout";

// The tables of docs/versions.md, as data.

export const cells = readFileSync(join(CHECKOUT, "docs", "versions.md"), "utf8")
  .split("\n")
  .map((line) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
export const rows = cells
  .filter(([platform]) => platform === "Any" || platform === "Azure")
  .map(([platform, text, release, tag, engine]) => ({
    platform,
    text,
    key: /`([^`:]+)/.exec(text)[1],
    release,
    tag,
    engine,
  }));

export const lastNumber = (version) => Number(version.split(".").at(-1));

const other = { networkType: "Other" };
const issuer = { issuerURL: "https://sso.example.com", groupsClaim: "groups", requiredClaims: { org: "a" } };
export const fromZero = { nodePools: { general: { autoScaling: { min: 0, max: 2 } } } };

/** For each row of the table, a cluster that uses the feature. */
export const SAMPLES = {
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
