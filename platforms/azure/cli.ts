import { Invalid } from "../../components/input/invalid";
import { setAt } from "../../components/input/json";
import type { At } from "../../components/input/paths";
import type { CliPlatform, PlatformAdoption } from "../../components/platform/cli";
import { convertAzure } from "./convert";
import { hostnamesOf } from "./publishing";
import { CLOUDS, DEFAULT_CLOUD } from "./settings";
import type { AzureClusterSpec, LiveAzureCluster } from "./spec";

const adopt: PlatformAdoption = {
  cluster({ live, cluster, note }) {
    const { name } = live.metadata;
    const { cloud = DEFAULT_CLOUD, azureAuthenticationConfig } = azureOf(live) ?? {};
    if (!azureAuthenticationConfig?.workloadIdentities)
      throw new Invalid(`${name} has no workload identities. A stack runs only self-managed clusters.`);
    if (!(cloud in CLOUDS))
      throw new Invalid(`${name} is in ${cloud}. A stack runs in ${Object.keys(CLOUDS).join(", ")}.`);
    const apiPrefix = `api-${name}.`;
    cluster.externalDnsDomain = hostnamesOf(live)
      .find((hostname) => hostname.startsWith(apiPrefix))
      ?.slice(apiPrefix.length);
    setAt(cluster, "network.loadBalancer", "existing");
    note(
      "the cluster's groups, network, issuer and identities are supplied: deleting the cluster leaves them in Azure.",
    );
  },

  pool(keys, { live }) {
    if (keys.subnetID === azureOf(live)?.subnetID) delete keys.subnetID;
  },

  writtenBack: { "platform.azure.cloud": DEFAULT_CLOUD },
};

function azureOf({ spec }: LiveAzureCluster): At<AzureClusterSpec, "platform.azure"> | undefined {
  return spec?.platform?.azure;
}

export const azureCli: CliPlatform = { convert: convertAzure, adopt };
