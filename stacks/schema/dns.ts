import type { z } from "zod";
import { dnsAccountSchema } from "../../platforms/azure/settings";
import { isInZone, outsideZone } from "../../components/dns/provider";
import { DEFAULT_TTL, tsigSchema } from "../../components/dns/settings";
import { clusterDomain } from "../../components/hypershift/names";
import { host } from "../../components/input/addresses";
import { domain, integer, oneOf, port } from "../../components/input/fields";
import { claimsOf, optional, required, type Rules, section, withDefault } from "../../components/input/schema";
import { credentialsSchema } from "../../platforms/openstack/settings";
import { type ClusterConfig, clusterName, entriesAt } from "./stack";

/** The keys that each provider needs, and those that it may have. */
const KEYS_BY_PROVIDER: Record<string, { needs: string[]; takes?: string[] }> = {
  designate: { needs: ["zone"], takes: ["openstack"] },
  azure: { needs: ["zone", "azure"] },
  rfc2136: { needs: ["zone", "server", "tsig"], takes: ["port"] },
  manual: { needs: [], takes: ["zone"] },
};

const dnsSchema = section(
  {
    provider: required(
      oneOf(["azure", "designate", "rfc2136", "manual"]),
      "The DNS service. With `manual`, the records are printed for you to publish.",
    ),
    zone: optional(domain, "The zone that holds the records. It must exist."),
    ttl: withDefault(integer(1, 604800), DEFAULT_TTL, "Seconds for which resolvers may keep a record."),
    server: optional(host, "With `rfc2136`: the zone's primary server."),
    port: optional(port, "With `rfc2136`: its port, if not 53."),
    tsig: optional(tsigSchema, "With `rfc2136`: the key that may update the zone."),
    azure: optional(dnsAccountSchema, "With `azure`: the subscription and the resource group that hold the zone."),
    openstack: optional(
      credentialsSchema,
      "With `designate`: the cloud that holds the zone, if not that of the stack's `openstack` key.",
    ),
  },
  ({ provider, ttl, ...given }, rules) => {
    const { needs, takes = [] } = (rules.valid("provider") && KEYS_BY_PROVIDER[provider]) || {
      needs: [],
      takes: Object.keys(given),
    };
    for (const key of needs.filter((needed) => !(needed in given) && rules.valid(needed))) {
      rules.refuse(key, `is required with \`provider: ${provider}\`. Add it.`);
    }
    for (const key of Object.keys(given).filter((other) => !needs.includes(other) && !takes.includes(other))) {
      rules.refuse(key, `has no effect with \`provider: ${provider}\`. Remove it.`);
    }
  },
);

export type DnsConfig = z.output<typeof dnsSchema>;

export const dnsShape = {
  dns: optional(dnsSchema, "How the clusters' DNS records are published. Without it, none are."),
};

export function dnsRules(
  { dns, clusters, ...stack }: { dns?: DnsConfig; clusters: Record<string, ClusterConfig>; openstack?: unknown },
  rules: Rules,
): void {
  if (!dns || !rules.isMap("dns")) return;
  if (
    dns.provider === "designate" &&
    !dns.openstack &&
    !("openstack" in stack) &&
    rules.valid("openstack", "dns.openstack")
  ) {
    rules.refuse(
      "dns.openstack",
      "is required with `provider: designate` on this platform. Name the cloud that holds the zone.",
    );
  }
  const claim = claimsOf(rules);
  for (const [key, cluster, at] of entriesAt(clusters, "clusters", rules)) {
    if (!rules.valid("dns.zone", `${at}.name`, `${at}.baseDomain`, `${at}.baseDomainPrefix`)) continue;
    const own = clusterDomain(clusterName(key, cluster), cluster);
    if (dns.zone && !isInZone(own, dns.zone)) rules.refuse(`${at}.baseDomain`, outsideZone(own, dns.zone));
    claim(`domain ${own}`, `${at}.baseDomainPrefix`);
  }
}
