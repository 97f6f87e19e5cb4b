// What every platform stands on
export type { Management } from "./management/management";
export { ManagementCluster, type ManagementClusterArgs } from "./management/management-cluster";
export type { OperatorAddition } from "./operator/additions";
export { HyperShiftOperator, type HyperShiftOperatorArgs } from "./operator/hypershift-operator";
export type { Operator } from "./operator/operator";
export { MulticlusterEngine, type MulticlusterEngineArgs } from "./mce/multicluster-engine";
export { ClusterClaim, type ClusterClaimArgs, infraIdOf } from "./hosted-cluster/claim";
export { HostedCluster, type HostedClusterArgs } from "./hosted-cluster/hosted-cluster";
export type { ClusterOutputs } from "./hosted-cluster/outputs";
export type { ClusterPlatform } from "./hosted-cluster/platform";
export { NodePool, type NodePoolArgs, type PoolOutputs } from "./node-pool/node-pool";
export type { PoolPlatform } from "./node-pool/platform";
export { DnsRecords, type DnsRecordsArgs } from "./dns/dns-records";
export { manualDns } from "./dns/manual";
export { type DnsProvider, type DnsRecord, type Publication, recordsFor } from "./dns/provider";
export { rfc2136Dns, type Rfc2136DnsArgs } from "./dns/rfc2136";
export type { ChangeRule } from "./changes/rule";
export type { Ready } from "./run/component";
export { Preflight, type Scope } from "./run/scope";

// OpenStack
export { designateDns, type DesignateDnsArgs } from "./openstack/designate";
export { IngressFloatingIp, type IngressFloatingIpArgs } from "./openstack/ingress-floating-ip";
export { OpenStackCloud, type OpenStackCloudArgs } from "./openstack/openstack-cloud";
export {
  openstackCluster,
  type OpenStackClusterArgs,
  openstackPool,
  type OpenStackPoolArgs,
} from "./openstack/platform";
export { RhcosImage, type RhcosImageArgs } from "./openstack/rhcos-image";

// Agent
export { AgentHost, type AgentHostArgs } from "./agent/agent-host";
export { AgentNamespace, type AgentNamespaceArgs } from "./agent/agent-namespace";
export { AgentService, type AgentServiceArgs } from "./agent/agent-service";
export { Bastion, type BastionArgs } from "./agent/hosts/bastion";
export { bmcBoot, type BmcBootArgs } from "./agent/hosts/bmc";
export type { Booting, BootRequest, HostBoot } from "./agent/hosts/boot";
export { manualBoot, type ManualBootArgs } from "./agent/hosts/manual";
export { PowerVc, type PowerVcArgs, powervcBoot, type PowerVcBootArgs } from "./agent/hosts/powervc";
export { powervsBoot, type PowerVsBootArgs, PowerVsWorkspace, type PowerVsWorkspaceArgs } from "./agent/hosts/powervs";
export { InfraEnv, type InfraEnvArgs } from "./agent/infra-env";
export { agentCluster, type AgentClusterArgs, agentPool, type AgentPoolArgs } from "./agent/platform";

// Azure
export { AzureCloud, type AzureCloudArgs } from "./azure/azure-cloud";
export { azureDns, type AzureDnsArgs } from "./azure/azure-dns";
export { AzureIdentity, type AzureIdentityArgs } from "./azure/azure-identity";
export { AzureNetwork, type AzureNetworkArgs } from "./azure/azure-network";
export { ExternalDns, type ExternalDnsArgs } from "./azure/external-dns";
export {
  privateLinkSupport,
  type PrivateLinkSupportArgs,
  scaleFromZeroSupport,
  type ScaleFromZeroSupportArgs,
} from "./azure/operator-additions";
export { azureCluster, type AzureClusterArgs, azurePool, type AzurePoolArgs } from "./azure/platform";

// libvirt
export { libvirtBoot, type LibvirtBootArgs } from "./libvirt/boot";
export { LibvirtHost, type LibvirtHostArgs } from "./libvirt/libvirt-host";
export { type LabOutputs, LibvirtLab, type LibvirtLabArgs } from "./libvirt/lab/libvirt-lab";
export { LibvirtNetwork, type LibvirtNetworkArgs } from "./libvirt/libvirt-network";
