import { assignsRoles, parseKeyId } from "../identity-settings";
import { parseId, sameId, subscriptionOf } from "../ids";
import { releaseProblems } from "../machine-settings";
import { nameLengthProblem, prefixesOf } from "../network-settings";
import { shadowProblem } from "../publishing";
import { CLOUDS } from "../settings";
import { isInZone } from "../../../components/dns/provider";
import { clusterDomain, deriveInfraId } from "../../../components/hypershift/names";
import { cidrsOverlap } from "../../../components/input/addresses";
import { domain } from "../../../components/input/fields";
import { parseRelease } from "../../../components/input/release";
import { claimsOf, type Rules } from "../../../components/input/schema";
import { clusterName, entriesAt } from "../../../stacks/schema/stack";
import type { AzureClusterConfig, AzureConfig } from "./schema";

/** The rules between the keys of one cluster. */
export function azureClusterRules(cluster: AzureClusterConfig, rules: Rules): void {
  for (const [, pool, at] of entriesAt(cluster.nodePools, "nodePools", rules)) {
    if (!rules.valid("release", `${at}.release`, `${at}.arch`)) continue;
    for (const [key, message] of releaseProblems(pool, parseRelease(pool.release ?? cluster.release)))
      rules.refuse(`${at}.${key}`, message);
  }
  if (rules.valid("network", "networking")) {
    const { vnet, subnet } = prefixesOf(cluster.network);
    const own = vnet ?? subnet;
    const { clusterNetwork, serviceNetwork } = cluster.networking;
    const clash = own && [...clusterNetwork, ...serviceNetwork].find((other) => cidrsOverlap(own, other));
    if (clash) {
      rules.refuse(
        `network.${vnet ? "vnetPrefix" : "subnetPrefix"}`,
        `${own} overlaps ${clash}, which is for pods or services. Choose networks that are apart.`,
      );
    }
  }
  if (rules.isMap("identity") && rules.valid("suppliedObjects")) identityRules(cluster, rules);
  if (rules.valid("kms", "identity", "network")) kmsRules(cluster, rules);
}

function identityRules({ identity, suppliedObjects, topology, kms }: AzureClusterConfig, rules: Rules): void {
  const { issuerURL, signingKey, workloadIdentities: supplied } = identity;
  const keyIsInSecret = suppliedObjects?.includes("signingKey");
  if (issuerURL && !signingKey && !keyIsInSecret)
    rules.refuse(
      "identity.signingKey",
      "is required with issuerURL. Give the issuer's key, or list it in suppliedObjects.",
    );
  if (!issuerURL && keyIsInSecret)
    rules.refuse("identity.issuerURL", "is required when signingKey is in suppliedObjects. Give that key's issuer.");
  if (!supplied || !rules.isMap("identity.workloadIdentities")) return;
  if (rules.valid("topology") && topology !== "Public" && !supplied.controlPlaneOperator)
    rules.refuse("identity.workloadIdentities.controlPlaneOperator", "is required with a private topology. Add it.");
  if (kms && !supplied.kms) rules.refuse("identity.workloadIdentities.kms", "is required with `kms`. Add it.");
}

function kmsRules({ kms, identity, network }: AzureClusterConfig, rules: Rules): void {
  if (!kms?.vaultResourceGroup) return;
  const cause =
    (parseKeyId(kms.keyID).keyVaultType === "ManagedHSM" && "for a Managed HSM, which keeps its own roles") ||
    (!assignsRoles(identity, Boolean(network.resourceGroup)) && "unless identity.assignRoles is true");
  if (cause)
    rules.refuse("kms.vaultResourceGroup", `has no effect ${cause}. Remove it, and grant the access yourself.`);
}

/** Whether the stack renders the operator's manifests, and so can add to them. */
export function installsOperator({ management }: Pick<AzureConfig, "management">): boolean {
  return management.operator.source === "cli" || management.operator.source === "manifests";
}

/** The rules between the `azure` key, the operator and the clusters. */
export function azureStackRules(stack: AzureConfig, rules: Rules): void {
  if (!rules.isMap("azure")) return;
  if (rules.valid("management.operator.source")) operatorRules(stack, rules);
  const claim = claimsOf(rules);
  for (const [key, cluster, at] of entriesAt(stack.clusters, "clusters", rules)) {
    const name = rules.valid(`${at}.name`) ? clusterName(key, cluster) : key;
    placementRules(stack, name, cluster, at, rules);
    if (!rules.valid(`${at}.baseDomain`, `${at}.baseDomainPrefix`)) continue;
    claim(`domain ${clusterDomain(name, cluster)}`, `${at}.baseDomainPrefix`);
    if (rules.valid(`${at}.externalDnsDomain`, "azure.externalDns.domain"))
      hostnameRules(stack, name, cluster, at, rules);
  }
}

function operatorRules(stack: AzureConfig, rules: Rules): void {
  const { azure, management, pullSecret } = stack;
  for (const key of ["externalDns", "privateLink", "scaleFromZero"] as const) {
    if (!azure[key] || installsOperator(stack)) continue;
    rules.refuse(
      `azure.${key}`,
      `is installed with the operator, which \`source: ${management.operator.source}\` leaves to others. Set it up there, and remove this key.`,
    );
  }
  if (azure.scaleFromZero && !azure.location) rules.refuse("azure.location", "is required with scaleFromZero. Add it.");
  if (!azure.externalDns || !rules.isMap("azure.externalDns")) return;
  if (!azure.externalDns.resourceGroup && !azure.dnsZoneResourceGroup)
    rules.refuse("azure.dnsZoneResourceGroup", "is required with externalDns. Name the group that holds its zone.");
  if (!pullSecret && !management.operator.pullSecret)
    rules.refuse(
      "pullSecret",
      "is required with azure.externalDns, whose image is not public. Set it, or pullSecretFile.",
    );
}

function placementRules(stack: AzureConfig, name: string, cluster: AzureClusterConfig, at: string, rules: Rules): void {
  const { azure } = stack;
  if (!cluster.location && !azure.location)
    rules.refuse("azure.location", "is required, unless each cluster has its own. Name a region such as eastus.");
  if (!cluster.publicZoneID && !azure.dnsZoneResourceGroup) {
    rules.refuse(
      "azure.dnsZoneResourceGroup",
      "is required: with or without External DNS, a cluster needs the public zone of its baseDomain. Name that zone's group.",
    );
  }
  if (cluster.publicZoneID && rules.valid(`${at}.publicZoneID`, `${at}.baseDomain`)) {
    const { zoneName } = parseId("dns:Zone", cluster.publicZoneID).names;
    if (!isInZone(cluster.baseDomain, zoneName.toLowerCase()))
      rules.refuse(
        `${at}.publicZoneID`,
        `the zone ${zoneName} does not hold ${cluster.baseDomain}. Name the one that does.`,
      );
  }
  const needsPrivateLink = rules.valid(`${at}.topology`, "management.operator.source") && cluster.topology !== "Public";
  if (needsPrivateLink && stack.management.operator.source === "cli" && !azure.privateLink)
    rules.refuse("azure.privateLink", `is required, since ${at} has \`topology: ${cluster.topology}\`. Add it.`);
  if (
    cluster.kms &&
    rules.valid(`${at}.kms`, "azure.cloud") &&
    parseKeyId(cluster.kms.keyID).suffix !== CLOUDS[azure.cloud].vault
  )
    rules.refuse(`${at}.kms.keyID`, `is not a key of ${azure.cloud}. Correct it, or azure.cloud.`);
  if (!rules.isMap(`${at}.network`)) return;

  for (const key of ["vnetID", "subnetID", "securityGroupID", "privateZoneID", "publicIPID"] as const) {
    const id = rules.valid(`${at}.network.${key}`, "azure.subscriptionID") && cluster.network[key];
    if (id && !sameId(subscriptionOf(id), azure.subscriptionID))
      rules.refuse(`${at}.network.${key}`, "is in another subscription than azure.subscriptionID. Use one for both.");
  }
  // A derived id has one length, whatever the stack is called.
  const infraID = rules.valid(`${at}.infraID`) && (cluster.infraID ?? deriveInfraId("", "", "", name));
  const problem = infraID && nameLengthProblem(name, infraID, cluster.network);
  if (problem) rules.refuse(at, problem);
}

function hostnameRules(stack: AzureConfig, name: string, cluster: AzureClusterConfig, at: string, rules: Rules): void {
  const served = stack.azure.externalDns?.domain;
  const external = cluster.externalDnsDomain ?? served;
  if (!external || external === "none") return;
  const isOwnOperator = rules.valid("management.operator.source") && stack.management.operator.source === "cli";
  const longest = `${cluster.topology === "Public" ? "konnectivity" : "oauth"}-${name}.${external}`;
  const problem =
    shadowProblem(external, [`${name}.${cluster.baseDomain}`, clusterDomain(name, cluster)]) ||
    (served &&
      !isInZone(external, served) &&
      `is outside ${served}, the domain of azure.externalDns. Use one inside it.`) ||
    (!served && isOwnOperator && "needs External DNS, which this stack's operator lacks. Set azure.externalDns.") ||
    (!domain.safeParse(longest).success &&
      `gives ${longest}, which is too long for a DNS name. Shorten the cluster's name.`);
  if (problem) rules.refuse(`${at}.externalDnsDomain`, problem);
}
