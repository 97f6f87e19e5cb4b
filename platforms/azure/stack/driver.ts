import { AzureCloud } from "../azure-cloud";
import { AzureIdentity } from "../azure-identity";
import { AzureNetwork } from "../azure-network";
import { ExternalDns } from "../external-dns";
import { machineShape } from "../machine-settings";
import { privateLinkSupport, scaleFromZeroSupport } from "../operator-additions";
import { checkExternalDnsUsers, checkNoPrivateClusters, imageRunsWith } from "../operator-checks";
import { azureCluster, azurePool } from "../platform";
import { publishingShape } from "../publishing";
import { cloudShape } from "../settings";
import { clusterDomain } from "../../../components/hypershift/names";
import { type JsonObject, mapValues } from "../../../components/input/json";
import type { Management } from "../../../components/management/management";
import type { OperatorAddition } from "../../../components/operator/additions";
import { reportConcerns } from "../../../components/run/concerns";
import { buildFoundation, declareClaim, declareCluster, declarePools, type Foundation, pick } from "../../../stacks/declare-fleet";
import type { StackContext } from "../../../stacks/run-mode";
import { additionConcerns } from "./concerns";
import { installsOperator } from "./rules";
import type { AzureClusterConfig, AzureConfig } from "./schema";
import { providerSettings } from "../sign-in";

export function buildAzure(config: AzureConfig, context: StackContext): JsonObject {
  const { azure } = config;
  // A stack with only the operator never signs in to Azure.
  let cloud: AzureCloud | undefined;
  const cloudOf = (scope: Management): AzureCloud =>
    (cloud ??= new AzureCloud("azure", { ...pick(azure, cloudShape), scope, providerSettings: providerSettings() }));

  let externalDns: ExternalDns | undefined;
  const foundation = buildFoundation(withOperatorDefaults(config), context, "Azure", (management) => {
    const configKey = "azure.externalDns";
    if (azure.externalDns) {
      const resourceGroup = azure.externalDns.resourceGroup ?? azure.dnsZoneResourceGroup ?? "";
      const args = { ...azure.externalDns, resourceGroup, cloud: cloudOf(management), management, configKey };
      externalDns = new ExternalDns("external-dns", args);
    } else if (config.management.operator.source !== "manifests") checkExternalDnsUsers(management, configKey);
    return [...(externalDns ? [externalDns] : []), ...otherAdditions(config, management)];
  });

  return {
    externalDns: externalDns && { domain: externalDns.domain, ...externalDns.principal },
    clusters: mapValues(config.clusters, (settings, key) =>
      buildCluster(foundation, cloudOf(foundation.management), config, key, settings),
    ),
  };
}

/** As Azure's guide installs it: with that platform's CRDs alone, and the pull secret that External DNS's image needs. */
function withOperatorDefaults(config: AzureConfig): AzureConfig {
  if (!installsOperator(config)) return config;
  const { source, pullSecret = config.pullSecret, platforms } = config.management.operator;
  const defaults = { pullSecret, platforms: platforms ?? (source === "cli" ? ["Azure" as const] : undefined) };
  return { ...config, management: { ...config.management, operator: { ...config.management.operator, ...defaults } } };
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

/** The schema has made sure of a region and of the public zone's group. */
function buildCluster(
  foundation: Foundation,
  cloud: AzureCloud,
  { azure, management: { operator } }: AzureConfig,
  key: string,
  settings: AzureClusterConfig,
): JsonObject {
  const claim = declareClaim(foundation, key, settings);
  const { name } = claim.settings;
  const zoneNames = { resourceGroupName: azure.dnsZoneResourceGroup ?? "", zoneName: settings.baseDomain };
  const network = new AzureNetwork(`${name}-network`, {
    ...settings.network,
    cloud,
    management: foundation.management,
    claim,
    configKey: claim.key,
    clusterName: name,
    namespace: settings.namespace,
    infraID: claim.infraID,
    location: settings.location ?? azure.location ?? "",
    domain: clusterDomain(name, settings),
    publicZoneID: settings.publicZoneID ?? cloud.place("dns:Zone", zoneNames).id,
    tags: { ...azure.tags, ...settings.tags },
  });
  const identity = new AzureIdentity(`${name}-identity`, {
    ...settings.identity,
    network,
    kms: settings.kms,
    imageRegistry: !settings.capabilities?.disabled?.includes("ImageRegistry"),
    protect: settings.protect,
  });
  const platform = azureCluster({
    ...pick(settings, publishingShape),
    network,
    identity,
    externalDns: azure.externalDns,
    installsPrivateLink: Boolean(azure.privateLink),
    operator,
  });
  const outputs = declarePools(declareCluster(foundation, claim, settings, platform), settings.nodePools, (pool) =>
    azurePool({ ...pick(pool, machineShape), arch: pool.arch, network, identity, operator }),
  );
  return {
    ...outputs,
    resourceGroup: network.layout.group.names.resourceGroupName,
    issuerURL: identity.issuerURL,
    egressAddress: network.egressAddress,
  };
}
