import type { z } from "zod";
import { managersOf } from "../../components/changes/compare";
import { checkEndpoints } from "../../components/hosted-cluster/endpoint-checks";
import type { Attachment, ClusterPlatform } from "../../components/hosted-cluster/platform";
import { warning } from "../../components/input/concerns";
import { valueAt, withoutEmpty, mapValues } from "../../components/input/json";
import { section, type Section } from "../../components/input/schema";
import type { KubeObject } from "../../components/kubernetes/objects";
import { isPulumi } from "../../components/management/marks";
import { lacksRoutes } from "../../components/management/requirements";
import type { PoolPlatform } from "../../components/node-pool/platform";
import { poolShape } from "../../components/node-pool/settings";
import { allReady, parseSettings } from "../../components/run/component";
import { reportConcerns } from "../../components/run/concerns";
import type { Report } from "../../components/run/scope";
import type { AzureIdentity } from "./azure-identity";
import type { AzureNetwork } from "./azure-network";
import { AZURE_CLUSTER_RULES, AZURE_POOL_RULES } from "./change-rules";
import { azureClusterConcerns, azurePoolConcerns } from "./concerns";
import type { ExternalDns } from "./external-dns";
import type { OperatorOrigin } from "./floors";
import { parseId, sameId } from "./ids";
import { describeLink, linksOfPool } from "./linked-roles";
import { AZURE_POOL_LIMITS, machineRules, type MachineSettings, machineShape, machineSpec } from "./machine-settings";
import { vnetIdOfSubnet } from "./network-settings";
import { newerFields } from "./newer-fields";
import { lacksExternalDns, lacksPrivateLink } from "./operator-checks";
import { privateSpec, publishingRules, publishingShape, servicesOf, shadowProblem } from "./publishing";
import { DEFAULT_CLOUD } from "./settings";
import { SIGNING_KEY_ENTRY } from "./signing-key";
import { checkNatSubnet, suppliedSubnetConcerns } from "./subnet-checks";
import { zoneIdForSpec } from "./zone-ids";

const clusterSchema: Section<typeof publishingShape> = section(publishingShape, publishingRules);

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

/** The `platform` of a HostedCluster on Azure. Give that cluster the network's name, namespace and infra id. */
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
  const { controlPlaneOperator, ...identities } = mapValues(identity.clientIds, (clientID) => clientID && { clientID });
  const azure = {
    subscriptionID: cloud.subscriptionID,
    tenantID: cloud.tenantID,
    cloud: cloud.cloudName === DEFAULT_CLOUD ? undefined : cloud.cloudName,
    location,
    resourceGroup: layout.group.names.resourceGroupName,
    vnetID: layout.vnet.id,
    subnetID: layout.subnet.id,
    securityGroupID: layout.securityGroup.id,
    topology: isPrivate ? settings.topology : unlessLeftOut("topology", settings.topology),
    private: privateSpec(settings, cloud.subscriptionID),
    azureAuthenticationConfig: {
      azureAuthenticationConfigType: "WorkloadIdentities",
      workloadIdentities: {
        ...identities,
        controlPlaneOperator:
          isPrivate || identity.isSupplied
            ? controlPlaneOperator
            : unlessLeftOut("controlPlaneOperator", controlPlaneOperator),
      },
    },
  };
  const secretEncryption = kms && {
    type: "kms",
    kms: {
      provider: "Azure",
      azure: {
        activeKey: kms.activeKey,
        keyVaultType: kms.keyVaultType === "KeyVault" ? unlessLeftOut("keyVaultType", "KeyVault") : kms.keyVaultType,
        workloadIdentity: { clientID: kms.clientId },
      },
    },
  };
  const dns = {
    publicZoneID: zoneIdForSpec(network, "publicZoneID", layout.publicZone.id),
    privateZoneID: zoneIdForSpec(network, "privateZoneID", layout.privateZone.id),
  };
  const services = network.existing.then((existing) =>
    servicesOf(clusterName, settings, externalDns?.domain, existing),
  );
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
    spec: (nameOf) =>
      withoutEmpty({
        issuerURL: identity.issuerURL,
        serviceAccountSigningKey: { name: nameOf(signingSecret) },
        dns,
        services,
        platform: { type: "Azure", azure },
        secretEncryption,
      }),
    rules: AZURE_CLUSTER_RULES,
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
      // The names hold no namespace, so a cluster of the same name in another one would have them too.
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

const poolSchema: Section<typeof machineShape & Pick<typeof poolShape, "arch">> = section(
  { ...machineShape, arch: poolShape.arch },
  machineRules,
);

export interface AzurePoolArgs extends Readonly<z.input<typeof poolSchema>> {
  /** The cluster's network. */
  readonly network: AzureNetwork;
  /**
   * The cluster's identities. They get a role on an image or an encryption set that lies outside the cluster's groups.
   * @default none: you grant those roles
   */
  readonly identity?: AzureIdentity;
  /**
   * As for `azureCluster`.
   * @default none
   */
  readonly operator?: OperatorOrigin;
}

/** The `platform` of a NodePool on Azure. Give that pool the same `arch`. */
export function azurePool({ network, identity, operator, ...args }: AzurePoolArgs): PoolPlatform {
  const settings = parseSettings(poolSchema, args, "azurePool");
  const { cloud, layout, management } = network;
  return {
    spec: machineSpec(settings, layout.subnet.id),
    limits: AZURE_POOL_LIMITS,
    rules: AZURE_POOL_RULES,
    uses: identity?.linkedRoles.forPool(settings),
    concerns: (pool) => [
      ...azurePoolConcerns(pool, operator),
      ...(identity ? [] : linksOfPool(network, settings)).map((link) =>
        warning("", `${describeLink(link)}. Grant it, or give azurePool the cluster's \`identity\`.`),
      ),
    ],
    check(key, existing) {
      void management.check(key, "its image", async (report) =>
        checkImageChange(settings, await existing, key, report),
      );
      const { subnetID } = settings;
      if (!subnetID || sameId(subnetID, layout.subnet.id)) return;
      void cloud.inspect(key, "its subnet", async (report) => {
        if (!sameId(vnetIdOfSubnet(subnetID), layout.vnet.id))
          report.error(`${key}.subnetID`, `is not in the cluster's VNet ${layout.vnet.id}. Name one that is.`);
        else if (!(await existing) && !(await cloud.find(parseId("network:Subnet", subnetID))))
          report.error(`${key}.subnetID`, `${subnetID} does not exist. Create it, or correct this key.`);
      });
    },
  };
}

const MARKETPLACE = "platform.azure.image.azureMarketplace";

/** The operator writes the release's image into a pool that names none, and that then stays. */
function checkImageChange(settings: MachineSettings, pool: KubeObject | undefined, key: string, report: Report): void {
  if (!pool || settings.marketplace || !valueAt(pool.spec, `${MARKETPLACE}.sku`)) return;
  const generation = valueAt(pool.spec, `${MARKETPLACE}.imageGeneration`) ?? "Gen2";
  if (managersOf(pool, `${MARKETPLACE}.sku`).every(isPulumi)) {
    if (!settings.imageID)
      report.warn(`${key}.marketplace`, "without it the pool takes the release's image, which may replace its nodes.");
  } else if (settings.imageID || (settings.imageGeneration ?? "Gen2") !== generation) {
    report.error(
      `${key}.${settings.imageID ? "imageID" : "imageGeneration"}`,
      "cannot change, since the operator has written its choice of image into this pool. Add a new pool and then remove this one.",
    );
  }
}
