import type { z } from "zod";
import { lacksExternalDns } from "../../components/dns/external-dns";
import { checkEndpoints } from "../../components/hosted-cluster/endpoint-checks";
import type { Attachment, ClusterPlatform } from "../../components/hosted-cluster/platform";
import { deepMerge, mapValues, withoutEmpty } from "../../components/input/json";
import type { Later } from "../../components/input/paths";
import { section, type Section } from "../../components/input/schema";
import { lacksRoutes } from "../../components/management/requirements";
import { allReady, parseSettings } from "../../components/run/component";
import { reportConcerns } from "../../components/run/concerns";
import type { Report } from "../../components/run/scope";
import type { AzureIdentity } from "./azure-identity";
import type { AzureNetwork } from "./azure-network";
import { AZURE_BACKUP } from "./backup";
import { azureClusterConcerns } from "./concerns";
import type { ExternalDns } from "./external-dns";
import type { OperatorOrigin } from "./floors";
import { newerFields } from "./newer-fields";
import { lacksPrivateLink } from "./operator-checks";
import { privateSpec, publishingShape, servicesOf, shadowProblem, validatePublishing } from "./publishing";
import { SIGNING_KEY_ENTRY } from "./signing-key";
import { AZURE_NEWER_FIELDS, type AzureClusterSpec, hasPrivateTopology } from "./spec";
import { AZURE_CLUSTER_KEYS, type ResolvedCluster } from "./spec-keys";
import { checkNatSubnet, suppliedSubnetConcerns } from "./subnet-checks";
import { zoneIdForSpec } from "./zone-ids";

const clusterSchema: Section<typeof publishingShape> = section(publishingShape, validatePublishing);

const FIXED_SPEC: AzureClusterSpec = {
  platform: {
    type: "Azure",
    azure: { azureAuthenticationConfig: { azureAuthenticationConfigType: "WorkloadIdentities" } },
  },
};

export interface AzureClusterArgs extends Readonly<z.input<typeof clusterSchema>> {
  /** The cluster's network. */
  readonly network: AzureNetwork;
  /** The cluster's issuer and identities. */
  readonly identity: AzureIdentity;
  /**
   * The External DNS that this program installs. A new cluster is published under its domain.
   * @default none
   */
  readonly externalDns?: Pick<ExternalDns, "domain">;
  /**
   * Whether this program installs the operator with `privateLinkSupport`.
   * @default false: a private cluster is refused unless the running operator has it
   */
  readonly installsPrivateLink?: boolean;
  /**
   * The operator that this program installs, as `{ image }`. A feature that its tag is too old for is refused.
   * @default none: the management cluster's CRD decides
   */
  readonly operator?: OperatorOrigin;
}

/**
 * The `platform` of a HostedCluster on Azure. Give that cluster the network's claim, or else the same name, namespace
 * and infra id as the network.
 */
export function azureCluster({
  network,
  identity,
  externalDns,
  installsPrivateLink,
  operator,
  ...args
}: AzureClusterArgs): ClusterPlatform {
  const settings = parseSettings(clusterSchema, args, network.key);
  const { cloud, layout } = network;
  const { clusterName, location, domain } = network.settings;
  const { kms, signingKey } = identity;
  const signingSecret: Attachment = {
    role: "signingKey",
    suffix: "signing-key",
    kind: "Secret",
    irreplaceable: true,
    data: signingKey && { [SIGNING_KEY_ENTRY]: signingKey },
  };
  const isPrivate = settings.topology !== "Public";
  const unlessLeftOut = newerFields(network, operator);
  const { controlPlaneOperator, ...identities } = mapValues(identity.clientIds, (clientID) =>
    clientID ? { clientID } : undefined,
  );
  const services = network.existing.then((existing) =>
    servicesOf(clusterName, settings, externalDns?.domain, existing),
  );
  const keys = {
    location,
    azure: { subscriptionID: cloud.subscriptionID, tenantID: cloud.tenantID, cloud: cloud.cloudName },
  };
  const resolved: Omit<ResolvedCluster, "signingSecret"> = {
    layout,
    publicZoneID: zoneIdForSpec(network, "publicZoneID", layout.publicZone.id),
    privateZoneID: zoneIdForSpec(network, "privateZoneID", layout.privateZone.id),
    issuerURL: identity.issuerURL,
    identities: {
      ...identities,
      controlPlaneOperator:
        isPrivate || identity.isSupplied
          ? controlPlaneOperator
          : (unlessLeftOut("controlPlaneOperator", controlPlaneOperator) as Later<{ clientID: string }>),
    },
    topology: isPrivate ? settings.topology : unlessLeftOut("topology", settings.topology),
    private: privateSpec(settings, cloud.subscriptionID),
    services,
    kms: kms && {
      activeKey: kms.activeKey,
      keyVaultType: kms.keyVaultType === "KeyVault" ? unlessLeftOut("keyVaultType", "KeyVault") : kms.keyVaultType,
      clientID: kms.clientId,
    },
  };
  const choices = {
    ...settings,
    clusterName,
    network: network.settings,
    keyVaultType: kms?.keyVaultType,
    operator,
    defaultDomain: externalDns?.domain,
  };
  if (settings.privateLink?.natSubnetID) checkNatSubnet(network, settings.privateLink.natSubnetID);

  return {
    spec(nameOf) {
      const ofKeys = AZURE_CLUSTER_KEYS.write(keys, { ...resolved, signingSecret: nameOf(signingSecret) });
      return withoutEmpty(deepMerge(FIXED_SPEC, ofKeys));
    },
    newerFields: AZURE_NEWER_FIELDS,
    backup: AZURE_BACKUP,
    advisoryConditions: ["ValidAzureKMSConfig"],
    isPrivate: hasPrivateTopology,
    rules: AZURE_CLUSTER_KEYS.rules,
    needs: allReady(network.ready, identity.ready),
    parts: [network],
    encryptsSecrets: Boolean(kms),
    concerns: (cluster) => azureClusterConcerns(cluster, choices),
    async checkNew(live, report, key, cluster) {
      if (cluster) reportConcerns(await suppliedSubnetConcerns(network, cluster), true, report);
      const external = settings.externalDnsDomain ?? externalDns?.domain ?? "none";
      const found = (level: keyof Report, at: string, problem: string | false | undefined): void =>
        problem ? report[level](at, problem) : undefined;
      found("error", "management", await lacksRoutes(live));
      found("error", `${key}.externalDnsDomain`, shadowProblem(external, [domain]));
      // The host names do not include the namespace, so a cluster of the same name in another namespace would clash.
      const atDomain: Report = { ...report, error: (_, message) => report.error(`${key}.externalDnsDomain`, message) };
      if (!cluster?.overrides?.services) await checkEndpoints(live, atDomain, key, await services);
      found(
        "warn",
        `${key}.externalDnsDomain`,
        external !== "none" && !externalDns && (await lacksExternalDns(live, external)),
      );
      found("error", `${key}.topology`, isPrivate && !installsPrivateLink && (await lacksPrivateLink(live)));
    },
  };
}
