import { below, type Concern } from "../../../components/input/concerns";
import { clusterName } from "../../../components/platform/config";
import { azureClusterConcerns, azurePoolConcerns, egressConcerns } from "../concerns";
import { FLOORS, operatorFloorConcerns } from "../floors";
import { parseKeyId } from "../identity-settings";
import type { AzureClusterConfig, AzureConfig } from "../stack-settings";

export function azureConcerns(config: AzureConfig): Concern[] {
  return [
    ...additionConcerns(config, "privateLink"),
    ...additionConcerns(config, "scaleFromZero"),
    ...Object.entries(config.clusters).flatMap(([key, cluster]) =>
      below(`clusters.${key}`, concernsOfCluster(config, clusterName(key, cluster), cluster)),
    ),
  ];
}

/** Reports an addition that the operator is too old for. An operator exits at startup on an unknown flag. */
export function additionConcerns({ azure, management }: AzureConfig, key: "privateLink" | "scaleFromZero"): Concern[] {
  return azure[key] ? operatorFloorConcerns(FLOORS[key], management.operator) : [];
}

function concernsOfCluster(
  { azure, management: { operator } }: AzureConfig,
  name: string,
  cluster: AzureClusterConfig,
): Concern[] {
  const keyVaultType = cluster.kms && parseKeyId(cluster.kms.keyID).keyVaultType;
  return [
    ...azureClusterConcerns(cluster, {
      ...cluster,
      clusterName: name,
      keyVaultType,
      operator,
      defaultDomain: azure.externalDns?.domain,
    }),
    ...egressConcerns(cluster.network, Object.values(cluster.nodePools)),
    ...Object.entries(cluster.nodePools).flatMap(([key, pool]) =>
      below(`nodePools.${key}`, azurePoolConcerns(pool, operator)),
    ),
  ];
}
