import { hostnamesOf } from "./publishing";
import { type CloudName, CLOUDS, DEFAULT_CLOUD } from "./settings";
import { Invalid } from "../../components/input/invalid";
import { valueAt } from "../../components/input/json";
import type { KubeObject } from "../../components/kubernetes/objects";
import { listAt } from "../../cli/adopt/keys";
import { clientIdsOf, convertAzure } from "./convert";
import type { CliPlatform, PlatformAdoption } from "../../components/platform/cli";

const KMS = "secretEncryption.kms.azure";

function keyIdOf({ spec }: KubeObject, cloud: CloudName): string | undefined {
  const [vault, name, version] = ["keyVaultName", "keyName", "keyVersion"].map(
    (part) => valueAt(spec, `${KMS}.activeKey.${part}`) as string | undefined,
  );
  const service = valueAt(spec, `${KMS}.keyVaultType`) === "ManagedHSM" ? "managedhsm" : "vault";
  return vault && `https://${vault}.${service}.${CLOUDS[cloud].vault}/keys/${name}/${version}`;
}

const adopt: PlatformAdoption = {
  type: "Azure",
  cluster({ live, stack, cluster, supply, note }) {
    const { spec, metadata } = live;
    const at = (path: string): unknown => valueAt(spec, `platform.azure.${path}`);
    const identities = at("azureAuthenticationConfig.workloadIdentities");
    const cloud = (at("cloud") ?? DEFAULT_CLOUD) as CloudName;
    if (!identities)
      throw new Invalid(`${metadata.name} has no workload identities. A stack runs only self-managed clusters.`);
    if (!(cloud in CLOUDS))
      throw new Invalid(`${metadata.name} is in ${cloud}. A stack runs in ${Object.keys(CLOUDS).join(", ")}.`);
    const apiPrefix = `api-${metadata.name}.`;
    const oauth = listAt(spec, "services")?.find(({ service }) => service === "OAuthServer");
    stack.azure = {
      subscriptionID: at("subscriptionID"),
      tenantID: at("tenantID"),
      cloud: cloud === DEFAULT_CLOUD ? undefined : cloud,
    };
    Object.assign(cluster, {
      location: at("location"),
      publicZoneID: valueAt(spec, "dns.publicZoneID"),
      topology: at("topology"),
      privateLink: at("private.privateLink"),
      externalDnsDomain: hostnamesOf(live)
        .find((hostname) => hostname.startsWith(apiPrefix))
        ?.slice(apiPrefix.length),
      oauthPublishing: valueAt(oauth, "servicePublishingStrategy.type"),
      network: {
        resourceGroup: at("resourceGroup"),
        vnetID: at("vnetID"),
        subnetID: at("subnetID"),
        securityGroupID: at("securityGroupID"),
        privateZoneID: valueAt(spec, "dns.privateZoneID"),
        loadBalancer: "existing",
      },
      identity: {
        issuerURL: spec?.issuerURL,
        workloadIdentities: clientIdsOf(identities, valueAt(spec, `${KMS}.workloadIdentity.clientID`)),
      },
      kms: { keyID: keyIdOf(live, cloud) },
    });
    supply("signingKey", valueAt(spec, "serviceAccountSigningKey.name"));
    note(
      "the cluster's groups, network, issuer and identities are supplied: deleting the cluster leaves them in Azure.",
    );
  },
  pool({ spec }, { live }) {
    const at = (path: string): unknown => valueAt(spec, `platform.azure.${path}`);
    const { imageGeneration, ...marketplace } = (at("image.azureMarketplace") ?? {}) as Record<string, unknown>;
    return {
      vmSize: at("vmSize"),
      availabilityZone: at("availabilityZone"),
      subnetID: at("subnetID") === valueAt(live.spec, "platform.azure.subnetID") ? undefined : at("subnetID"),
      marketplace,
      imageGeneration,
      imageID: at("image.imageID"),
      osDisk: at("osDisk"),
      encryptionAtHost: at("encryptionAtHost"),
      diagnostics: {
        storageAccountType: at("diagnostics.storageAccountType"),
        storageAccountURI: at("diagnostics.userManaged.storageAccountURI"),
      },
    };
  },
};

export const azure: CliPlatform = { convert: convertAzure, adopt };
