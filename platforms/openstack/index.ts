import type { Platform } from "../../components/platform/platform";
import { UNKNOWN } from "../../components/run/unknown";
import type { OpenStackConfig } from "./stack/schema";
import { OPENSTACK_STEPS } from "./step-list";

export const openstack: Platform<OpenStackConfig> = {
  type: "OpenStack",
  operatorNeeds: { techPreview: true },
  steps: OPENSTACK_STEPS,
  placeholders: { "openstack:networking/floatingIp:FloatingIp": { address: UNKNOWN } },
  starter: () => (require("./starter") as typeof import("./starter")).openstackStarter,
  schema: () => (require("./stack/schema") as typeof import("./stack/schema")).openstackSchema,
  driver: (config, run) => (require("./stack/driver") as typeof import("./stack/driver")).openstackDriver(config, run),
  dnsService: () => (require("./stack/dns-service") as typeof import("./stack/dns-service")).designateService,
  cli: () => (require("./cli") as typeof import("./cli")).openstackCli,
};
