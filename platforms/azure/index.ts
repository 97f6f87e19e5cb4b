import type { Platform } from "../../components/platform/platform";
import { UNKNOWN } from "../../components/run/unknown";
import type { AzureConfig } from "./stack-settings";

export const azure: Platform<AzureConfig> = {
  type: "Azure",
  placeholders: { "azure-native:managedidentity:UserAssignedIdentity": { clientId: UNKNOWN, principalId: UNKNOWN } },
  starter: () => (require("./starter") as typeof import("./starter")).azureStarter,
  schema: () => (require("./stack/schema") as typeof import("./stack/schema")).azureSchema,
  driver: (config, run) => (require("./stack/driver") as typeof import("./stack/driver")).azureDriver(config, run),
  dnsService: () => (require("./stack/dns-service") as typeof import("./stack/dns-service")).azureDnsService,
  cli: () => (require("./cli") as typeof import("./cli")).azureCli,
};
