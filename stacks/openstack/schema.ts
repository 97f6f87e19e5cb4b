import type { z } from "zod";
import { clusterShape } from "../../components/hosted-cluster/settings";
import { dnsLabel } from "../../components/input/fields";
import { mapOf, required, section, withDefault } from "../../components/input/schema";
import { poolRules, poolShape } from "../../components/node-pool/settings";
import { OPENSTACK_CLUSTER_RULES, OPENSTACK_POOL_RULES } from "../../components/openstack/change-rules";
import * as settings from "../../components/openstack/settings";
import { dnsRules, dnsShape } from "../common/dns-schema";
import { clusterConfigRules, commonShape, entriesAt, fleetRules } from "../common/schema";
import type { PlatformStack } from "../platforms";

const poolSchema = section(
  { ...poolShape, ...settings.machineShape, ...settings.imageChoiceShape },
  poolRules(settings.OPENSTACK_POOL_LIMITS),
  settings.imageChoiceRules,
);

const clusterSchema = section(
  {
    ...clusterShape,
    ...settings.openstackClusterShape,
    nodePools: withDefault(mapOf(dnsLabel, poolSchema), {}, "The cluster's pools, by key."),
  },
  clusterConfigRules(settings.OPENSTACK_DEFAULTS),
);

const schema = section(
  {
    ...commonShape,
    ...dnsShape,
    openstack: required(
      section(
        { ...settings.cloudShape, ...settings.imageChoiceShape },
        settings.credentialRules,
        settings.imageChoiceRules,
      ),
      "The cloud, and the image of every pool that names none.",
    ),
    clusters: withDefault(mapOf(dnsLabel, clusterSchema), {}, "The hosted clusters, by name."),
  },
  fleetRules,
  dnsRules,
  ({ clusters }, rules) => {
    const users = new Map<string, string>();
    for (const [, { ingressFloatingIP: address }, at] of entriesAt(clusters, "clusters", rules)) {
      if (!rules.valid(`${at}.ingressFloatingIP`) || !address || address === "create" || address === "none") continue;
      if (users.has(address))
        rules.refuse(`${at}.ingressFloatingIP`, `${address} is also that of ${users.get(address)}. Give each its own.`);
      users.set(address, at);
    }
  },
);

export type OpenstackConfig = z.output<typeof schema>;

export const openstack: PlatformStack<OpenstackConfig> = {
  schema,
  changeRules: { cluster: OPENSTACK_CLUSTER_RULES, pool: OPENSTACK_POOL_RULES },
  build: (config, context) => (require("./build") as typeof import("./build")).buildOpenstack(config, context),
};
