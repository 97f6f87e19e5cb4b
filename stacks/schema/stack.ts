import { z } from "zod";
import { skewProblem } from "../../components/changes/versions";
import { clusterNameProblem } from "../../components/hypershift/names";
import {
  clusterRules,
  type ClusterSettings,
  lacksPullSecret,
  type PlatformDefaults,
} from "../../components/hosted-cluster/settings";
import { pullSecret, sshKey } from "../../components/input/credentials";
import { dnsLabel, oneOf, text } from "../../components/input/fields";
import { parseRelease } from "../../components/input/release";
import {
  claimsOf,
  fileFor,
  mapOf,
  optional,
  required,
  type Rules,
  section,
  type Section,
  withDefault,
} from "../../components/input/schema";
import { managementShape, ownerShape, timeoutsSchema } from "../../components/management/settings";
import type { PoolSettings } from "../../components/node-pool/settings";
import { PLATFORM_NAMES } from "../platforms";
import { operatorConfigSchema, type OperatorSource } from "./operator";

/** A stack's `management`. Platforms differ in where the operator usually comes from. */
export function managementConfig(usualSource: OperatorSource): z.ZodPrefault<Section<ManagementConfigShape>> {
  const operator = withDefault(operatorConfigSchema(usualSource), {}, "The HyperShift operator.");
  return withDefault(section({ ...managementShape, operator }), {}, "The cluster that runs the control planes.");
}

type ManagementConfigShape = typeof managementShape & {
  operator: z.ZodPrefault<ReturnType<typeof operatorConfigSchema>>;
};

/** The keys that a stack has on every platform. */
export const commonShape = {
  platform: required(oneOf(PLATFORM_NAMES), "Where the nodes run."),
  ...ownerShape,
  pullSecret: optional(pullSecret, "The pull secret of every cluster that has none of its own."),
  pullSecretFile: fileFor("pullSecret"),
  sshKey: optional(sshKey, "The public keys that may log in to nodes, for every cluster that has none of its own."),
  sshKeyFile: fileFor("sshKey"),
  management: managementConfig("cli"),
  clusterDefaults: optional(
    mapOf(text, z.unknown()),
    "Any keys of a cluster, for every cluster. A cluster's own are merged over them, and `null` takes one away.",
  ),
  timeouts: withDefault(timeoutsSchema, {}, "Limits on waiting."),
};

export const NO_PULL_SECRET =
  "is required. Run `pulumi config set --secret hypershift:pullSecret < pull-secret.json`, or set pullSecretFile.";

export type CommonConfig = z.output<z.ZodObject<typeof commonShape>>;

export type ClusterConfig = ClusterSettings & { nodePools: Record<string, PoolSettings> };

/** A cluster's settings, with the stack's pull secret and SSH key where it has none of its own. */
export function withStackSecrets<C extends ClusterSettings>(
  cluster: C,
  stack: Pick<CommonConfig, "pullSecret" | "sshKey">,
): C {
  return {
    ...cluster,
    pullSecret: cluster.pullSecret ?? stack.pullSecret,
    sshKey: cluster.sshKey ?? (cluster.generateSshKey ? undefined : stack.sshKey),
  };
}

export function clusterName(key: string, cluster: Pick<ClusterSettings, "name">): string {
  return cluster.name ?? key;
}

export function poolName(cluster: string, key: string, pool: Pick<PoolSettings, "name">): string {
  return pool.name ?? `${cluster}-${key}`;
}

/** The keys of a map's entries that are maps themselves, so that rules can look inside whatever else is wrong. */
export function entriesAt<T>(
  map: Record<string, T>,
  path: string,
  rules: Rules,
): [key: string, value: T, path: string][] {
  if (!rules.isMap(path)) return [];
  return Object.entries(map)
    .map(([key, value]): [string, T, string] => [key, value, `${path}.${key}`])
    .filter(([, , at]) => rules.isMap(at));
}

/** The rules within one cluster and its pools. */
export function clusterConfigRules(defaults: PlatformDefaults): (cluster: ClusterConfig, rules: Rules) => void {
  const ownRules = clusterRules(defaults);
  return (cluster, rules) => {
    ownRules(cluster, rules);
    for (const [, { release }, at] of entriesAt(cluster.nodePools, "nodePools", rules)) {
      if (!release || !rules.valid("release", `${at}.release`)) continue;
      const problem = skewProblem(parseRelease(release).version, parseRelease(cluster.release).version);
      if (problem) rules.refuse(`${at}.release`, problem);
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

/** The rules between clusters, and between a cluster and its stack. */
export function fleetRules(
  stack: Pick<CommonConfig, "pullSecret" | "sshKey"> &
    Partial<Pick<CommonConfig, "management">> & { clusters: Record<string, ClusterConfig> },
  rules: Rules,
): void {
  const claim = claimsOf(rules);

  const operator = rules.valid("management") ? stack.management?.operator : undefined;
  if (operator?.source === "mce") {
    claim(`managed cluster ${operator.mce?.localClusterName ?? "local-cluster"}`, "the engine's own cluster");
  }

  for (const [clusterKey, cluster, at] of entriesAt(stack.clusters, "clusters", rules)) {
    if (!rules.valid(`${at}.name`)) continue;
    const name = clusterName(clusterKey, cluster);
    claim(`managed cluster ${name}`, at);
    if (rules.valid("pullSecret") && !stack.pullSecret && lacksPullSecret(cluster, rules, `${at}.`)) {
      rules.refuse("pullSecret", NO_PULL_SECRET);
    }
    if (rules.valid(`${at}.namespace`)) {
      const problem = clusterNameProblem(cluster.namespace, name);
      if (problem) rules.refuse(at, problem);
      claim(`control plane namespace ${cluster.namespace}-${name}`, at);
    }
    if (rules.valid(`${at}.infraID`) && cluster.infraID) claim(`infra id ${cluster.infraID}`, `${at}.infraID`);
    if (rules.valid(`${at}.objectNames`, `${at}.suppliedObjects`, `${at}.namespace`)) {
      const names = { ...usualObjectNames(name, withStackSecrets(cluster, stack)), ...cluster.objectNames };
      const made = Object.entries(names).filter(([role]) => !cluster.suppliedObjects?.some((own) => own === role));
      for (const [role, object] of made)
        claim(`object name ${cluster.namespace}/${object}`, `${at}.objectNames.${role}`);
    }
    for (const [key, pool, poolAt] of entriesAt(cluster.nodePools, `${at}.nodePools`, rules)) {
      if (!rules.valid(`${poolAt}.name`)) continue;
      const fullName = poolName(name, key, pool);
      claim(`NodePool name ${fullName}`, poolAt);
      if (!dnsLabel.safeParse(fullName).success)
        rules.refuse(poolAt, `its NodePool name ${fullName} is over 63 characters. Shorten the key, or set \`name\`.`);
    }
  }
}
