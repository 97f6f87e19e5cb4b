import { isInZone } from "../../../components/dns/provider";
import { clusterDomain, deriveInfraId } from "../../../components/hypershift/names";
import { cidrsOverlap } from "../../../components/input/addresses";
import { domain } from "../../../components/input/fields";
import { parseRelease } from "../../../components/input/release";
import { uniqueValues, entriesAt, type Validator } from "../../../components/input/schema";
import { clusterName } from "../../../components/platform/config";
import { assignsRoles, parseKeyId } from "../identity-settings";
import { parseId, sameId, subscriptionOf } from "../ids";
import { releaseProblems } from "../machine-settings";
import { nameLengthProblem, prefixesOf } from "../network-settings";
import { shadowProblem } from "../publishing";
import { CLOUDS } from "../settings";
import type { AzureClusterConfig, AzureConfig } from "../stack-settings";

/** Validates the keys of one cluster against each other. */
export function validateAzureCluster(cluster: AzureClusterConfig, validator: Validator): void {
  for (const [, pool, at] of entriesAt(cluster.nodePools, "nodePools", validator)) {
    if (!validator.valid("release", `${at}.release`, `${at}.arch`)) continue;
    for (const [key, message] of releaseProblems(pool, parseRelease(pool.release ?? cluster.release)))
      validator.refuse(`${at}.${key}`, message);
  }
  if (validator.valid("network", "networking")) {
    const { vnet, subnet } = prefixesOf(cluster.network);
    const own = vnet ?? subnet;
    const { clusterNetwork, serviceNetwork } = cluster.networking;
    const clash = own && [...clusterNetwork, ...serviceNetwork].find((other) => cidrsOverlap(own, other));
    if (clash) {
      validator.refuse(
        `network.${vnet ? "vnetPrefix" : "subnetPrefix"}`,
        `${own} overlaps ${clash}, which is for pods or services. Choose networks that are apart.`,
      );
    }
  }
  if (validator.isMap("identity") && validator.valid("suppliedObjects")) validateIdentity(cluster, validator);
  if (validator.valid("kms", "identity", "network")) validateKms(cluster, validator);
}

function validateIdentity(
  { identity, suppliedObjects, topology, kms }: AzureClusterConfig,
  validator: Validator,
): void {
  const { issuerURL, signingKey, workloadIdentities: supplied } = identity;
  const keyIsInSecret = suppliedObjects?.includes("signingKey");
  if (issuerURL && !signingKey && !keyIsInSecret)
    validator.refuse(
      "identity.signingKey",
      "is required with issuerURL. Give the issuer's key, or list it in suppliedObjects.",
    );
  if (!issuerURL && keyIsInSecret)
    validator.refuse(
      "identity.issuerURL",
      "is required when signingKey is in suppliedObjects. Give that key's issuer.",
    );
  if (!supplied || !validator.isMap("identity.workloadIdentities")) return;
  if (validator.valid("topology") && topology !== "Public" && !supplied.controlPlaneOperator)
    validator.refuse(
      "identity.workloadIdentities.controlPlaneOperator",
      "is required with a private topology. Add it.",
    );
  if (kms && !supplied.kms) validator.refuse("identity.workloadIdentities.kms", "is required with `kms`. Add it.");
}

function validateKms({ kms, identity, network }: AzureClusterConfig, validator: Validator): void {
  if (!kms?.vaultResourceGroup) return;
  const cause =
    (parseKeyId(kms.keyID).keyVaultType === "ManagedHSM" && "for a Managed HSM, which keeps its own roles") ||
    (!assignsRoles(identity, Boolean(network.resourceGroup)) && "unless identity.assignRoles is true");
  if (cause)
    validator.refuse("kms.vaultResourceGroup", `has no effect ${cause}. Remove it, and grant the access yourself.`);
}

/** Whether the stack renders the operator's manifests, and so can add to them. */
export function installsOperator({ management }: Pick<AzureConfig, "management">): boolean {
  return management.operator.source === "cli" || management.operator.source === "manifests";
}

/** Validates the `azure` key, the operator and the clusters against each other. */
export function validateAzureStack(stack: AzureConfig, validator: Validator): void {
  if (!validator.isMap("azure")) return;
  if (validator.valid("management.operator.source")) validateOperator(stack, validator);
  const requireUnique = uniqueValues(validator);
  for (const [key, cluster, at] of entriesAt(stack.clusters, "clusters", validator)) {
    const name = validator.valid(`${at}.name`) ? clusterName(key, cluster) : key;
    validatePlacement(stack, name, cluster, at, validator);
    if (!validator.valid(`${at}.baseDomain`, `${at}.baseDomainPrefix`)) continue;
    requireUnique(`domain ${clusterDomain(name, cluster)}`, `${at}.baseDomainPrefix`);
    if (validator.valid(`${at}.externalDnsDomain`, "azure.externalDns.domain"))
      validateHostnames(stack, name, cluster, at, validator);
  }
}

function validateOperator(stack: AzureConfig, validator: Validator): void {
  const { azure, management, pullSecret } = stack;
  for (const key of ["externalDns", "privateLink", "scaleFromZero"] as const) {
    if (!azure[key] || installsOperator(stack)) continue;
    validator.refuse(
      `azure.${key}`,
      `is installed with the operator, which \`source: ${management.operator.source}\` leaves to others. Set it up there, and remove this key.`,
    );
  }
  if (azure.scaleFromZero && !azure.location)
    validator.refuse("azure.location", "is required with scaleFromZero. Add it.");
  if (!azure.externalDns || !validator.isMap("azure.externalDns")) return;
  if (!azure.externalDns.resourceGroup && !azure.dnsZoneResourceGroup)
    validator.refuse("azure.dnsZoneResourceGroup", "is required with externalDns. Name the group that holds its zone.");
  if (!pullSecret && !management.operator.pullSecret)
    validator.refuse(
      "pullSecret",
      "is required with azure.externalDns, whose image is not public. Set it, or pullSecretFile.",
    );
}

function validatePlacement(
  stack: AzureConfig,
  name: string,
  cluster: AzureClusterConfig,
  at: string,
  validator: Validator,
): void {
  const { azure } = stack;
  if (!cluster.location && !azure.location)
    validator.refuse("azure.location", "is required, unless each cluster has its own. Name a region such as eastus.");
  if (!cluster.publicZoneID && !azure.dnsZoneResourceGroup) {
    validator.refuse(
      "azure.dnsZoneResourceGroup",
      "is required: with or without External DNS, a cluster needs the public zone of its baseDomain. Name that zone's group.",
    );
  }
  if (cluster.publicZoneID && validator.valid(`${at}.publicZoneID`, `${at}.baseDomain`)) {
    const { zoneName } = parseId("dns:Zone", cluster.publicZoneID).names;
    if (!isInZone(cluster.baseDomain, zoneName.toLowerCase()))
      validator.refuse(
        `${at}.publicZoneID`,
        `the zone ${zoneName} does not hold ${cluster.baseDomain}. Name the one that does.`,
      );
  }
  const needsPrivateLink =
    validator.valid(`${at}.topology`, "management.operator.source") && cluster.topology !== "Public";
  if (needsPrivateLink && stack.management.operator.source === "cli" && !azure.privateLink)
    validator.refuse("azure.privateLink", `is required, since ${at} has \`topology: ${cluster.topology}\`. Add it.`);
  if (
    cluster.kms &&
    validator.valid(`${at}.kms`, "azure.cloud") &&
    parseKeyId(cluster.kms.keyID).suffix !== CLOUDS[azure.cloud].vault
  )
    validator.refuse(`${at}.kms.keyID`, `is not a key of ${azure.cloud}. Correct it, or azure.cloud.`);
  if (!validator.isMap(`${at}.network`)) return;

  for (const key of ["vnetID", "subnetID", "securityGroupID", "privateZoneID", "publicIPID"] as const) {
    const id = validator.valid(`${at}.network.${key}`, "azure.subscriptionID") && cluster.network[key];
    if (id && !sameId(subscriptionOf(id), azure.subscriptionID))
      validator.refuse(
        `${at}.network.${key}`,
        "is in another subscription than azure.subscriptionID. Use one for both.",
      );
  }
  // Only the id's length matters here, and that does not depend on the stack's name.
  const infraID = validator.valid(`${at}.infraID`) && (cluster.infraID ?? deriveInfraId("", "", "", name));
  const problem = infraID && nameLengthProblem(name, infraID, cluster.network);
  if (problem) validator.refuse(at, problem);
}

function validateHostnames(
  stack: AzureConfig,
  name: string,
  cluster: AzureClusterConfig,
  at: string,
  validator: Validator,
): void {
  const served = stack.azure.externalDns?.domain;
  const external = cluster.externalDnsDomain ?? served;
  if (!external || external === "none") return;
  const isOwnOperator = validator.valid("management.operator.source") && stack.management.operator.source === "cli";
  const longest = `${cluster.topology === "Public" ? "konnectivity" : "oauth"}-${name}.${external}`;
  const problem =
    shadowProblem(external, [`${name}.${cluster.baseDomain}`, clusterDomain(name, cluster)]) ||
    (served &&
      !isInZone(external, served) &&
      `is outside ${served}, the domain of azure.externalDns. Use one inside it.`) ||
    (!served && isOwnOperator && "needs External DNS, which this stack's operator lacks. Set azure.externalDns.") ||
    (!domain.safeParse(longest).success &&
      `gives ${longest}, which is too long for a DNS name. Shorten the cluster's name.`);
  if (problem) validator.refuse(`${at}.externalDnsDomain`, problem);
}
