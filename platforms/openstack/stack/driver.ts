import { DnsRecords } from "../../../components/dns/dns-records";
import type { DnsChoice, DnsRecord } from "../../../components/dns/provider";
import { appsDomain } from "../../../components/hypershift/names";
import { isIpv6 } from "../../../components/input/addresses";
import { pick } from "../../../components/input/json";
import type { ClusterFacts, ClusterOf, Driver, FleetRun } from "../../../components/platform/driver";
import { designateDns } from "../designate";
import { IngressFloatingIp } from "../ingress-floating-ip";
import { OpenStackCloud } from "../openstack-cloud";
import { openstackCluster } from "../platform";
import { openstackPool } from "../pool-platform";
import { RhcosImage } from "../rhcos-image";
import { cloudShape, machineShape } from "../settings";
import type { DesignateConfig } from "./dns-service";
import type { OpenStackConfig } from "./schema";

type ImageChoice = Pick<OpenStackConfig["openstack"], "image" | "imageName">;

export function openstackDriver(config: OpenStackConfig, run: FleetRun): Driver<OpenStackConfig> {
  return {
    declareShared(scope) {
      const args = { ...pick(config.openstack, cloudShape), scope, configKey: "openstack" };
      const cloud = new OpenStackCloud(run.nameOf("openstack"), args, run.opts);
      const dns = dnsOf(config.dns, cloud, run);
      const imageFor = sharedImages(cloud, config.openstack, run);
      return {
        declareClusterParts(cluster) {
          const { key, settings } = cluster;
          const { ingress, ingressRecords } = declareIngress(cluster, cloud, dns, run);
          const { credentials, dnsNameservers } = settings;
          return {
            platform: openstackCluster({ cloud, ingress, ingressRecords, credentials, dnsNameservers, configKey: key }),
            complete: () => ({ ingressAddress: ingress?.address, dnsRecords: ingressRecords?.lines }),
            pool: (pool, poolKey) =>
              openstackPool({ cloud, ...pick(pool, machineShape), ...imageFor(pool, `${key}.nodePools.${poolKey}`) }),
          };
        },
      };
    },
  };
}

/** Designate is in the stack's own cloud unless `dns.openstack` names another. */
function dnsOf(dns: DesignateConfig | undefined, cloud: OpenStackCloud, run: FleetRun): DnsChoice | undefined {
  const isOwn = dns?.provider === "designate" && !dns.openstack;
  const provider = isOwn ? designateDns({ cloud, zone: dns.zone ?? "" }) : run.dnsProvider(cloud.scope);
  return provider && { provider, ttl: dns?.ttl };
}

function declareIngress(
  { name, key, settings, claim }: ClusterFacts<ClusterOf<OpenStackConfig>>,
  cloud: OpenStackCloud,
  dns: DnsChoice | undefined,
  { opts }: FleetRun,
): { ingress?: IngressFloatingIp; ingressRecords?: DnsRecords } {
  const { ingressFloatingIP: choice = dns ? "create" : "none" } = settings;
  if (choice === "none") return {};
  const address = choice === "create" ? undefined : choice;
  const configKey = `${key}.ingressFloatingIP`;
  const ingress = new IngressFloatingIp(`${name}-ingress`, { cloud, address, claim, configKey }, opts);
  if (!dns) return { ingress };
  const type = isIpv6(choice) ? "AAAA" : "A";
  const apps: DnsRecord = { name: `*.${appsDomain(name, settings)}`, type, values: [ingress.address] };
  const args = { ...dns, scope: cloud.scope, claim, configKey: key, records: { apps } };
  return { ingress, ingressRecords: new DnsRecords(`${name}-dns`, args, opts) };
}

/** Pools that want the same checksum share one upload. */
function sharedImages(
  cloud: OpenStackCloud,
  fallback: ImageChoice,
  { nameOf, opts }: FleetRun,
): (pool: ImageChoice, key: string) => { image?: RhcosImage; imageName?: string } {
  const uploads = new Map<string, RhcosImage>();
  return (pool, key) => {
    const [{ image, imageName }, at] = pool.image || pool.imageName ? [pool, key] : [fallback, "openstack"];
    if (!image) return { imageName };
    const upload =
      uploads.get(image.sha256) ??
      new RhcosImage(nameOf(`rhcos-${image.sha256.slice(0, 12)}`), { ...image, cloud, configKey: `${at}.image` }, opts);
    uploads.set(image.sha256, upload);
    return { image: upload };
  };
}
