import type { z } from "zod";
import { clusterShape } from "../../../components/hosted-cluster/settings";
import { below, type Concern } from "../../../components/input/concerns";
import { dnsLabel } from "../../../components/input/fields";
import { claimsOf, mapOf, required, section, withDefault } from "../../../components/input/schema";
import { poolRules, poolShape } from "../../../components/node-pool/settings";
import { OPENSTACK_CLUSTER_RULES, OPENSTACK_POOL_RULES } from "../change-rules";
import { readCloud } from "../clouds";
import { openstackClusterConcerns, openstackPoolConcerns } from "../concerns";
import * as settings from "../settings";
import { fleetConcerns } from "../../../stacks/concerns";
import { dnsRules, dnsShape } from "../../../stacks/schema/dns";
import { clusterConfigRules, commonShape, entriesAt, fleetRules } from "../../../stacks/schema/stack";
import type { PlatformStack } from "../../../stacks/platforms";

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
    clusters: withDefault(mapOf(dnsLabel, clusterSchema), {}, "The hosted clusters, by key."),
  },
  fleetRules,
  dnsRules,
  ({ clusters }, rules) => {
    const claim = claimsOf(rules);
    for (const [, { ingressFloatingIP: address }, at] of entriesAt(clusters, "clusters", rules)) {
      if (!rules.valid(`${at}.ingressFloatingIP`) || !address || address === "create" || address === "none") continue;
      claim(`address ${address}`, `${at}.ingressFloatingIP`);
    }
  },
);

export type OpenStackConfig = z.output<typeof schema>;

function platformConcerns({ openstack: cloud, clusters }: OpenStackConfig): Concern[] {
  const shared = readCloud(cloud.clusterCredentials ?? cloud);
  return Object.entries(clusters).flatMap(([name, cluster]) =>
    below(`clusters.${name}`, [
      ...openstackClusterConcerns(cluster, cluster.credentials ? readCloud(cluster.credentials) : shared),
      ...Object.entries(cluster.nodePools).flatMap(([key, pool]) =>
        below(`nodePools.${key}`, openstackPoolConcerns(pool, pool.availabilityZone)),
      ),
    ]),
  );
}

export const openstack: PlatformStack<OpenStackConfig> = {
  schema,
  changeRules: { cluster: OPENSTACK_CLUSTER_RULES, pool: OPENSTACK_POOL_RULES },
  concerns: (config) => [...fleetConcerns(config, settings.OPENSTACK_DEFAULTS), ...platformConcerns(config)],
  build: (config, context) => (require("./driver") as typeof import("./driver")).buildOpenStack(config, context),
};
