import { manualDns } from "../../../components/dns/manual";
import type { DnsProvider } from "../../../components/dns/provider";
import { pick } from "../../../components/input/json";
import type { Driver, FleetRun } from "../../../components/platform/driver";
import type { Scope } from "../../../components/run/scope";
import { AgentService } from "../agent-service";
import { Bastion } from "../hosts/bastion";
import { bmcBoot } from "../hosts/bmc";
import type { HostBoot } from "../hosts/boot";
import { manualBoot } from "../hosts/manual";
import { PowerVc, powervcBoot } from "../hosts/powervc";
import { powervsBoot, PowerVsWorkspace } from "../hosts/powervs";
import { serviceShape } from "../service-settings";
import { declareAgentParts } from "./cluster";
import { checkHostConcerns } from "./host-checks";
import { sharedHostConcerns } from "./host-concerns";
import { type AgentConfig, bootOf, type HostConfig } from "./schema";

/** The `render` command prints only Kubernetes objects, so it publishes no records. */
const NO_DNS: DnsProvider = { publish: () => Promise.resolve([]) };

/** A stack that only runs clusters, with an operator and Agents from elsewhere, leaves the assisted service alone. */
function usesService({ management, agent, clusters }: AgentConfig): boolean {
  const all = Object.values(clusters);
  const setsItUp = management.operator.source === "mce" || agent.osImages !== undefined || all.length === 0;
  return setsItUp || all.some(({ discovery }) => discovery.enabled);
}

export function agentDriver(config: AgentConfig, run: FleetRun): Driver<AgentConfig> {
  return {
    declareShared(management, operator) {
      const args = { ...pick(config.agent, serviceShape), management, operator, configKey: "agent" };
      const service =
        run.offline || !usesService(config) ? undefined : new AgentService(run.nameOf("agent-service"), args, run.opts);
      // Hosts cannot install without the DNS records, so with no DNS service they are printed for the user.
      const chosen = run.dnsProvider(management) ?? manualDns();
      const dns = { provider: run.offline ? NO_DNS : chosen, ttl: config.dns?.ttl };
      const boot = waysToBoot(config.agent, management, run);
      const concerns = sharedHostConcerns(config);
      return {
        declareClusterParts(cluster) {
          checkHostConcerns(cluster.claim, cluster.settings, concerns);
          return declareAgentParts({ config, run, service, dns }, cluster, boot);
        },
      };
    },
  };
}

/** The schema has already made sure that the settings for each host's boot method are present. */
function waysToBoot(
  settings: AgentConfig["agent"],
  scope: Scope,
  { nameOf, opts }: FleetRun,
): (host: HostConfig) => HostBoot {
  const bastion =
    settings.bastion &&
    new Bastion(nameOf("bastion"), { ...settings.bastion, scope, configKey: "agent.bastion" }, opts);
  const workspace =
    settings.powervs &&
    new PowerVsWorkspace(nameOf("powervs"), { ...settings.powervs, scope, configKey: "agent.powervs" }, opts);
  const powervc =
    settings.powervc &&
    new PowerVc(nameOf("powervc"), { ...settings.powervc, scope, configKey: "agent.powervc" }, opts);
  return (host) => {
    const { mac = "" } = host;
    if (bootOf(host) === "powervs" && bastion && workspace) return powervsBoot({ ...host.powervs, workspace, bastion });
    if (host.powervc && bastion && powervc) return powervcBoot({ ...host.powervc, powervc, bastion });
    return host.bmc ? bmcBoot({ ...host.bmc, mac }) : manualBoot({ mac });
  };
}
