import { optional, required, section, type SettingsOf, withDefault } from "../../components/input/schema";
import type { ClusterConfig, StackConfig } from "../../components/platform/config";
import { identitySchema, kmsSchema } from "./identity-settings";
import { idField } from "./ids";
import type { machineShape } from "./machine-settings";
import { networkSchema } from "./network-settings";
import { publishingShape } from "./publishing";
import * as settings from "./settings";

// The keys that Azure adds to a stack file.

export const azureClusterShape = {
  location: optional(settings.region, "The cluster's region, in place of `azure.location`."),
  tags: optional(settings.tags, "Tags for the resource groups that are made for it, on top of `azure.tags`."),
  publicZoneID: optional(
    idField("dns:Zone"),
    "The public zone of `baseDomain`, where it is not in `azure.dnsZoneResourceGroup`.",
  ),
  ...publishingShape,
  network: withDefault(networkSchema, {}, "Its resource groups, VNet, private zone and egress."),
  identity: withDefault(identitySchema, {}, "Its OIDC issuer and workload identities."),
  kms: optional(kmsSchema, "A key of your own that encrypts etcd's secrets."),
};

export const azureStackShape = {
  azure: required(
    section({
      ...settings.cloudShape,
      location: optional(settings.region, "The region of every cluster that names none."),
      dnsZoneResourceGroup: optional(settings.groupName, "The resource group that holds the public DNS zones."),
      tags: optional(settings.tags, "Tags for every resource group that the stack makes."),
      externalDns: optional(
        section(settings.externalDnsShape, settings.validateExternalDns),
        "Installs External DNS with the operator. Clusters that are made from then on get DNS names.",
      ),
      privateLink: optional(settings.privateLinkOperatorSchema, "Lets the operator serve private clusters."),
      scaleFromZero: optional(settings.scaleFromZeroSchema, "Lets the operator size pools with `autoScaling.min: 0`."),
    }),
    "The subscription, and what the operator needs on Azure.",
  ),
};

export type AzureClusterConfig = ClusterConfig<SettingsOf<typeof machineShape>> & SettingsOf<typeof azureClusterShape>;

export type AzureConfig = StackConfig<AzureClusterConfig> & SettingsOf<typeof azureStackShape>;
