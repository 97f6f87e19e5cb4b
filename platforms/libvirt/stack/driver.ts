import type { DnsChoice, DnsProvider } from "../../../components/dns/provider";
import type { ClusterClaim } from "../../../components/hosted-cluster/claim";
import { clusterDomain } from "../../../components/hypershift/names";
import { type Concern, isBelow } from "../../../components/input/concerns";
import { pick } from "../../../components/input/json";
import type { Driver, FleetRun } from "../../../components/platform/driver";
import { allReady } from "../../../components/run/component";
import { reportConcerns } from "../../../components/run/concerns";
import type { Scope } from "../../../components/run/scope";
import { AgentService, declareAgentParts } from "../../agent/public/components";
import type { HostBasics } from "../../agent/public/settings";
import { libvirtBoot } from "../boot";
import { LibvirtLab } from "../lab/libvirt-lab";
import { LibvirtHost } from "../libvirt-host";
import { LibvirtNetwork } from "../libvirt-network";
import { hostShape, type MachineSize } from "../settings";
import { asAgentCluster, type LibvirtClusterConfig } from "./cluster-schema";
import type { LibvirtConfig } from "./config";

/** The KVM host's network, and the DNS service that publishes its names to the outside. */
interface Site {
  readonly network: LibvirtNetwork;
  readonly publicDns?: DnsChoice;
}

export function libvirtDriver(config: LibvirtConfig, run: FleetRun): Driver<LibvirtConfig> {
  const hasClusters = Object.keys(config.clusters).length > 0;
  let site: Site | undefined;
  return {
    declareManagementSource() {
      if (hasClusters && !config.libvirt.lab) return undefined;
      site = declareSite(config, run.scope(), run);
      const lab = declareLab(config, site, run);
      if (lab && hasClusters) checkBeforeLab(lab, site.network.host.scope, run.concerns);
      return {
        isNeeded: hasClusters,
        kubeconfig: hasClusters ? lab?.managementKubeconfig : undefined,
        concerns: run.concerns.filter((concern) => isBelow("clusters", concern)),
        outputs: { lab: lab?.outputs },
      };
    },
    declareShared(management, operator) {
      const { network, publicDns } = site ?? declareSite(config, management, run);
      const args = { ...config.agent, management, operator, configKey: "agent" };
      const service = operator && new AgentService(run.nameOf("agent-service"), args, run.opts);
      const provider: DnsProvider = {
        zone: publicDns?.provider.zone,
        publish: (record) => allReady(network.dns().publish(record), publicDns?.provider.publish(record)),
      };
      return {
        declareClusterParts(cluster) {
          const { name, claim, settings } = cluster;
          network.host.addCluster(claim);
          if (config.libvirt.lab) closeDomain(claim, settings, network);
          return declareAgentParts<MachineSize & HostBasics>(
            { config, run, service, dns: { provider, ttl: config.dns?.ttl } },
            { ...cluster, settings: asAgentCluster(name, settings, config.libvirt) },
            (size, hostname) => libvirtBoot({ ...size, network, hostname }),
          );
        },
      };
    },
  };
}

function declareSite({ libvirt, clusters, recoverFrom, dns }: LibvirtConfig, scope: Scope, run: FleetRun): Site {
  const name = run.nameOf("libvirt");
  const retain = Object.values(clusters).some(({ onRemove }) => onRemove === "retain");
  const hostArgs = { ...pick(libvirt, hostShape), scope, retain, recoverFrom, configKey: "libvirt" };
  const host = new LibvirtHost(name, hostArgs, run.opts);
  const network = new LibvirtNetwork(name, { ...libvirt.network, host, configKey: "libvirt.network" }, run.opts);
  const provider = run.offline ? undefined : run.dnsProvider(scope);
  return { network, publicDns: provider && { provider, ttl: dns?.ttl } };
}

function declareLab(
  { libvirt: { lab }, pullSecret, sshKey, mirror }: LibvirtConfig,
  { network, publicDns: dns }: Site,
  run: FleetRun,
): LibvirtLab | undefined {
  if (!lab || run.offline) return undefined;
  const args = { ...lab, network, pullSecret, sshKey, mirror, dns, configKey: "libvirt.lab" };
  return new LibvirtLab(run.nameOf("lab"), args, run.opts);
}

/**
 * Reports concerns before the lab is installed, since the management cluster's checks run only after that. Every
 * cluster on a new lab is known to be new.
 */
function checkBeforeLab(lab: LibvirtLab, scope: Scope, concerns: readonly Concern[]): void {
  void scope.check("clusters", "their values", async (report) => {
    const isNew = await lab.isNew;
    reportConcerns(isNew ? concerns : concerns.filter((concern) => !isBelow("clusters", concern)), isNew, report);
  });
}

/**
 * The installer refuses a wildcard, such as nip.io's, directly under a cluster's domain, so the network's DNS hides it.
 */
function closeDomain(claim: ClusterClaim, cluster: LibvirtClusterConfig, network: LibvirtNetwork): void {
  if (cluster.baseDomainPrefix === "none") return;
  const { name } = claim.settings;
  network.addNames(`${name}-domain`, {}, { closedDomain: clusterDomain(name, cluster), parent: network, claim });
}
