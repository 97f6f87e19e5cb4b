import type { z } from "zod";
import { validateGuest } from "../guest/plan";
import { guestShape } from "../guest/settings";
import { clusterNameProblem } from "../hypershift/names";
import { cidr, cidrsOverlap, isInNetwork, isIpv6, MOST_COMPARED_NETWORKS } from "../input/addresses";
import { certificates, pullSecret, sshKeyOrNone } from "../input/credentials";
import * as fields from "../input/fields";
import { Invalid, show } from "../input/invalid";
import { release } from "../input/release";
import {
  field,
  fileFor,
  listOf,
  mapOf,
  optional,
  required,
  section,
  type Section,
  type Validator,
  withDefault,
} from "../input/schema";
import { size } from "../input/units";
import { apiCertificateSchema, identityProviderName, identityProviderSchema, proxySchema } from "./access-settings";
import { custodyShape } from "./custody-settings";
import { OIDC_OBJECT_ROLES, oidcObjectNames, validateOidc } from "./oidc-settings";
import { productionShape } from "./production-settings";

const { anyMap, boolean, dnsLabel, domain, integer, labels, oneOf, text } = fields;

const availability = oneOf(["HighlyAvailable", "SingleReplica"]);

const capabilities = listOf(
  oneOf(["ImageRegistry", "openshift-samples", "Insights", "baremetal", "Console", "NodeTuning", "Ingress"]),
);

export const taintEffect = oneOf(["NoSchedule", "PreferNoSchedule", "NoExecute"]);

/** `true`, or a time. `false` is the same as leaving it out. */
export const pausedUntil: fields.Field<string | boolean> = field<string | boolean>(
  { type: ["string", "boolean"] },
  (input) => {
    const flag = boolean.safeParse(input);
    if (flag.success) return flag.data;
    // Pulumi reads an unquoted time itself, and hands it on as Go prints it.
    const time = String(input)
      .replace(/^(\S+) (\S+) ([+-]\d\d)(\d\d) \S+$/, "$1T$2$3:$4")
      .replace("+00:00", "Z");
    if (/^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(time) && !Number.isNaN(Date.parse(time))) return time;
    throw new Invalid(`${show(input)} is neither true nor a time such as 2030-01-31T08:00:00Z.`);
  },
);

export function isPaused(until: unknown): boolean {
  return String(until) === "true" || (typeof until === "string" && Date.parse(until) > Date.now());
}

const networkingSchema = section({
  networkType: withDefault(
    oneOf(["OVNKubernetes", "Calico", "OpenShiftSDN", "Other"]),
    "OVNKubernetes",
    "The network plugin.",
  ),
  clusterNetwork: withDefault(
    listOf(cidr),
    ["10.132.0.0/14"],
    "The networks of pods: one, or one per IP family. Each node takes a /23, or a /64.",
  ),
  serviceNetwork: withDefault(listOf(cidr), ["172.31.0.0/16"], "The networks of services: one, or one per IP family."),
  machineNetwork: optional(listOf(cidr), "The networks of nodes. On OpenStack it is 10.0.0.0/16 unless set."),
  allocateNodeCIDRs: optional(
    boolean,
    "Whether Kubernetes gives each node a pod range. Only with `networkType: Other`.",
  ),
  disableMultiNetwork: optional(boolean, "Whether to leave out Multus. Only with `networkType: Other`."),
  mtu: optional(
    integer(576, 9216),
    "The MTU of OVNKubernetes' tunnels, 100 below that of the uplink. It is detected unless set.",
  ),
});

const tolerationSchema = section({
  key: optional(fields.labelKey, "The taint's key."),
  operator: optional(oneOf(["Equal", "Exists"]), "How the value is compared."),
  value: optional(fields.labelValue, "The taint's value."),
  effect: optional(taintEffect, "The taint's effect."),
  tolerationSeconds: optional(integer(0, 1e9), "How long a NoExecute taint is tolerated."),
});

/** The objects that a cluster refers to by name. */
const OBJECT_ROLES = [
  "pullSecret",
  "sshKey",
  "etcdKey",
  "trustBundle",
  "cloudCredentials",
  "signingKey",
  ...OIDC_OBJECT_ROLES,
] as const;

export const clusterShape = {
  name: optional(
    dnsLabel,
    "The name of the HostedCluster. The default is its key, or in a program the resource's name. Set it to rename the key and keep the cluster.",
  ),
  namespace: withDefault(
    dnsLabel,
    "clusters",
    "The namespace of the cluster's objects. It is made if absent, and never deleted.",
  ),
  baseDomain: required(domain, "The cluster's names end in `<cluster>.<baseDomain>`."),
  baseDomainPrefix: optional(domain, "What stands before `baseDomain` in place of the cluster's name, or `none`."),
  release: required(release, "An OpenShift version, which means its multi-architecture image, or a release image."),
  infraID: optional(
    dnsLabel,
    "What marks the cluster's cloud resources. It is derived from project, stack, namespace and name unless set.",
  ),
  pullSecret: optional(pullSecret, "The cluster's pull secret, in place of the stack's."),
  pullSecretFile: fileFor("pullSecret"),
  sshKey: optional(
    sshKeyOrNone,
    "The public keys that may log in to nodes, in place of the stack's, or `false` for none.",
  ),
  sshKeyFile: fileFor("sshKey"),
  generateSshKey: optional(
    boolean,
    "Whether to make a key pair for the nodes. The private key is kept in the cluster's SSH Secret.",
  ),
  controllerAvailabilityPolicy: withDefault(
    availability,
    "HighlyAvailable",
    "Whether the control plane runs on three workers or on one.",
  ),
  infrastructureAvailabilityPolicy: optional(
    availability,
    "The same for the cluster's router and registry, which are single unless set.",
  ),
  fips: withDefault(boolean, false, "Whether the nodes run in FIPS mode."),
  featureSet: optional(
    oneOf(["TechPreviewNoUpgrade", "DevPreviewNoUpgrade"]),
    "An OpenShift feature set. A cluster with one can never be upgraded.",
  ),
  capabilities: optional(
    section({
      enabled: optional(capabilities, "Optional parts of OpenShift to add."),
      disabled: optional(capabilities, "Optional parts of OpenShift to leave out."),
    }),
    "Optional parts of OpenShift.",
  ),
  networking: withDefault(networkingSchema, {}, "The cluster's networks."),
  etcd: withDefault(
    section({
      size: withDefault(size, "8Gi", "The size of each etcd volume."),
      storageClassName: optional(
        fields.objectName,
        "Their StorageClass, in place of the management cluster's default.",
      ),
    }),
    {},
    "The storage of etcd.",
  ),
  nodeSelector: optional(labels, "Labels of the management cluster's nodes on which the control plane may run."),
  tolerations: optional(listOf(tolerationSchema), "Taints of those nodes that the control plane tolerates."),
  labels: optional(labels, "Labels for the HostedCluster."),
  annotations: optional(fields.annotations, "Annotations for the HostedCluster."),
  podLabels: optional(labels, "Labels for the control plane's pods."),
  olmCatalogPlacement: withDefault(oneOf(["management", "guest"]), "management", "Where the operator catalogs run."),
  olmDisableDefaultSources: optional(boolean, "Whether to leave out the default operator catalogs."),
  imageContentSources: optional(
    listOf(
      section({
        source: required(text, "A repository that images name, with no scheme or tag."),
        mirrors: required(listOf(text), "Repositories to try in its place, in order."),
      }),
    ),
    "Mirrors of image repositories.",
  ),
  additionalTrustBundle: optional(certificates, "CA certificates that nodes and the control plane trust, in PEM form."),
  additionalTrustBundleFile: fileFor("additionalTrustBundle"),
  proxy: optional(proxySchema, "The proxy through which the cluster reaches the outside."),
  identityProviders: optional(
    mapOf(identityProviderName, identityProviderSchema),
    "Ways to sign in, by the name that the sign-in page shows. With one, there is no kubeadmin password.",
  ),
  apiCertificates: optional(
    mapOf(dnsLabel, apiCertificateSchema),
    "Certificates that the API serves for other DNS names than those that its nodes use.",
  ),
  ...productionShape,
  kubeAPIServerDNSName: optional(domain, "One more DNS name for the API. You publish it."),
  pausedUntil: optional(
    pausedUntil,
    "`true` or a time: the operator leaves the cluster alone until then, and `up` does not wait for it.",
  ),
  cleanupCloudResources: withDefault(
    boolean,
    true,
    "Whether deleting the cluster also deletes the load balancers and volumes that it made.",
  ),
  protect: withDefault(boolean, false, "Whether deleting the cluster or its keys fails."),
  ...custodyShape,
  ...guestShape,
  objectNames: optional(
    section({
      pullSecret: optional(fields.objectName, "The name in place of `<cluster>-pull-secret`."),
      sshKey: optional(fields.objectName, "The name in place of `<cluster>-ssh-key`."),
      etcdKey: optional(fields.objectName, "The name in place of `<cluster>-etcd-encryption-key`."),
      trustBundle: optional(fields.objectName, "The name in place of `<cluster>-user-ca-bundle`."),
      cloudCredentials: optional(
        fields.objectName,
        "The name in place of `<cluster>-cloud-credentials` or `<cluster>-infra-credentials`.",
      ),
      signingKey: optional(fields.objectName, "The name in place of `<cluster>-signing-key`."),
      ...oidcObjectNames,
    }),
    "Other names for the cluster's Secrets and its trust bundle.",
  ),
  suppliedObjects: optional(
    listOf(oneOf(OBJECT_ROLES)),
    "Which of those objects exist already. They are never written or deleted.",
  ),
  overrides: optional(
    anyMap,
    "Merged over the HostedCluster's spec. Maps merge, lists replace, and `null` removes a field.",
  ),
};

export type ClusterSettings = z.output<z.ZodObject<typeof clusterShape>>;

/** A platform's defaults for keys that are not set. */
export interface PlatformDefaults {
  readonly machineNetwork?: string[];
  /** The operator finds a base domain for a cluster that has none, so `baseDomain` is optional. It is then "". */
  readonly findsBaseDomain?: boolean;
  /** The platform gives the router no load balancer, so a cluster may have `ingress.address`. */
  readonly lacksLoadBalancer?: boolean;
}

const optionalBaseDomain = withDefault(
  fields.textField((input) => input && fields.normalizeDomain(input)),
  "",
  "The cluster's names end in `<cluster>.<baseDomain>`. Without it, the operator chooses a domain.",
);

/** The keys of a cluster on a platform with these defaults. */
export function clusterShapeFor({ findsBaseDomain }: PlatformDefaults = {}): typeof clusterShape {
  return findsBaseDomain
    ? { ...clusterShape, baseDomain: optionalBaseDomain as z.ZodType as typeof domain }
    : clusterShape;
}

/** Refuses overrides of these fields, because the checks and the waits read their keys and would miss an override. */
export function refuseOverridesOf(fields: string[], overrides: object | undefined, validator: Validator): void {
  for (const name of fields.filter((candidate) => validator.valid("overrides") && candidate in (overrides ?? {}))) {
    validator.refuse(`overrides.${name}`, `cannot be overridden. Use the key \`${name}\`.`);
  }
}

export function clusterValidation(
  defaults: PlatformDefaults,
): (settings: ClusterSettings, validator: Validator) => void {
  return (settings, validator) => {
    refuseOverridesOf(["release", "pausedUntil"], settings.overrides, validator);
    if (validator.isMap("networking")) validateNetwork({ ...defaults, ...settings.networking }, validator);
    validateGuest(settings, validator);
    validateIngress(settings, defaults, validator);
    if (validator.valid("generateSshKey") && settings.generateSshKey && settings.sshKey) {
      validator.refuse("generateSshKey", "is set together with sshKey. Keep one of the two.");
    }
    validateOidc(settings, validator);
    const { enabled = [], disabled = [] } = (validator.valid("capabilities") && settings.capabilities) || {};
    for (const both of [...new Set(enabled)].filter((capability) => disabled.includes(capability))) {
      validator.refuse("capabilities", `${both} is both enabled and disabled. Keep one of the two.`);
    }
    if (disabled.includes("Ingress") && !disabled.includes("Console")) {
      validator.refuse("capabilities.disabled", "has Ingress, which Console needs. Disable Console too.");
    }
  };
}

function validateIngress(
  { ingress, networking, capabilities }: ClusterSettings,
  defaults: PlatformDefaults,
  validator: Validator,
): void {
  if (!ingress || !validator.valid("ingress", "networking", "capabilities")) return;
  const { address, certificate } = ingress;
  if ((address || certificate) && capabilities?.disabled?.includes("Ingress"))
    validator.refuse("ingress", "has no effect while the capability Ingress is disabled. Remove one of the two.");
  if (!address) return;
  const { machineNetwork, clusterNetwork, serviceNetwork } = networking;
  const inner = [...clusterNetwork, ...serviceNetwork].find((network) => isInNetwork(address, network));
  const problem = !defaults.lacksLoadBalancer
    ? "is for platforms with no load balancer, and this one has its own. Remove it."
    : machineNetwork && !machineNetwork.some((network) => isInNetwork(address, network))
      ? `${address} is outside networking.machineNetwork, where the nodes announce it. Choose a free address in ${machineNetwork.join(" or ")}.`
      : inner
        ? `${address} lies inside the cluster's own network ${inner}. Choose a free address in the nodes' network.`
        : !serviceNetwork.some((network) => isIpv6(network) === isIpv6(address)) &&
          "is of an IP family that networking.serviceNetwork lacks. Choose one of the other family.";
  if (problem) validator.refuse("ingress.address", problem);
}

export function lacksPullSecret(
  { pullSecret, suppliedObjects }: ClusterSettings,
  validator: Validator,
  at = "",
): boolean {
  return (
    validator.valid(`${at}pullSecret`, `${at}suppliedObjects`) &&
    !pullSecret &&
    !suppliedObjects?.includes("pullSecret")
  );
}

type NamedSchema = Section<Omit<typeof clusterShape, "name"> & { name: typeof dnsLabel }>;

const namedSchemas = new Map<string, NamedSchema>();

/** The schema of `HostedCluster`'s settings. It is cached, since building a schema costs far more than using it. */
export function namedClusterSchema(defaults: PlatformDefaults = {}): NamedSchema {
  const schema =
    namedSchemas.get(JSON.stringify(defaults)) ??
    section({ ...clusterShapeFor(defaults), name: dnsLabel }, clusterValidation(defaults), (settings, validator) => {
      const problem = validator.valid("name", "namespace") && clusterNameProblem(settings.namespace, settings.name);
      if (problem) validator.refuse("name", problem);
      if (lacksPullSecret(settings, validator))
        validator.refuse("pullSecret", "is required. Give it, or list it in suppliedObjects.");
    });
  namedSchemas.set(JSON.stringify(defaults), schema);
  return schema;
}

function validateNetwork(networking: ClusterSettings["networking"], validator: Validator): void {
  const lists = (["clusterNetwork", "serviceNetwork", "machineNetwork"] as const).filter((list) =>
    validator.valid(`networking.${list}`),
  );
  const networks = lists.flatMap((list) =>
    (networking[list] ?? []).map((network, index) => ({ list, network, index })),
  );
  networks.forEach(({ list, network, index }, position) => {
    for (const other of networks.slice(0, Math.min(position, MOST_COMPARED_NETWORKS))) {
      if (cidrsOverlap(network, other.network)) {
        validator.refuse(
          `networking.${list}`,
          `${network} overlaps ${other.network} of ${other.list}. Choose networks that are apart.`,
        );
      } else if (index === 0 && other === networks[0] && isIpv6(network) !== isIpv6(other.network)) {
        validator.refuse(
          `networking.${list}`,
          `starts with another IP family than ${other.list}. Put the same family first in each list.`,
        );
      }
    }
  });
  for (const list of lists) {
    const { length } = networking[list] ?? [""];
    if (length < 1 || length > 2) validator.refuse(`networking.${list}`, `has ${length} networks. Give one or two.`);
  }
  if (!validator.valid("networking.networkType")) return;
  const needs = { allocateNodeCIDRs: "Other", disableMultiNetwork: "Other", mtu: "OVNKubernetes" } as const;
  for (const [key, type] of Object.entries(needs)) {
    if (networking[key as keyof typeof needs] && networking.networkType !== type) {
      validator.refuse(`networking.${key}`, `works only with \`networkType: ${type}\`. Remove it, or change the type.`);
    }
  }
}
