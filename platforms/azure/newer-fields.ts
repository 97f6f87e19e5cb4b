import { valueAt } from "../../components/input/json";
import type { Path } from "../../components/input/paths";
import type { KubeObject } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { hasStatus } from "../../components/run/http";
import type { Report } from "../../components/run/scope";
import type { AzureNetwork } from "./azure-network";
import { type Floor, FLOORS, isBelowFloor, type OperatorOrigin, operatorTag } from "./floors";
import type { AzureClusterSpec } from "./spec";

// Decides whether a spec gets some newer fields. Most clusters do not need them, and an operator that predates a field
// refuses any cluster that has it. An existing cluster keeps the fields that it has and gains none, so that its spec
// does not change.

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
 * Whether the operator has `topology` and the `controlPlaneOperator` identity, as far as the program alone can tell. If
 * it has, the CLI writes both for a public cluster too. Every operator takes their absence to mean a public cluster, so
 * they are left out for MCE, whose operator is that of an older release.
 */
function knowsTopology(origin: OperatorOrigin | undefined): boolean | undefined {
  if (origin?.source === "mce") return false;
  const tag = operatorTag(origin);
  return tag === undefined ? undefined : !isBelowFloor(tag, FLOORS.topology);
}

/** Like `knowsTopology`, but asks the live CRD. False if the CRD is absent or forbidden: it might lack the fields. */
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

/** Warns of the fields that an existing cluster keeps although a new cluster would not get them. */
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

/** Returns a function that passes a value on if this cluster's spec should have that field, and else drops it. */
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
