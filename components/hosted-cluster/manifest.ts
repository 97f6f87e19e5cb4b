import type { Input } from "@pulumi/pulumi";
import {
  clusterField,
  type HostedClusterSpec,
  type PublishedService,
  type PublishingStrategy,
  type Reference,
} from "../hypershift/hosted-cluster-api";
import { labelFor } from "../hypershift/names";
import { sha256 } from "../input/digest";
import { deepMerge, type JsonObject, mapValues, withoutEmpty } from "../input/json";
import { HOSTED_CLUSTER, type Manifest } from "../kubernetes/objects";
import { IDENTITY_PROVIDER_TYPES } from "./access-settings";
import type { ClusterValues } from "./inputs";
import { oidcReferences } from "./oidc";
import type { Attachment, ClusterPlatform } from "./platform";
import { CLUSTER_KEYS, type ObjectReferences } from "./spec-keys";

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

/** Adds an object to those that the cluster refers to, and gives its name. */
type Refer = (attachment: Attachment) => string;

/** The HostedCluster and every object that it refers to. Generated keys get their content from the component. */
export function planCluster(
  name: string,
  settings: ClusterValues,
  platform: ClusterPlatform,
  infraID: string | Promise<string> | undefined = settings.infraID,
): ClusterPlan {
  const attachments = new Map<string, NamedAttachment>();
  const refer: Refer = (attachment) => {
    const { role, suffix } = attachment;
    const chosen: Record<string, string | undefined> = settings.objectNames ?? {};
    const objectName = chosen[role] ?? `${name}-${suffix}`;
    attachments.set(suffix, { ...attachment, name: objectName, supplied: isSupplied(settings, role) });
    return objectName;
  };
  platform.attachments?.forEach(refer);
  const platformSpec = platform.spec(refer);
  const objects = {
    ...keyReferences(settings, platform, refer),
    ...configurationReferences(settings, refer),
    ...oidcReferences(settings, refer),
  };
  const fixed: HostedClusterSpec = {
    etcd: { managementType: "Managed", managed: { storage: { type: "PersistentVolume" } } },
    secretEncryption: objects.etcdKey ? { type: "aescbc" } : undefined,
  };
  const ofKeys = CLUSTER_KEYS.write(settings, { objects, infraID, defaults: platform.defaults });
  const spec = deepMerge(withoutEmpty(deepMerge(fixed, ofKeys)), platformSpec);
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
        annotations: { ...settings.annotations, ...platform.annotations, ...cleanup, ...ingressAnnotations(settings) },
      },
      spec: deepMerge(spec, settings.overrides),
    },
  };
}

/** With these, the checks know a cluster's ingress without contacting it, also that of another stack. */
export const INGRESS_ADDRESS_ANNOTATION = "pulumi-hypershift/ingress-address";
export const INGRESS_CERTIFICATE_ANNOTATION = "pulumi-hypershift/ingress-certificate-sha256";

function ingressAnnotations({ ingress: { address, certificate } = {} }: ClusterValues): Record<string, string> {
  return {
    ...(address && { [INGRESS_ADDRESS_ANNOTATION]: address }),
    ...(certificate && { [INGRESS_CERTIFICATE_ANNOTATION]: sha256(certificate) }),
  };
}

function isSupplied({ suppliedObjects = [] }: ClusterValues, role: string): boolean {
  return suppliedObjects.some((supplied) => supplied === role);
}

function keyReferences(
  settings: ClusterValues,
  platform: ClusterPlatform,
  refer: Refer,
): Pick<ObjectReferences, "pullSecret" | "sshKey" | "trustBundle" | "etcdKey"> {
  const { pullSecret, sshKey, generateSshKey, additionalTrustBundle } = settings;
  const entry = (key: string, value: Input<string> | false | undefined): Attachment["data"] =>
    value ? { [key]: value } : undefined;
  const ifUsed = (wanted: unknown, attachment: Attachment): string | undefined =>
    wanted || isSupplied(settings, attachment.role) ? refer(attachment) : undefined;
  const etcdKey: Attachment = {
    role: "etcdKey",
    suffix: "etcd-encryption-key",
    kind: "Secret",
    type: "Opaque",
    irreplaceable: true,
  };
  // An adopted cluster may use a key service, or no encryption at all.
  const keyRemoved = (["secretEncryption", "secretEncryption.aescbc"] as const).some(
    (path) => clusterField(settings.overrides, path) === null,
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
    trustBundle: ifUsed(additionalTrustBundle, {
      role: "trustBundle",
      suffix: "user-ca-bundle",
      kind: "ConfigMap",
      data: entry("ca-bundle.crt", additionalTrustBundle),
    }),
    etcdKey: platform.encryptsSecrets || keyRemoved ? undefined : refer(etcdKey),
  };
}

function configurationReferences(
  settings: ClusterValues,
  refer: Refer,
): Pick<ObjectReferences, "proxyCa" | "namedCertificates" | "identityProviders"> {
  const { proxy, identityProviders = {}, apiCertificates = {} } = settings;
  const attach = (kind: Attachment["kind"], suffix: string, data: Attachment["data"], type?: string): Reference => ({
    name: refer({ role: suffix, suffix, kind, type, data }),
  });
  // Sorted, since the order of a map in a stack file must not matter.
  const byName = <T>(map: Record<string, T>): [string, T][] => Object.entries(map).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    proxyCa: proxy?.trustedCA && attach("ConfigMap", "proxy-ca", { "ca-bundle.crt": proxy.trustedCA }).name,
    namedCertificates: byName(apiCertificates).map(([name, { names, certificate, privateKey }]) => ({
      names,
      servingCertificate: attach(
        "Secret",
        `api-${name}`,
        { "tls.crt": certificate, "tls.key": privateKey },
        "kubernetes.io/tls",
      ),
    })),
    identityProviders: byName(identityProviders).map(([name, { mappingMethod, ...kinds }]) => {
      const [kind, values] = Object.entries(kinds).find(([, given]) => given) as [keyof typeof kinds, JsonObject];
      const referred = mapValues(values, (value, key) => {
        const { objectKind, entry } = IDENTITY_OBJECTS[key] ?? {};
        if (!objectKind || !entry || value === undefined) return value;
        return attach(objectKind, `idp-${labelFor(name)}-${key.toLowerCase()}`, { [entry]: value as Input<string> });
      });
      return { name, mappingMethod, type: IDENTITY_PROVIDER_TYPES[kind], [kind]: referred };
    }),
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
export function publishedServices(strategies: Record<string, PublishingStrategy>): PublishedService[] {
  return Object.entries(strategies)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([service, servicePublishingStrategy]) => ({ service, servicePublishingStrategy }));
}
