import type { ClusterClaim } from "../../../components/hosted-cluster/claim";
import { pick } from "../../../components/input/json";
import { ownerOf } from "../../../components/management/marks";
import type { CommonConfig } from "../../../components/platform/config";
import type { FleetRun } from "../../../components/platform/driver";
import type { AgentNamespace } from "../agent-namespace";
import type { AgentService } from "../agent-service";
import { InfraEnv } from "../infra-env";
import { INFRA_ENV } from "../kinds";
import { fitted } from "../names";
import { discoveryShape } from "../settings";
import { type AgentClusterConfig, type HostBasics, imageNeeds, wayToBoot } from "./cluster-schema";
import { infraEnvKeys } from "./host-concerns";

/** The InfraEnvs of one architecture. Both are the same one, unless `bmc` hosts have tied `usual` to Metal3. */
export interface Images {
  readonly usual: InfraEnv;
  /** The InfraEnv for `manual` hosts, for pools with no hosts, and for the `isoUrls` output. */
  readonly manual: InfraEnv;
}

/** Declares a cluster's InfraEnvs, and gives them by architecture. */
export function declareInfraEnvs(
  { service, config, run }: { service?: AgentService; config: CommonConfig; run: FleetRun },
  claim: ClusterClaim,
  settings: AgentClusterConfig<HostBasics>,
  agentNamespace: AgentNamespace,
): Record<string, Images> {
  const { discovery, nodePools, proxy, additionalTrustBundle } = settings;
  const { name } = claim.settings;
  const key = `${claim.key}.discovery`;
  const made = imageNeeds(settings).map(({ arch, release }) => {
    const declare = (infraEnvName: string, hosts: [string, HostBasics][]): InfraEnv =>
      new InfraEnv(
        infraEnvName,
        {
          ...pick(discovery, discoveryShape),
          agentNamespace,
          service,
          arch,
          osImageVersion: release,
          sshKey: (settings.sshKey ?? config.sshKey) || undefined,
          proxy,
          additionalTrustBundle,
          staticHosts: Object.fromEntries(
            hosts.flatMap(([host, { mac, nmState }]) => (mac && nmState ? [[host, { mac, nmState }]] : [])),
          ),
          configKey: key,
          configKeys: infraEnvKeys(claim.key, settings),
        },
        run.opts,
      );
    const pools = Object.values(nodePools).filter((pool) => pool.arch === arch);
    const hosts = pools.flatMap((pool) => Object.entries(pool.hosts));
    const manualHosts = hosts.filter(([, host]) => wayToBoot(host) === "manual");
    const bootsByHand = manualHosts.length > 0 || pools.some((pool) => Object.keys(pool.hosts).length === 0);
    // This InfraEnv has every host's static network: a `manual` host may have used it before any `bmc` host came.
    const usual = declare(fitted(name, arch), hosts);
    const manualName = fitted(name, `${arch}-manual`);
    if (bootsByHand && (discovery.manualImage ?? hosts.some(([, host]) => host.bmc)))
      return [arch, { usual, manual: declare(manualName, manualHosts) }] as const;
    if (bootsByHand && discovery.manualImage === undefined)
      checkKeepsManualImage(agentNamespace, manualName, `${key}.manualImage`);
    return [arch, { usual, manual: usual }] as const;
  });
  return Object.fromEntries(made);
}

/** Refuses to delete the `manual` InfraEnv with the last `bmc` host, because the `usual` image stays tied to Metal3. */
function checkKeepsManualImage({ management, namespace }: AgentNamespace, name: string, key: string): void {
  void management.inspect(key, "the live InfraEnvs", async (live, report) => {
    const existing = await live.find({ ...INFRA_ENV, namespace, name });
    if (existing && ownerOf(existing) === management.owner)
      report.error(
        key,
        `with no \`bmc\` host left, the InfraEnv ${name} would be deleted with its Agents. Set this to true.`,
      );
  });
}
