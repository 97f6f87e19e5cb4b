import { KeyTable, outsideSpec, refused, rolls, Rows, via } from "../changes/key-table";
import { unlessRemoved } from "../changes/rule";
import type { Configuration, HostedClusterSpec } from "../hypershift/hosted-cluster-api";
import type { JsonObject } from "../input/json";
import type { At } from "../input/paths";
import { parseRelease } from "../input/release";
import type { ClusterValues } from "./inputs";
import type { OidcReferences } from "./oidc";
import { OIDC_OBJECT_ROWS, PRODUCTION_ROWS } from "./production-keys";
import type { PlatformDefaults } from "./settings";

/** The parts of a cluster's spec that name its Secrets and ConfigMaps. */
export interface ObjectReferences extends OidcReferences {
  readonly pullSecret: string;
  readonly sshKey?: string;
  readonly trustBundle?: string;
  readonly etcdKey?: string;
  readonly proxyCa?: string;
  readonly namedCertificates: At<Configuration, "apiServer.servingCerts.namedCertificates">;
  readonly identityProviders: JsonObject[];
}

interface Context {
  readonly objects: ObjectReferences;
  readonly infraID?: string | Promise<string>;
  readonly defaults?: PlatformDefaults;
}

const row = new Rows<HostedClusterSpec, Context>();

const NETWORK_OPERATOR = "operatorConfiguration.clusterNetworkOperator";
const OVN = `${NETWORK_OPERATOR}.ovnKubernetesConfig`;
const ETCD_VOLUME = "etcd.managed.storage.persistentVolume";

const asEntries = (networks: string[] | undefined): { cidr: string }[] | undefined =>
  networks?.map((cidr) => ({ cidr }));
const asCidrs = (entries: { cidr: string }[] | undefined): string[] | undefined => entries?.map(({ cidr }) => cidr);

/** Converts `pausedUntil`, which is a string in the spec but may be a boolean in a stack file. Pools use this too. */
export const PAUSED_UNTIL = {
  write: (until: string | boolean | undefined) => (until ? String(until) : undefined),
  read: (until: string | undefined) => (until === "true" ? true : until === "false" ? undefined : until || undefined),
};

/** The keys of a cluster on every platform. */
export const CLUSTER_KEYS = new KeyTable<ClusterValues, Context>({
  name: outsideSpec(),
  // Under another namespace the checks find no live cluster to compare, so they look for the old one by its marks.
  namespace: outsideSpec("refused"),
  // The domain that the operator fills in is then immutable, so an empty one is left out and never written over it.
  baseDomain: row.converted("dns.baseDomain", "refused", { write: (domain) => domain || undefined }),
  baseDomainPrefix: row.converted("dns.baseDomainPrefix", "refused", {
    write: (prefix) => (prefix === "none" ? "" : prefix),
    read: (prefix) => (prefix === "" ? "none" : prefix),
  }),
  // `checkRelease` decides whether an upgrade is allowed, and each pool forecasts its own roll.
  release: row.converted("release.image", "free", { write: (release) => parseRelease(release).image }),
  infraID: row.converted("infraID", "refused", { write: (_, { infraID }) => infraID }),
  controllerAvailabilityPolicy: row.same("controllerAvailabilityPolicy", refused({ unset: "HighlyAvailable" })),
  infrastructureAvailabilityPolicy: row.same("infrastructureAvailabilityPolicy", "free"),
  fips: row.same("fips", refused({ unset: false })),
  capabilities: row.same("capabilities", "refused"),
  featureSet: row.same(
    "configuration.featureGate.featureSet",
    refused({
      reason: "a feature set can be turned on, but never changed or turned off",
      allows: (live) => !live || live === "Default",
    }),
  ),
  olmCatalogPlacement: row.same("olmCatalogPlacement", refused({ unset: "management" }), { usual: "management" }),
  olmDisableDefaultSources: row.converted("configuration.operatorhub.disableAllDefaultSources", "free", {
    write: (isDisabled) => isDisabled || undefined,
  }),
  networking: {
    networkType: row.same(
      "networking.networkType",
      refused({ reason: "the API accepts the change, and the network then breaks" }),
    ),
    clusterNetwork: row.converted("networking.clusterNetwork", "refused", { write: asEntries, read: asCidrs }),
    serviceNetwork: row.converted("networking.serviceNetwork", "refused", { write: asEntries, read: asCidrs }),
    machineNetwork: row.converted("networking.machineNetwork", "refused", {
      write: (networks, { defaults }) => asEntries(networks ?? defaults?.machineNetwork),
      read: asCidrs,
    }),
    allocateNodeCIDRs: row.converted("networking.allocateNodeCIDRs", "refused", {
      write: (isOn) => (isOn ? "Enabled" : undefined),
      read: (state) => state === "Enabled" || undefined,
    }),
    disableMultiNetwork: row.converted(`${NETWORK_OPERATOR}.disableMultiNetwork`, refused({ unset: false }), {
      write: (isDisabled) => isDisabled || undefined,
    }),
    mtu: row.same(`${OVN}.mtu`, "refused"),
  },
  etcd: {
    size: row.same(`${ETCD_VOLUME}.size`, refused({ unset: "8Gi" })),
    storageClassName: row.same(`${ETCD_VOLUME}.storageClassName`, "refused"),
  },
  nodeSelector: row.same("nodeSelector", "free"),
  tolerations: row.same("tolerations", "free"),
  podLabels: row.same("labels", "free"),
  ...PRODUCTION_ROWS,
  kubeAPIServerDNSName: row.same("kubeAPIServerDNSName", "free"),
  pausedUntil: row.converted("pausedUntil", "free", PAUSED_UNTIL),

  pullSecret: outsideSpec("unsafe without a new `objectNames.pullSecret`: see [Rotation](changing.md#rotation)"),
  objectNames: {
    pullSecret: row.converted("pullSecret.name", "rolls", { write: (_, { objects }) => objects.pullSecret }),
    // Nodes get the SSH key's content, so the name of its Secret is free to change.
    sshKey: outsideSpec(),
    trustBundle: via("additionalTrustBundle"),
    etcdKey: row.converted(
      "secretEncryption.aescbc.activeKey.name",
      refused({ reason: "etcd's data is encrypted with that key" }),
      { write: (_, { objects }) => objects.etcdKey },
    ),
    // The fields of these two keys are in the key table of each platform that uses them.
    cloudCredentials: outsideSpec(),
    signingKey: outsideSpec(),
    ...OIDC_OBJECT_ROWS,
  },
  // rolls.ts compares the SSH key's content separately.
  sshKey: row.converted("sshKey.name", rolls({ unset: "" }), {
    write: (_, { objects }) => objects.sshKey,
    readInto: "objectNames.sshKey",
  }),
  generateSshKey: via("sshKey"),
  additionalTrustBundle: row.converted(
    "additionalTrustBundle.name",
    rolls({ unset: "", reason: "only when it is added, removed or renamed; new content needs a new name too" }),
    { write: (_, { objects }) => objects.trustBundle, readInto: "objectNames.trustBundle" },
  ),
  imageContentSources: row.same("imageContentSources", "rolls"),
  proxy: row.converted(
    "configuration.proxy",
    rolls({ unannounced: true, reason: "but not for new content in `trustedCA`" }),
    {
      write: (proxy, { objects: { proxyCa } }) =>
        proxy && { ...proxy, trustedCA: proxyCa ? { name: proxyCa } : undefined },
      read: (proxy) => ({
        httpProxy: proxy?.httpProxy || undefined,
        httpsProxy: proxy?.httpsProxy || undefined,
        noProxy: proxy?.noProxy || undefined,
      }),
    },
  ),
  apiCertificates: row.converted("configuration.apiServer.servingCerts.namedCertificates", "free", {
    write: (_, { objects }) => objects.namedCertificates,
    read: false,
  }),
  identityProviders: row.converted("configuration.oauth.identityProviders", "free", {
    write: (_, { objects }) => objects.identityProviders,
    read: false,
  }),

  labels: outsideSpec(),
  annotations: outsideSpec(),
  cleanupCloudResources: outsideSpec(),
  protect: outsideSpec(),
  adopt: outsideSpec(),
  madeBy: outsideSpec(),
  restoreFrom: outsideSpec(),
  onRemove: outsideSpec(),
  suppliedObjects: outsideSpec(),
  ingress: outsideSpec(),
  access: outsideSpec(),
  operators: outsideSpec("free; removing one uninstalls it, and leaves its namespace and CRDs"),
  manifests: outsideSpec("free; removing an object deletes it, unless it is a namespace or a CRD"),
  manifestsBeforeNodes: outsideSpec("as for `manifests`"),

  overrides: [
    row.overridden("secretEncryption", refused({ allows: unlessRemoved })),
    row.overridden("platform.type", "refused"),
    row.overridden("services", "refused"),
    row.overridden("clusterID", "refused"),
    row.overridden("issuerURL", refused({ unset: "https://kubernetes.default.svc" })),
    row.overridden("dns.publicZoneID", "refused"),
    row.overridden("dns.privateZoneID", "refused"),
    row.overridden("networking.apiServer.advertiseAddress", "refused"),
    row.overridden("networking.apiServer.port", "refused"),
    row.overridden("etcd.managementType", "refused"),
    row.overridden("etcd.managed.storage.restoreSnapshotURL", "refused"),
    row.overridden("etcd.managed.shards", "refused"),
    row.overridden("etcd.unmanaged.shards", "refused"),
    row.overridden("configuration.ingress.domain", "refused"),
    row.overridden("configuration.apiServer.tlsAdherence", refused({ allows: unlessRemoved })),
    row.overridden(OVN, refused({ allows: unlessRemoved })),
    row.overridden(`${OVN}.v4InternalSubnet`, "refused"),
    row.overridden(`${OVN}.v6InternalSubnet`, "refused"),
    row.overridden(`${OVN}.ipv6`, refused({ allows: unlessRemoved })),
    row.overridden(`${OVN}.ipv6.internalJoinSubnet`, "refused"),
    row.overridden(`${OVN}.ipv6.internalTransitSwitchSubnet`, "refused"),
    row.overridden("configuration.image", rolls({ unannounced: true })),
    row.overridden(
      "configuration.apiServer.tlsSecurityProfile",
      rolls({
        unannounced: true,
        uncertain: true,
        fromRelease: "4.23",
        reason: "only pools of release 4.23 or later, under an operator newer than v0.1.81",
      }),
    ),
  ],
});
