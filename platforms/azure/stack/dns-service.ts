import { optional, type SettingsOf } from "../../../components/input/schema";
import type { DnsConfig } from "../../../components/platform/config";
import type { DnsService } from "../../../components/platform/platform";
import { dnsAccountSchema } from "../settings";

const shape = {
  azure: optional(dnsAccountSchema, "With `azure`: the subscription and the resource group that hold the zone."),
};

export const azureDnsService: DnsService = {
  name: "azure",
  shape,
  needs: ["zone", "azure"],
  provider(dns, scope, run) {
    const { azureDns } = require("../azure-dns") as typeof import("../azure-dns");
    const { AzureCloud } = require("../azure-cloud") as typeof import("../azure-cloud");
    const { providerSettings } = require("../sign-in") as typeof import("../sign-in");
    const { zone, azure } = dns as Required<DnsConfig & SettingsOf<typeof shape>>;
    const { resourceGroup, ...account } = azure;
    const args = { ...account, scope, configKey: "dns.azure", providerSettings: providerSettings() };
    return azureDns({ zone, resourceGroup, cloud: new AzureCloud(run.nameOf("dns-azure"), args, run.opts) });
  },
};
