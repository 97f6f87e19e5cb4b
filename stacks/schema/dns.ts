import { isInZone, outsideZone } from "../../components/dns/provider";
import type { Rfc2136DnsArgs } from "../../components/dns/rfc2136";
import { DEFAULT_TTL, tsigSchema } from "../../components/dns/settings";
import { clusterDomain } from "../../components/hypershift/names";
import { host } from "../../components/input/addresses";
import { domain, integer, oneOf, port } from "../../components/input/fields";
import {
  uniqueValues,
  entriesAt,
  optional,
  required,
  type Validator,
  section,
  type Shape,
  withDefault,
} from "../../components/input/schema";
import { clusterName, type DnsConfig, type StackConfig } from "../../components/platform/config";
import type { DnsService } from "../../components/platform/platform";
import { ALL_PLATFORMS } from "../../platforms";

const rfc2136Shape = {
  server: optional(host, "With `rfc2136`: the zone's primary server."),
  port: optional(port, "With `rfc2136`: its port, if not 53."),
  tsig: optional(tsigSchema, "With `rfc2136`: the key that may update the zone."),
};

/** The services that belong to no platform. Their code needs Pulumi, so it is loaded only when a run asks for it. */
const OWN_SERVICES: DnsService[] = [
  {
    name: "rfc2136",
    shape: rfc2136Shape,
    needs: ["zone", "server", "tsig"],
    takes: ["port"],
    provider: ({ provider, ttl, ...settings }) =>
      (require("../../components/dns/rfc2136") as typeof import("../../components/dns/rfc2136")).rfc2136Dns(
        settings as Rfc2136DnsArgs,
      ),
  },
  {
    name: "manual",
    shape: {},
    needs: [],
    takes: ["zone"],
    provider: () =>
      (require("../../components/dns/manual") as typeof import("../../components/dns/manual")).manualDns(),
  },
];

function platformServices(): DnsService[] {
  return ALL_PLATFORMS.flatMap((platform) => platform.dnsService?.() ?? []);
}

export function dnsServiceNamed(provider: string): DnsService | undefined {
  return [...OWN_SERVICES, ...platformServices()].find(({ name }) => name === provider);
}

export function dnsShape(): Shape {
  const names = [...platformServices(), ...OWN_SERVICES].map(({ name }) => name);
  const shape = {
    provider: required(oneOf(names), "The DNS service. With `manual`, the records are printed for you to publish."),
    zone: optional(domain, "The zone that holds the records. It must exist."),
    ttl: withDefault(integer(1, 604800), DEFAULT_TTL, "Seconds for which resolvers may keep a record."),
  };
  const ofServices: object = Object.assign({}, ...[...OWN_SERVICES, ...platformServices()].map((one) => one.shape));
  const schema = section({ ...shape, ...ofServices }, validateServiceKeys);
  return { dns: optional(schema, "How the clusters' DNS records are published. Without it, none are.") };
}

function validateServiceKeys({ provider, ttl, ...given }: DnsConfig, validator: Validator): void {
  const service = validator.valid("provider") && dnsServiceNamed(provider);
  if (!service) return;
  const { needs, takes = [] } = service;
  for (const key of needs.filter((needed) => !(needed in given) && validator.valid(needed)))
    validator.refuse(key, `is required with \`provider: ${provider}\`. Add it.`);
  for (const key of Object.keys(given).filter((other) => !needs.includes(other) && !takes.includes(other)))
    validator.refuse(key, `has no effect with \`provider: ${provider}\`. Remove it.`);
}

/** Validates that no two clusters share a domain, and that each domain lies in the zone. */
export function validateDns(config: StackConfig, validator: Validator): void {
  const { dns, clusters } = config;
  if (!dns || !validator.isMap("dns")) return;
  dnsServiceNamed(dns.provider)?.validate?.(config, validator);
  const requireUnique = uniqueValues(validator);
  for (const [key, cluster, at] of entriesAt(clusters, "clusters", validator)) {
    if (!validator.valid("dns.zone", `${at}.name`, `${at}.baseDomain`, `${at}.baseDomainPrefix`)) continue;
    // A cluster with no base domain gets no records.
    if (!cluster.baseDomain) continue;
    const own = clusterDomain(clusterName(key, cluster), cluster);
    if (dns.zone && !isInZone(own, dns.zone)) validator.refuse(`${at}.baseDomain`, outsideZone(own, dns.zone));
    requireUnique(`domain ${own}`, `${at}.baseDomainPrefix`);
  }
}
