import { manualDns } from "../components/dns/manual";
import type { DnsProvider } from "../components/dns/provider";
import { rfc2136Dns } from "../components/dns/rfc2136";
import type { OpenStackCloud } from "../platforms/openstack/openstack-cloud";
import type { Scope } from "../components/run/scope";
import { providerSettings } from "../platforms/azure/sign-in";
import type { DnsConfig } from "./schema/dns";

/** `cloud` is the stack's own, where it has one. The schema has made sure of each provider's keys. */
export function dnsProvider(dns: DnsConfig, scope: Scope, cloud?: OpenStackCloud): DnsProvider {
  const { provider, zone = "", server = "", port, tsig } = dns;
  if (provider === "rfc2136" && tsig) return rfc2136Dns({ zone, server, port, tsig });
  if (provider === "azure" && dns.azure) return azure(zone, dns.azure, scope);
  return provider === "designate" ? designate(dns, scope, cloud) : manualDns();
}

function azure(
  zone: string,
  { resourceGroup, ...account }: NonNullable<DnsConfig["azure"]>,
  scope: Scope,
): DnsProvider {
  const { azureDns } = require("../platforms/azure/azure-dns") as typeof import("../platforms/azure/azure-dns");
  const { AzureCloud } =
    require("../platforms/azure/azure-cloud") as typeof import("../platforms/azure/azure-cloud");
  const cloud = new AzureCloud("dns-azure", {
    ...account,
    scope,
    configKey: "dns.azure",
    providerSettings: providerSettings(),
  });
  return azureDns({ cloud, zone, resourceGroup });
}

function designate(
  { zone = "", openstack }: DnsConfig,
  scope: Scope,
  ownCloud: OpenStackCloud | undefined,
): DnsProvider {
  const { designateDns } =
    require("../platforms/openstack/designate") as typeof import("../platforms/openstack/designate");
  const { OpenStackCloud } =
    require("../platforms/openstack/openstack-cloud") as typeof import("../platforms/openstack/openstack-cloud");
  const cloud =
    (!openstack && ownCloud) || new OpenStackCloud("dns-cloud", { ...openstack, scope, configKey: "dns.openstack" });
  return designateDns({ cloud, zone });
}
