import { DnsRecords } from "../../../components/dns/dns-records";
import { appsDomain } from "../../../components/hypershift/names";
import { isIpv6 } from "../../../components/input/addresses";
import { type JsonObject, mapValues } from "../../../components/input/json";
import { IngressFloatingIp } from "../ingress-floating-ip";
import { OpenStackCloud } from "../openstack-cloud";
import { openstackCluster, openstackPool } from "../platform";
import { RhcosImage } from "../rhcos-image";
import { cloudShape, machineShape } from "../settings";
import { buildFoundation, declareClaim, declareCluster, declarePools, pick } from "../../../stacks/declare-fleet";
import type { StackContext } from "../../../stacks/run-mode";
import { dnsProvider } from "../../../stacks/dns-services";
import type { OpenStackConfig } from "./schema";

type ImageChoice = Pick<OpenStackConfig["openstack"], "image" | "imageName">;

export function buildOpenStack(config: OpenStackConfig, context: StackContext): JsonObject {
  const foundation = buildFoundation(config, context, "OpenStack");
  const scope = foundation.management;
  const cloud = new OpenStackCloud("openstack", { ...pick(config.openstack, cloudShape), scope });
  const dns = config.dns && dnsProvider(config.dns, scope, cloud);
  const imageFor = sharedImages(cloud, config.openstack);

  const clusters = mapValues(config.clusters, (settings, clusterKey) => {
    const claim = declareClaim(foundation, clusterKey, settings);
    const { name } = claim.settings;
    const { ingressFloatingIP = dns ? "create" : "none", credentials, dnsNameservers } = settings;
    const configKey = claim.key;
    const address = ingressFloatingIP === "create" ? undefined : ingressFloatingIP;
    const ingress =
      address === "none"
        ? undefined
        : new IngressFloatingIp(`${name}-ingress`, {
            cloud,
            address,
            claim,
            configKey: `${configKey}.ingressFloatingIP`,
          });
    const ingressRecords =
      dns &&
      ingress &&
      new DnsRecords(`${name}-dns`, {
        scope,
        claim,
        configKey,
        provider: dns,
        ttl: config.dns?.ttl,
        records: {
          apps: {
            name: `*.${appsDomain(name, settings)}`,
            type: isIpv6(ingressFloatingIP) ? "AAAA" : "A",
            values: [ingress.address],
          },
        },
      });

    const platform = openstackCluster({ cloud, ingress, ingressRecords, credentials, dnsNameservers, configKey });
    const outputs = declarePools(
      declareCluster(foundation, claim, settings, platform),
      settings.nodePools,
      (pool, key) =>
        openstackPool({ cloud, ...pick(pool, machineShape), ...imageFor(pool, `${configKey}.nodePools.${key}`) }),
    );
    return { ...outputs, ingressAddress: ingress?.address, dnsRecords: ingressRecords?.lines };
  });
  return { clusters };
}

/** Pools that want the same checksum share one upload. */
function sharedImages(
  cloud: OpenStackCloud,
  fallback: ImageChoice,
): (pool: ImageChoice, key: string) => { image?: RhcosImage; imageName?: string } {
  const uploads = new Map<string, RhcosImage>();
  return (pool, key) => {
    const [{ image, imageName }, at] = pool.image || pool.imageName ? [pool, key] : [fallback, "openstack"];
    if (!image) return { imageName };
    const upload =
      uploads.get(image.sha256) ??
      new RhcosImage(`rhcos-${image.sha256.slice(0, 12)}`, { ...image, cloud, configKey: `${at}.image` });
    uploads.set(image.sha256, upload);
    return { image: upload };
  };
}
