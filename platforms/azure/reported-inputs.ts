/**
 * The inputs that Azure fills in by itself, by kind, for `ignoreChanges`. The provider builds an import's inputs from
 * Azure's whole answer, and before 3.174 Pulumi refuses an import that differs from the program. They stay ignored
 * after the import, since the state then has them and the next run would try to remove them.
 */
export const REPORTED_INPUTS: Readonly<Record<string, string[]>> = {
  "storage:StorageAccount": [
    "accessTier",
    "allowCrossTenantReplication",
    "defaultToOAuthAuthentication",
    "dnsEndpointType",
    "encryption",
    "largeFileSharesState",
    "networkRuleSet",
    "publicNetworkAccess",
  ],
  "storage:BlobContainer": [
    "defaultEncryptionScope",
    "denyEncryptionScopeOverride",
    "immutableStorageWithVersioning",
    "metadata",
  ],
  "network:NetworkSecurityGroup": ["id", "flushConnection"],
  "network:VirtualNetwork": [
    "id",
    "dhcpOptions",
    "enableVmProtection",
    "encryption",
    "privateEndpointVNetPolicies",
    "subnets",
    "virtualNetworkPeerings",
  ],
  "network:Subnet": ["id", "name", "type", "defaultOutboundAccess", "delegations", "serviceEndpointPolicies"],
  // Its `sku` comes back with a tier.
  "network:PublicIPAddress": ["id", "ddosSettings", "ipAddress", "ipTags", "sku", "zones"],
  "network:LoadBalancer": ["id"],
  "privatedns:VirtualNetworkLink": ["resolutionPolicy"],
  "dns:RecordSet": ["targetResource", "trafficManagementProfile"],
};
