import { optional, type SettingsOf } from "../../../components/input/schema";
import type { DnsConfig } from "../../../components/platform/config";
import type { DnsService } from "../../../components/platform/platform";
import { credentialsSchema } from "../settings";

const shape = {
  openstack: optional(
    credentialsSchema,
    "With `designate`: the cloud that holds the zone, if not that of the stack's `openstack` key.",
  ),
};

export type DesignateConfig = DnsConfig & SettingsOf<typeof shape>;

export const designateService: DnsService = {
  name: "designate",
  shape,
  needs: ["zone"],
  takes: ["openstack"],
  validate(config, validator) {
    const dns: DesignateConfig | undefined = config.dns;
    if (dns?.openstack || "openstack" in config || !validator.valid("openstack", "dns.openstack")) return;
    validator.refuse(
      "dns.openstack",
      "is required with `provider: designate` on this platform. Name the cloud that holds the zone.",
    );
  },
  provider({ zone = "", openstack }: DesignateConfig, scope, run) {
    const { designateDns } = require("../designate") as typeof import("../designate");
    const { OpenStackCloud } = require("../openstack-cloud") as typeof import("../openstack-cloud");
    const args = { ...openstack, scope, configKey: "dns.openstack" };
    return designateDns({ zone, cloud: new OpenStackCloud(run.nameOf("dns-cloud"), args, run.opts) });
  },
};
