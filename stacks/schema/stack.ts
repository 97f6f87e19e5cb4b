import { z } from "zod";
import { backupKey } from "../../components/backup/settings";
import { productionShape } from "../../components/hosted-cluster/production-settings";
import { clusterShapeFor } from "../../components/hosted-cluster/settings";
import { pullSecret, sshKey } from "../../components/input/credentials";
import { dnsLabel, oneOf, text } from "../../components/input/fields";
import {
  fileFor,
  mapOf,
  optional,
  required,
  section,
  type Shape,
  type Validation,
  type Validator,
  withDefault,
} from "../../components/input/schema";
import { asDefaultsFor } from "../../components/input/walk";
import { managementShape, ownerShape, timeoutsSchema } from "../../components/management/settings";
import { mirrorKey } from "../../components/mirror/settings";
import { poolShape, poolValidation } from "../../components/node-pool/settings";
import type { OperatorSource, StackConfig } from "../../components/platform/config";
import type { Platform, PlatformSchema } from "../../components/platform/platform";
import { rolloutKey } from "../../components/waves/settings";
import { PLATFORM_NAMES } from "../../platforms";
import { dnsShape, validateDns } from "./dns";
import { operatorConfigSchema } from "./operator";
import { clusterConfigValidation, validateFleet } from "./validations";

/** The keys that a stack has on every platform. Platforms differ in where the operator usually comes from. */
function commonShape(usualSource: OperatorSource): Shape {
  const operator = withDefault(operatorConfigSchema(usualSource), {}, "The HyperShift operator.");
  return {
    platform: required(oneOf(PLATFORM_NAMES), "Where the nodes run."),
    ...ownerShape,
    pullSecret: optional(pullSecret, "The pull secret of every cluster that has none of its own."),
    pullSecretFile: fileFor("pullSecret"),
    sshKey: optional(sshKey, "The public keys that may log in to nodes, for every cluster that has none of its own."),
    sshKeyFile: fileFor("sshKey"),
    ...mirrorKey,
    ...backupKey,
    management: withDefault(section({ ...managementShape, operator }), {}, "The cluster that runs the control planes."),
    clusterDefaults: optional(
      mapOf(text, z.unknown()),
      "Any keys of a cluster, for every cluster. A cluster's own are merged over them, and `null` takes one away.",
    ),
    ...rolloutKey,
    timeouts: withDefault(timeoutsSchema, {}, "Limits on waiting."),
  };
}

/** Casts the validations of a section whose shape is put together at run time, so that its type cannot be inferred. */
function validationsOf<Settings>(
  ...validations: ((settings: Settings, validator: Validator) => void)[]
): Validation<Shape>[] {
  return validations as unknown as Validation<Shape>[];
}

function buildSchema({
  stack,
  cluster,
  pool,
  usualOperatorSource,
  publishesDns,
}: PlatformSchema): z.ZodType<StackConfig> {
  const poolSchema = section(
    { ...poolShape, ...pool.shape },
    ...validationsOf(poolValidation(pool.limits), ...(pool.validations ?? [])),
  );
  const nodePools = withDefault(mapOf(dnsLabel, poolSchema), {}, "The cluster's pools, by key.");
  const anyKeys = productionShape.nodePoolDefaults;
  const nodePoolDefaults = asDefaultsFor(poolSchema, optional(anyKeys.unwrap(), anyKeys.description ?? ""));
  const clusterSchema = section(
    { ...clusterShapeFor(cluster.defaults), ...cluster.shape, nodePoolDefaults, nodePools },
    ...validationsOf(clusterConfigValidation(cluster.defaults ?? {}), ...(cluster.validations ?? [])),
  );
  const clusters = withDefault(mapOf(dnsLabel, clusterSchema), {}, "The hosted clusters, by key.");
  return section(
    { ...commonShape(usualOperatorSource), ...(publishesDns && dnsShape()), ...stack.shape, clusters },
    ...validationsOf(validateFleet, ...(publishesDns ? [validateDns] : []), ...(stack.validations ?? [])),
  ) as unknown as z.ZodType<StackConfig>;
}

const schemas = new Map<Platform, z.ZodType<StackConfig>>();

/** The schema of a whole stack: the keys that every platform has, with this platform's own. */
export function stackSchema(platform: Platform): z.ZodType<StackConfig> {
  const schema = schemas.get(platform) ?? buildSchema(platform.schema());
  schemas.set(platform, schema);
  return schema;
}
