import type { z } from "zod";
import { AZURE_CLUSTER_RULES, AZURE_POOL_RULES, AZURE_RESOURCE_CHANGES } from "../change-rules";
import { identitySchema, kmsSchema } from "../identity-settings";
import { idField } from "../ids";
import { AZURE_POOL_LIMITS, machineRules, machineShape } from "../machine-settings";
import { networkSchema } from "../network-settings";
import { publishingRules, publishingShape } from "../publishing";
import * as settings from "../settings";
import { clusterShape } from "../../../components/hosted-cluster/settings";
import { dnsLabel } from "../../../components/input/fields";
import { mapOf, optional, required, section, withDefault } from "../../../components/input/schema";
import { poolRules, poolShape } from "../../../components/node-pool/settings";
import { clusterConfigRules, commonShape, fleetRules } from "../../../stacks/schema/stack";
import type { PlatformStack } from "../../../stacks/platforms";
import { azureConcerns } from "./concerns";
import { azureClusterRules, azureStackRules } from "./rules";

const poolSchema = section({ ...poolShape, ...machineShape }, poolRules(AZURE_POOL_LIMITS), machineRules);

const azureClusterShape = {
  ...clusterShape,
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
  nodePools: withDefault(mapOf(dnsLabel, poolSchema), {}, "The cluster's pools, by key."),
};

export type AzureClusterConfig = z.output<z.ZodObject<typeof azureClusterShape>>;

const clusterSchema = section(azureClusterShape, clusterConfigRules({}), publishingRules, azureClusterRules);

const stackShape = {
  ...commonShape,
  azure: required(
    section({
      ...settings.cloudShape,
      location: optional(settings.region, "The region of every cluster that names none."),
      dnsZoneResourceGroup: optional(settings.groupName, "The resource group that holds the public DNS zones."),
      tags: optional(settings.tags, "Tags for every resource group that the stack makes."),
      externalDns: optional(
        section(settings.externalDnsShape, settings.externalDnsRules),
        "Installs External DNS with the operator. Clusters that are made from then on get DNS names.",
      ),
      privateLink: optional(settings.privateLinkOperatorSchema, "Lets the operator serve private clusters."),
      scaleFromZero: optional(settings.scaleFromZeroSchema, "Lets the operator size pools with `autoScaling.min: 0`."),
    }),
    "The subscription, and what the operator needs on Azure.",
  ),
  clusters: withDefault(mapOf(dnsLabel, clusterSchema), {}, "The hosted clusters, by key."),
};

export type AzureConfig = z.output<z.ZodObject<typeof stackShape>>;

export const azure: PlatformStack<AzureConfig> = {
  schema: section(stackShape, fleetRules, azureStackRules),
  changeRules: { cluster: AZURE_CLUSTER_RULES, pool: AZURE_POOL_RULES },
  otherChanges: { cluster: AZURE_RESOURCE_CHANGES },
  concerns: azureConcerns,
  build: (config, context) => (require("./driver") as typeof import("./driver")).buildAzure(config, context),
};
