import { skewProblem } from "../../components/changes/versions";
import {
  clusterValidation,
  type ClusterSettings,
  lacksPullSecret,
  type PlatformDefaults,
} from "../../components/hosted-cluster/settings";
import { clusterNameProblem } from "../../components/hypershift/names";
import { dnsLabel } from "../../components/input/fields";
import { parseRelease } from "../../components/input/release";
import { uniqueValues, entriesAt, type Validator } from "../../components/input/schema";
import {
  type ClusterConfig,
  clusterName,
  NO_PULL_SECRET,
  poolName,
  type StackConfig,
  withStackSecrets,
} from "../../components/platform/config";
import { unknownClusters } from "../../components/waves/settings";

/** The validation of one cluster and its pools. */
export function clusterConfigValidation(
  defaults: PlatformDefaults,
): (cluster: ClusterConfig, validator: Validator) => void {
  const validateSettings = clusterValidation(defaults);
  return (cluster, validator) => {
    validateSettings(cluster, validator);
    for (const [, { release }, at] of entriesAt(cluster.nodePools, "nodePools", validator)) {
      if (!release || !validator.valid("release", `${at}.release`)) continue;
      const problem = skewProblem(parseRelease(release).version, parseRelease(cluster.release).version);
      if (problem) validator.refuse(`${at}.release`, problem);
    }
  };
}

/** The names that a cluster's objects have on every platform, by their entry in `objectNames`. */
function usualObjectNames(name: string, cluster: ClusterSettings): Record<string, string> {
  return {
    pullSecret: `${name}-pull-secret`,
    etcdKey: `${name}-etcd-encryption-key`,
    ...((cluster.sshKey || cluster.generateSshKey) && { sshKey: `${name}-ssh-key` }),
    ...(cluster.additionalTrustBundle && { trustBundle: `${name}-user-ca-bundle` }),
  };
}

/** Validates the clusters against each other, and each cluster against its stack's keys. */
export function validateFleet(stack: StackConfig, validator: Validator): void {
  const requireUnique = uniqueValues(validator);

  const operator = validator.valid("management") ? stack.management.operator : undefined;
  if (operator?.source === "mce") {
    requireUnique(`managed cluster ${operator.mce?.localClusterName ?? "local-cluster"}`, "the engine's own cluster");
  }

  if (validator.valid("rollout") && stack.rollout && validator.isMap("clusters")) {
    for (const { key, message } of unknownClusters(stack.rollout, Object.keys(stack.clusters)))
      validator.refuse(`rollout.${key}`, message);
  }

  for (const [clusterKey, cluster, at] of entriesAt(stack.clusters, "clusters", validator)) {
    if (!validator.valid(`${at}.name`)) continue;
    const name = clusterName(clusterKey, cluster);
    requireUnique(`managed cluster ${name}`, at);
    if (validator.valid("pullSecret") && !stack.pullSecret && lacksPullSecret(cluster, validator, `${at}.`)) {
      validator.refuse("pullSecret", NO_PULL_SECRET);
    }
    if (validator.valid(`${at}.namespace`)) {
      const problem = clusterNameProblem(cluster.namespace, name);
      if (problem) validator.refuse(at, problem);
      requireUnique(`control plane namespace ${cluster.namespace}-${name}`, at);
    }
    if (validator.valid(`${at}.ingress`) && cluster.ingress?.address)
      requireUnique(`address ${cluster.ingress.address}`, `${at}.ingress.address`);
    if (validator.valid(`${at}.infraID`) && cluster.infraID)
      requireUnique(`infra id ${cluster.infraID}`, `${at}.infraID`);
    if (validator.valid(`${at}.objectNames`, `${at}.suppliedObjects`, `${at}.namespace`)) {
      const names = { ...usualObjectNames(name, withStackSecrets(cluster, stack)), ...cluster.objectNames };
      const made = Object.entries(names).filter(([role]) => !cluster.suppliedObjects?.some((own) => own === role));
      for (const [role, object] of made)
        requireUnique(`object name ${cluster.namespace}/${object}`, `${at}.objectNames.${role}`);
    }
    for (const [key, pool, poolAt] of entriesAt(cluster.nodePools, `${at}.nodePools`, validator)) {
      if (!validator.valid(`${poolAt}.name`)) continue;
      const fullName = poolName(name, key, pool);
      requireUnique(`NodePool name ${fullName}`, poolAt);
      if (!dnsLabel.safeParse(fullName).success)
        validator.refuse(
          poolAt,
          `its NodePool name ${fullName} is over 63 characters. Shorten the key, or set \`name\`.`,
        );
    }
  }
}
