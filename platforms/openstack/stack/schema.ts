import { below, type Concern } from "../../../components/input/concerns";
import {
  uniqueValues,
  entriesAt,
  required,
  type Validator,
  section,
  type SettingsOf,
} from "../../../components/input/schema";
import type { ClusterConfig, StackConfig } from "../../../components/platform/config";
import type { PlatformSchema } from "../../../components/platform/platform";
import { readCloud } from "../clouds";
import { openstackClusterConcerns, openstackPoolConcerns } from "../concerns";
import * as settings from "../settings";
import { OPENSTACK_CLUSTER_KEYS, OPENSTACK_POOL_KEYS } from "../spec-keys";

const stackShape = {
  openstack: required(
    section(
      { ...settings.cloudShape, ...settings.imageChoiceShape },
      settings.validateCredentials,
      settings.validateImageChoice,
    ),
    "The cloud, and the image of every pool that names none.",
  ),
};

type OpenStackClusterConfig = ClusterConfig<SettingsOf<typeof settings.openstackPoolShape>> &
  SettingsOf<typeof settings.openstackClusterShape>;

export type OpenStackConfig = StackConfig<OpenStackClusterConfig> & SettingsOf<typeof stackShape>;

function validateAddresses({ clusters }: OpenStackConfig, validator: Validator): void {
  const requireUnique = uniqueValues(validator);
  for (const [, { ingressFloatingIP: address }, at] of entriesAt(clusters, "clusters", validator)) {
    if (!validator.valid(`${at}.ingressFloatingIP`) || !address || address === "create" || address === "none") continue;
    requireUnique(`address ${address}`, `${at}.ingressFloatingIP`);
  }
}

function concerns({ openstack: cloud, clusters }: OpenStackConfig): Concern[] {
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

export const openstackSchema: PlatformSchema<OpenStackConfig> = {
  stack: { shape: stackShape, validations: [validateAddresses] },
  cluster: {
    shape: settings.openstackClusterShape,
    keys: OPENSTACK_CLUSTER_KEYS,
    defaults: settings.OPENSTACK_DEFAULTS,
  },
  pool: {
    shape: settings.openstackPoolShape,
    validations: [settings.validateImageChoice],
    keys: OPENSTACK_POOL_KEYS,
    limits: settings.OPENSTACK_POOL_LIMITS,
  },
  usualOperatorSource: "cli",
  publishesDns: true,
  concerns,
};
