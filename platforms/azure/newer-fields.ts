import { valueAt } from "../../components/input/json";
import type { Path } from "../../components/input/paths";
import type { KubeObject } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { hasStatus } from "../../components/run/http";
import type { Report } from "../../components/run/scope";
import type { AzureNetwork } from "./azure-network";
import { type Floor, FLOORS, isBelowFloor, type OperatorOrigin, operatorTag } from "./floors";
import type { AzureClusterSpec } from "./spec";

// Some fields say nothing for most clusters, and an operator that is older than a field refuses the whole cluster for
// it. A cluster that exists keeps those that it has and gains none, so that its spec stays as it is.

const HOSTED_CLUSTER_CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  name: "hostedclusters.hypershift.openshift.io",
};

const FIELDS = {
  topology: { path: "platform.azure.topology", floor: FLOORS.topology },
  controlPlaneOperator: {
    path: "platform.azure.azureAuthenticationConfig.workloadIdentities.controlPlaneOperator",
    floor: FLOORS.topology,
  },
  keyVaultType: { path: "secretEncryption.kms.azure.keyVaultType", floor: FLOORS.managedHsm },
} as const satisfies Record<string, { path: Path<AzureClusterSpec>; floor: Floor }>;

type NewerField = keyof typeof FIELDS;

function hasField(cluster: KubeObject, field: NewerField): boolean {
  return valueAt(cluster.spec, FIELDS[field].path) !== undefined;
}

/**
 * Whether the operator has `topology` and the identity that came with it, as far as the program alone tells. Where it
 * has, the CLI writes both for a public cluster too. Every operator takes their absence to mean a public cluster, so
 * they are left out for the multicluster engine, whose operator is that of an older release.
 */
function knowsTopology(origin: OperatorOrigin | undefined): boolean | undefined {
  if (origin?.source === "mce") return false;
  const tag = operatorTag(origin);
  return tag === undefined ? undefined : !isBelowFloor(tag, FLOORS.topology);
}

/** The same, by the management cluster's CRD. One that is yet to come, or that may not be read, might lack the fields. */
async function servesTopology(live: Snapshot): Promise<boolean> {
  const crd = await live.get(HOSTED_CLUSTER_CRD).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  const versions = crd?.spec?.versions;
  const property = `spec.${FIELDS.topology.path}`.replaceAll(".", ".properties.");
  return (
    Array.isArray(versions) &&
    versions.some((version) => valueAt(version, `schema.openAPIV3Schema.properties.${property}`))
  );
}

/** Says which fields a cluster keeps although a new one would not get them. */
function reportKeptFields(cluster: KubeObject, origin: OperatorOrigin | undefined, key: string, report: Report): void {
  const tag = operatorTag(origin);
  for (const { path, floor } of Object.values(FIELDS)) {
    const value = valueAt(cluster.spec, path);
    const isUnknown = tag ? isBelowFloor(tag, floor) : value === "KeyVault";
    if (value !== undefined && isUnknown) {
      report.warn(
        key,
        `keeps its field ${path}, which operators before ${floor.operator} do not have. Their CRD would refuse every change to this cluster, so run ${floor.operator} or later.`,
      );
    }
  }
}

/** Gives the function that keeps a value if this cluster's spec has its field. */
export function newerFields(
  { management, key, existing }: AzureNetwork,
  operator: OperatorOrigin | undefined,
): <T>(field: NewerField, value: T) => Promise<T | undefined> {
  const served = management.inspect(key, "which fields the operator has", async (live, report) => {
    const cluster = await existing;
    if (cluster) return void reportKeptFields(cluster, operator, key, report);
    return knowsTopology(operator) ?? servesTopology(live);
  });
  return async (field, value) => {
    const cluster = await existing;
    const isForNew = field !== "keyVaultType" && ((await served) ?? knowsTopology(operator) ?? true);
    return (cluster ? hasField(cluster, field) : isForNew) ? value : undefined;
  };
}
