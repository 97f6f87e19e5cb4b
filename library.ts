// A whole stack as one component
export { Fleet, type FleetArgs } from "./stacks/fleet";

// What every platform stands on
export { HyperShiftOperator, MulticlusterEngine } from "./stacks/operators";
export type { Management } from "./components/management/management";
export { ManagementCluster, type ManagementClusterArgs } from "./components/management/management-cluster";
export type { MirrorArgs } from "./components/mirror/settings";
export type { OperatorAddition } from "./components/operator/additions";
export type { HyperShiftOperatorArgs } from "./components/operator/hypershift-operator";
export type { Operator } from "./components/operator/operator";
export type { MulticlusterEngineArgs } from "./components/mce/multicluster-engine";
export { ClusterClaim, type ClusterClaimArgs, infraIdOf } from "./components/hosted-cluster/claim";
export { HostedCluster, type HostedClusterArgs } from "./components/hosted-cluster/hosted-cluster";
export type { ClusterOutputs } from "./components/hosted-cluster/outputs";
export type { ClusterPlatform } from "./components/hosted-cluster/platform";
export { NodePool, type NodePoolArgs, type PoolOutputs } from "./components/node-pool/node-pool";
export type { PoolPlatform } from "./components/node-pool/platform";
export { Rollout, type RolloutArgs } from "./components/waves/rollout";
export { Backups, type BackupsArgs } from "./components/backup/backups";
export { DnsRecords, type DnsRecordsArgs } from "./components/dns/dns-records";
export { manualDns } from "./components/dns/manual";
export { type DnsProvider, type DnsRecord, type Publication, recordsFor } from "./components/dns/provider";
export { rfc2136Dns, type Rfc2136DnsArgs } from "./components/dns/rfc2136";
export type { ChangeRule } from "./components/changes/rule";
export type { Ready } from "./components/run/component";
export { Preflight, type Scope } from "./components/run/scope";

// OpenStack
export { designateDns, type DesignateDnsArgs } from "./platforms/openstack/designate";
export { IngressFloatingIp, type IngressFloatingIpArgs } from "./platforms/openstack/ingress-floating-ip";
export { OpenStackCloud, type OpenStackCloudArgs } from "./platforms/openstack/openstack-cloud";
export { openstackCluster, type OpenStackClusterArgs } from "./platforms/openstack/platform";
export { openstackPool, type OpenStackPoolArgs } from "./platforms/openstack/pool-platform";
export { RhcosImage, type RhcosImageArgs } from "./platforms/openstack/rhcos-image";

// Agent
export { AgentHost, type AgentHostArgs } from "./platforms/agent/agent-host";
export { AgentNamespace, type AgentNamespaceArgs } from "./platforms/agent/agent-namespace";
export { AgentService, type AgentServiceArgs } from "./platforms/agent/agent-service";
export { Bastion, type BastionArgs } from "./platforms/agent/hosts/bastion";
export { bmcBoot, type BmcBootArgs } from "./platforms/agent/hosts/bmc";
export type { Booting, BootRequest, HostBoot } from "./platforms/agent/hosts/boot";
export { manualBoot, type ManualBootArgs } from "./platforms/agent/hosts/manual";
export { PowerVc, type PowerVcArgs, powervcBoot, type PowerVcBootArgs } from "./platforms/agent/hosts/powervc";
export {
  powervsBoot,
  type PowerVsBootArgs,
  PowerVsWorkspace,
  type PowerVsWorkspaceArgs,
} from "./platforms/agent/hosts/powervs";
export { InfraEnv, type InfraEnvArgs } from "./platforms/agent/infra-env";
export { agentCluster, type AgentClusterArgs } from "./platforms/agent/platform";
export { agentPool, type AgentPoolArgs } from "./platforms/agent/pool-platform";

// Azure
export { AzureCloud, type AzureCloudArgs } from "./platforms/azure/azure-cloud";
export { azureDns, type AzureDnsArgs } from "./platforms/azure/azure-dns";
export { AzureIdentity, type AzureIdentityArgs } from "./platforms/azure/azure-identity";
export { AzureNetwork, type AzureNetworkArgs } from "./platforms/azure/azure-network";
export { ExternalDns, type ExternalDnsArgs } from "./platforms/azure/external-dns";
export {
  privateLinkSupport,
  type PrivateLinkSupportArgs,
  scaleFromZeroSupport,
  type ScaleFromZeroSupportArgs,
} from "./platforms/azure/operator-additions";
export { azureCluster, type AzureClusterArgs } from "./platforms/azure/platform";
export { azurePool, type AzurePoolArgs } from "./platforms/azure/pool-platform";

// libvirt
export { libvirtBoot, type LibvirtBootArgs } from "./platforms/libvirt/boot";
export { LibvirtHost, type LibvirtHostArgs } from "./platforms/libvirt/libvirt-host";
export { type LabOutputs, LibvirtLab, type LibvirtLabArgs } from "./platforms/libvirt/lab/libvirt-lab";
export { LibvirtNetwork, type LibvirtNetworkArgs } from "./platforms/libvirt/libvirt-network";

// KubeVirt
export * from "./platforms/kubevirt/library";
