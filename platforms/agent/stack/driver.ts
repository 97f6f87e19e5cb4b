import { AgentService } from "../agent-service";
import { Bastion } from "../hosts/bastion";
import { bmcBoot } from "../hosts/bmc";
import type { HostBoot } from "../hosts/boot";
import { manualBoot } from "../hosts/manual";
import { PowerVc, powervcBoot } from "../hosts/powervc";
import { powervsBoot, PowerVsWorkspace } from "../hosts/powervs";
import { serviceShape } from "../service-settings";
import { manualDns } from "../../../components/dns/manual";
import type { DnsProvider } from "../../../components/dns/provider";
import { type JsonObject, mapValues } from "../../../components/input/json";
import type { Scope } from "../../../components/run/scope";
import { buildFoundation, declareClaim, pick } from "../../../stacks/declare-fleet";
import type { StackContext } from "../../../stacks/run-mode";
import { dnsProvider } from "../../../stacks/dns-services";
import { declareAgentCluster } from "./cluster";
import { checkHostConcerns } from "./host-checks";
import { sharedHostConcerns } from "./host-concerns";
import { type AgentConfig, bootOf, type HostConfig } from "./schema";

/** `render` prints objects alone. */
const NO_DNS: DnsProvider = { publish: () => Promise.resolve([]) };

/** A stack that only hosts clusters, on an operator and with Agents that come from others, leaves the service to them. */
function usesService({ management, agent, clusters }: AgentConfig): boolean {
  const all = Object.values(clusters);
  const setsItUp = management.operator.source === "mce" || agent.osImages !== undefined || all.length === 0;
  return setsItUp || all.some(({ discovery }) => discovery.enabled);
}

export function buildAgent(config: AgentConfig, context: StackContext): JsonObject {
  const foundation = buildFoundation(config, context, "Agent");
  const { management, operator } = foundation;
  const service =
    context.offline || !usesService(config)
      ? undefined
      : new AgentService("agent-service", {
          ...pick(config.agent, serviceShape),
          management,
          operator,
          configKey: "agent",
        });
  // Hosts cannot install without the records, so with no DNS service they are printed.
  const chosen = config.dns ? dnsProvider(config.dns, management) : manualDns();
  const dns = { provider: context.offline ? NO_DNS : chosen, ttl: config.dns?.ttl };
  const boot = waysToBoot(config.agent, management);
  const shared = sharedHostConcerns(config);
  return {
    clusters: mapValues(config.clusters, (settings, key) => {
      const claim = declareClaim(foundation, key, settings);
      checkHostConcerns(claim, settings, shared);
      return declareAgentCluster({ ...foundation, service, dns }, claim, settings, boot);
    }),
  };
}

/** The schema has made sure that each host's way has its settings. */
function waysToBoot(settings: AgentConfig["agent"], scope: Scope): (host: HostConfig) => HostBoot {
  const bastion =
    settings.bastion && new Bastion("bastion", { ...settings.bastion, scope, configKey: "agent.bastion" });
  const workspace =
    settings.powervs && new PowerVsWorkspace("powervs", { ...settings.powervs, scope, configKey: "agent.powervs" });
  const powervc =
    settings.powervc && new PowerVc("powervc", { ...settings.powervc, scope, configKey: "agent.powervc" });
  return (host) => {
    const { mac = "" } = host;
    if (bootOf(host) === "powervs" && bastion && workspace) return powervsBoot({ ...host.powervs, workspace, bastion });
    if (host.powervc && bastion && powervc) return powervcBoot({ ...host.powervc, powervc, bastion });
    return host.bmc ? bmcBoot({ ...host.bmc, mac }) : manualBoot({ mac });
  };
}
