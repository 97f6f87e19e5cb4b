import { clusterDomain } from "../../../components/hypershift/names";
import { pick } from "../../../components/input/json";
import type { Management } from "../../../components/management/management";
import type { OperatorAddition } from "../../../components/operator/additions";
import type { OperatorConfig } from "../../../components/platform/config";
import type { ClusterFacts, ClusterParts, Driver, FleetRun, PoolOf } from "../../../components/platform/driver";
import { reportConcerns } from "../../../components/run/concerns";
import { AzureCloud } from "../azure-cloud";
import { AzureIdentity } from "../azure-identity";
import { AzureNetwork } from "../azure-network";
import { ExternalDns } from "../external-dns";
import { machineShape } from "../machine-settings";
import { privateLinkSupport, scaleFromZeroSupport } from "../operator-additions";
import { checkExternalDnsUsers, checkNoPrivateClusters, imageRunsWith } from "../operator-checks";
import { azureCluster } from "../platform";
import { azurePool } from "../pool-platform";
import { publishingShape } from "../publishing";
import { cloudShape } from "../settings";
import { providerSettings } from "../sign-in";
import type { AzureClusterConfig, AzureConfig } from "../stack-settings";
import { additionConcerns } from "./concerns";
import { installsOperator } from "./validations";

export function azureDriver(config: AzureConfig, run: FleetRun): Driver<AzureConfig> {
  const { azure } = config;
  let cloud: AzureCloud | undefined;
  let externalDns: ExternalDns | undefined;
  // The cloud is declared on first use, so that a stack with only the operator never signs in to Azure.
  const cloudOf = (scope: Management): AzureCloud =>
    (cloud ??= new AzureCloud(
      run.nameOf("azure"),
      { ...pick(azure, cloudShape), scope, providerSettings: providerSettings(), configKey: "azure" },
      run.opts,
    ));
  return {
    operator: operatorWithDefaults(config),
    declareOperatorAdditions(management) {
      const configKey = "azure.externalDns";
      if (azure.externalDns) {
        const resourceGroup = azure.externalDns.resourceGroup ?? azure.dnsZoneResourceGroup ?? "";
        const args = { ...azure.externalDns, resourceGroup, cloud: cloudOf(management), management, configKey };
        externalDns = new ExternalDns(run.nameOf("external-dns"), args, run.opts);
      } else if (config.management.operator.source !== "manifests") checkExternalDnsUsers(management, configKey);
      return [...(externalDns ? [externalDns] : []), ...otherAdditions(config, management)];
    },
    declareShared: (management) => ({
      outputs: { externalDns: externalDns && { domain: externalDns.domain, ...externalDns.principal } },
      declareClusterParts: (cluster) => declareClusterParts(cluster, cloudOf(management), config, run),
    }),
  };
}

/** Follows the guide for Azure, which installs only Azure's CRDs, and the pull secret for the image of External DNS. */
function operatorWithDefaults(config: AzureConfig): OperatorConfig {
  const { operator } = config.management;
  if (!installsOperator(config)) return operator;
  const { source, pullSecret = config.pullSecret, platforms } = operator;
  return { ...operator, pullSecret, platforms: platforms ?? (source === "cli" ? ["Azure"] : undefined) };
}

function otherAdditions(config: AzureConfig, management: Management): OperatorAddition[] {
  const { operator } = config.management;
  const { privateLink, scaleFromZero, subscriptionID, location = "" } = config.azure;
  for (const [key, argument] of [
    ["privateLink", "--private-platform=Azure"],
    ["scaleFromZero", "--scale-from-zero-provider=azure"],
  ] as const) {
    const concerns = additionConcerns(config, key);
    if (concerns.length === 0) continue;
    void management.inspect(`azure.${key}`, "the operator's version", async (live, report) =>
      reportConcerns(concerns, !(await imageRunsWith(live, operator.image, argument)), report),
    );
  }
  if (!privateLink && operator.source !== "manifests") checkNoPrivateClusters(management, "azure.privateLink");
  return [
    ...(privateLink ? [privateLinkSupport({ ...privateLink, subscriptionID })] : []),
    ...(scaleFromZero ? [scaleFromZeroSupport({ ...scaleFromZero, location })] : []),
  ];
}

/** Validation has ensured a region and the public zone's resource group, so the `""` fallbacks are never used. */
function declareClusterParts(
  { name, key, settings, claim }: ClusterFacts<AzureClusterConfig>,
  cloud: AzureCloud,
  { azure, management: { operator } }: AzureConfig,
  { opts }: FleetRun,
): ClusterParts<PoolOf<AzureConfig>> {
  const zoneNames = { resourceGroupName: azure.dnsZoneResourceGroup ?? "", zoneName: settings.baseDomain };
  const network = new AzureNetwork(
    `${name}-network`,
    {
      ...settings.network,
      cloud,
      management: claim.management,
      claim,
      configKey: key,
      location: settings.location ?? azure.location ?? "",
      domain: clusterDomain(name, settings),
      publicZoneID: settings.publicZoneID ?? cloud.place("dns:Zone", zoneNames).id,
      tags: { ...azure.tags, ...settings.tags },
    },
    opts,
  );
  const identity = new AzureIdentity(
    `${name}-identity`,
    {
      ...settings.identity,
      network,
      kms: settings.kms,
      imageRegistry: !settings.capabilities?.disabled?.includes("ImageRegistry"),
      protect: settings.protect,
    },
    opts,
  );
  const platform = azureCluster({
    ...pick(settings, publishingShape),
    network,
    identity,
    externalDns: azure.externalDns,
    installsPrivateLink: Boolean(azure.privateLink),
    operator,
  });
  return {
    platform,
    complete: () => ({
      resourceGroup: network.layout.group.names.resourceGroupName,
      issuerURL: identity.issuerURL,
      egressAddress: network.egressAddress,
    }),
    pool: (pool) => azurePool({ ...pick(pool, machineShape), network, identity, operator }),
  };
}
