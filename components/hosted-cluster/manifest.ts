import type { Input } from "@pulumi/pulumi";
import { deepMerge, type JsonObject, mapValues, valueAt, withoutEmpty } from "../input/json";
import { parseRelease } from "../input/release";
import { HOSTED_CLUSTER, type Manifest } from "../kubernetes/objects";
import { IDENTITY_PROVIDER_TYPES } from "./access-settings";
import { labelFor } from "../hypershift/names";
import type { Attachment, ClusterPlatform } from "./platform";
import type { ClusterSettings } from "./settings";

export const CLEANUP_ANNOTATION = "hypershift.openshift.io/cleanup-cloud-resources";

export const SSH_KEY_ENTRY = "id_rsa.pub";

export interface ClusterPlan {
  readonly manifest: Manifest & { spec: JsonObject };
  readonly attachments: readonly NamedAttachment[];
}

export interface NamedAttachment extends Attachment {
  readonly name: string;
  readonly supplied: boolean;
}

type Refer = (attachment: Attachment) => { name: string };

/** The HostedCluster and every object that it refers to. Generated keys get their content from the component. */
export function planCluster(
  name: string,
  settings: ClusterSettings,
  platform: ClusterPlatform,
  infraID: string | Promise<string> | undefined = settings.infraID,
): ClusterPlan {
  const attachments = new Map<string, NamedAttachment>();
  const refer: Refer = (attachment) => {
    const { role, suffix } = attachment;
    const chosen: Record<string, string | undefined> = settings.objectNames ?? {};
    const objectName = chosen[role] ?? `${name}-${suffix}`;
    attachments.set(suffix, { ...attachment, name: objectName, supplied: isSupplied(settings, role) });
    return { name: objectName };
  };
  platform.attachments?.forEach(refer);
  const platformSpec = platform.spec((attachment) => refer(attachment).name);
  const spec = deepMerge({ ...withoutEmpty(commonSpec(settings, platform, refer)), infraID }, platformSpec);
  const cleanup = settings.cleanupCloudResources && { [CLEANUP_ANNOTATION]: "true" };
  return {
    attachments: [...attachments.values()],
    manifest: {
      apiVersion: HOSTED_CLUSTER.apiVersion,
      kind: HOSTED_CLUSTER.kind,
      metadata: {
        name,
        namespace: settings.namespace,
        labels: settings.labels,
        annotations: { ...settings.annotations, ...cleanup },
      },
      spec: deepMerge(spec, settings.overrides),
    },
  };
}

function isSupplied({ suppliedObjects = [] }: ClusterSettings, role: string): boolean {
  return suppliedObjects.some((supplied) => supplied === role);
}

function commonSpec(settings: ClusterSettings, platform: ClusterPlatform, refer: Refer): JsonObject {
  const { baseDomain, baseDomainPrefix, etcd, networking } = settings;
  const cidrs = (networks: string[] | undefined): object[] | undefined => networks?.map((cidr) => ({ cidr }));
  return {
    ...objectReferences(settings, platform, refer),
    release: { image: parseRelease(settings.release).image },
    dns: { baseDomain, baseDomainPrefix: baseDomainPrefix === "none" ? "" : baseDomainPrefix },
    controllerAvailabilityPolicy: settings.controllerAvailabilityPolicy,
    infrastructureAvailabilityPolicy: settings.infrastructureAvailabilityPolicy,
    fips: settings.fips,
    capabilities: settings.capabilities,
    networking: {
      networkType: networking.networkType,
      clusterNetwork: cidrs(networking.clusterNetwork),
      serviceNetwork: cidrs(networking.serviceNetwork),
      machineNetwork: cidrs(networking.machineNetwork ?? platform.defaults?.machineNetwork),
      allocateNodeCIDRs: networking.allocateNodeCIDRs ? "Enabled" : undefined,
    },
    operatorConfiguration: {
      clusterNetworkOperator: {
        disableMultiNetwork: networking.disableMultiNetwork || undefined,
        ovnKubernetesConfig: { mtu: networking.mtu },
      },
    },
    etcd: { managementType: "Managed", managed: { storage: { type: "PersistentVolume", persistentVolume: etcd } } },
    nodeSelector: settings.nodeSelector,
    tolerations: settings.tolerations,
    labels: settings.podLabels,
    olmCatalogPlacement: settings.olmCatalogPlacement,
    imageContentSources: settings.imageContentSources,
    kubeAPIServerDNSName: settings.kubeAPIServerDNSName,
    pausedUntil: settings.pausedUntil ? String(settings.pausedUntil) : undefined,
    configuration: configuration(settings, refer),
  };
}

function objectReferences(settings: ClusterSettings, platform: ClusterPlatform, refer: Refer): JsonObject {
  const { pullSecret, sshKey, generateSshKey, additionalTrustBundle } = settings;
  const entry = (key: string, value: Input<string> | false | undefined): Attachment["data"] =>
    value ? { [key]: value } : undefined;
  const ifUsed = (wanted: unknown, attachment: Attachment): object | undefined =>
    wanted || isSupplied(settings, attachment.role) ? refer(attachment) : undefined;
  const etcdKey: Attachment = {
    role: "etcdKey",
    suffix: "etcd-encryption-key",
    kind: "Secret",
    type: "Opaque",
    irreplaceable: true,
  };
  // An adopted cluster may use a key service, or no encryption at all.
  const keyRemoved = ["secretEncryption", "secretEncryption.aescbc"].some(
    (path) => valueAt(settings.overrides, path) === null,
  );
  return {
    pullSecret: refer({
      role: "pullSecret",
      suffix: "pull-secret",
      kind: "Secret",
      data: entry(".dockerconfigjson", pullSecret),
    }),
    sshKey: ifUsed(sshKey || generateSshKey, {
      role: "sshKey",
      suffix: "ssh-key",
      kind: "Secret",
      data: entry(SSH_KEY_ENTRY, sshKey),
    }),
    additionalTrustBundle: ifUsed(additionalTrustBundle, {
      role: "trustBundle",
      suffix: "user-ca-bundle",
      kind: "ConfigMap",
      data: entry("ca-bundle.crt", additionalTrustBundle),
    }),
    secretEncryption:
      platform.encryptsSecrets || keyRemoved ? undefined : { type: "aescbc", aescbc: { activeKey: refer(etcdKey) } },
  };
}

function configuration(settings: ClusterSettings, refer: Refer): JsonObject {
  const { featureSet, olmDisableDefaultSources, proxy, identityProviders = {}, apiCertificates = {} } = settings;
  const attach = (kind: Attachment["kind"], suffix: string, data: Attachment["data"], type?: string): object =>
    refer({ role: suffix, suffix, kind, type, data });
  // Sorted, since the order of a map in a stack file must not matter.
  const byName = <T>(map: Record<string, T>): [string, T][] => Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    featureGate: { featureSet },
    operatorhub: { disableAllDefaultSources: olmDisableDefaultSources || undefined },
    proxy: proxy && {
      ...proxy,
      trustedCA: proxy.trustedCA && attach("ConfigMap", "proxy-ca", { "ca-bundle.crt": proxy.trustedCA }),
    },
    apiServer: {
      servingCerts: {
        namedCertificates: byName(apiCertificates).map(([name, { names, certificate, privateKey }]) => ({
          names,
          servingCertificate: attach(
            "Secret",
            `api-${name}`,
            { "tls.crt": certificate, "tls.key": privateKey },
            "kubernetes.io/tls",
          ),
        })),
      },
    },
    oauth: {
      identityProviders: byName(identityProviders).map(([name, { mappingMethod, ...kinds }]) => {
        const [kind, values] = Object.entries(kinds).find(([, given]) => given) as [keyof typeof kinds, JsonObject];
        const referred = mapValues(values, (value, key) => {
          const { objectKind, entry } = IDENTITY_OBJECTS[key] ?? {};
          if (!objectKind || !entry || value === undefined) return value;
          return attach(objectKind, `idp-${labelFor(name)}-${key.toLowerCase()}`, { [entry]: value as Input<string> });
        });
        return { name, mappingMethod, type: IDENTITY_PROVIDER_TYPES[kind], [kind]: referred };
      }),
    },
  };
}

/** The values of an identity provider that OpenShift reads from an object, and the entry that it reads. */
const IDENTITY_OBJECTS: Record<string, { objectKind: Attachment["kind"]; entry: string }> = {
  fileData: { objectKind: "Secret", entry: "htpasswd" },
  clientSecret: { objectKind: "Secret", entry: "clientSecret" },
  bindPassword: { objectKind: "Secret", entry: "bindPassword" },
  ca: { objectKind: "ConfigMap", entry: "ca.crt" },
};

/** The `services` of a spec, from each service's publishing strategy, in the CLI's order. */
export function publishedServices(strategies: Record<string, JsonObject>): JsonObject[] {
  return Object.keys(strategies)
    .sort()
    .map((service) => ({ service, servicePublishingStrategy: strategies[service] }));
}
