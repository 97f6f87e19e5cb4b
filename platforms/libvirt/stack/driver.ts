import { AgentService } from "../../agent/agent-service";
import type { DnsProvider } from "../../../components/dns/provider";
import type { ClusterClaim } from "../../../components/hosted-cluster/claim";
import { clusterDomain } from "../../../components/hypershift/names";
import { isBelow } from "../../../components/input/concerns";
import { type JsonObject, mapValues } from "../../../components/input/json";
import { libvirtBoot } from "../boot";
import { LibvirtHost } from "../libvirt-host";
import { LibvirtLab } from "../lab/libvirt-lab";
import { LibvirtNetwork } from "../libvirt-network";
import { hostShape, type MachineSize } from "../settings";
import { allReady } from "../../../components/run/component";
import { reportConcerns } from "../../../components/run/concerns";
import { declareAgentCluster, type HostBasics } from "../../agent/stack/cluster";
import { buildFoundation, declareClaim, type Foundation, pick } from "../../../stacks/declare-fleet";
import type { StackContext } from "../../../stacks/run-mode";
import { dnsProvider } from "../../../stacks/dns-services";
import { asAgentCluster, type LibvirtClusterConfig } from "./cluster-schema";
import type { LibvirtConfig } from "./schema";

export function buildLibvirt(config: LibvirtConfig, context: StackContext): JsonObject {
  const { libvirt, pullSecret, sshKey, recoverFrom } = config;
  const hasClusters = Object.keys(config.clusters).length > 0;
  const existing = hasClusters && !libvirt.lab ? buildFoundation(config, context, "Agent") : undefined;
  const scope = existing?.management ?? context.scope(config.owner);
  const retain = Object.values(config.clusters).some(({ onRemove }) => onRemove === "retain");
  const host = new LibvirtHost("libvirt", { ...pick(libvirt, hostShape), scope, retain, recoverFrom });
  const network = new LibvirtNetwork("libvirt", { ...libvirt.network, host, configKey: "libvirt.network" });
  const dns =
    config.dns && !context.offline ? { provider: dnsProvider(config.dns, scope), ttl: config.dns.ttl } : undefined;
  const lab =
    libvirt.lab && !context.offline
      ? new LibvirtLab("lab", { ...libvirt.lab, network, pullSecret, sshKey, dns, configKey: "libvirt.lab" })
      : undefined;
  if (!hasClusters) return { lab: lab?.outputs };

  const concerns = context.concerns ?? [];
  // The management cluster's checks run only once the lab is installed, and every cluster on a new lab is new.
  if (lab)
    void scope.check("clusters", "their values", async (report) => {
      const isNew = await lab.isNew;
      reportConcerns(isNew ? concerns : concerns.filter((concern) => !isBelow("clusters", concern)), isNew, report);
    });
  const onLab: StackContext = {
    ...context,
    concerns: concerns.filter((concern) => isBelow("clusters", concern)),
    management: (args) => context.management({ ...args, ...(lab && { kubeconfig: lab.managementKubeconfig }) }),
  };
  const foundation = existing ?? buildFoundation(config, onLab, "Agent");
  return { lab: lab?.outputs, clusters: declareClusters(config, foundation, network, dns?.provider) };
}

function declareClusters(
  config: LibvirtConfig,
  foundation: Foundation,
  network: LibvirtNetwork,
  publicDns: DnsProvider | undefined,
): JsonObject {
  const { management, operator } = foundation;
  const service =
    operator && new AgentService("agent-service", { ...config.agent, management, operator, configKey: "agent" });
  const provider: DnsProvider = {
    zone: publicDns?.zone,
    publish: (record) => allReady(network.dns().publish(record), publicDns?.publish(record)),
  };
  const dns = { provider, ttl: config.dns?.ttl };
  return mapValues(config.clusters, (given, key) => {
    const claim = declareClaim(foundation, key, given);
    network.host.addCluster(claim);
    if (config.libvirt.lab) closeDomain(claim, given, network);
    return declareAgentCluster<MachineSize & HostBasics>(
      { ...foundation, service, dns },
      claim,
      asAgentCluster(key, given, config.libvirt),
      (size, hostname) => libvirtBoot({ ...size, network, hostname }),
    );
  });
}

/** The installer refuses a wildcard right under a cluster's domain, as nip.io has. */
function closeDomain(claim: ClusterClaim, cluster: LibvirtClusterConfig, network: LibvirtNetwork): void {
  if (cluster.baseDomainPrefix === "none") return;
  const { name } = claim.settings;
  network.addNames(`${name}-domain`, {}, { closedDomain: clusterDomain(name, cluster), parent: network, claim });
}
