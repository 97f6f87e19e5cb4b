import type { z } from "zod";
import { manualDns } from "../../components/dns/manual";
import type { DnsChoice } from "../../components/dns/provider";
import type { ClusterClaim } from "../../components/hosted-cluster/claim";
import type { Attachment, ClusterPlatform, DeclaredCluster } from "../../components/hosted-cluster/platform";
import { servicesFor } from "../../components/hosted-cluster/publishing";
import { deepMerge, valueAt, withoutEmpty } from "../../components/input/json";
import { section, type Section } from "../../components/input/schema";
import { parseSettings, validateSettings } from "../../components/run/component";
import { KUBEVIRT_BACKUP } from "./backup";
import { checkInfraCluster } from "./cluster-checks";
import { kubevirtClusterConcerns } from "./concerns";
import { CREDENTIALS_SUFFIX, InfraCluster } from "./infra-cluster";
import { KUBECONFIG_ENTRY } from "./infra-kubeconfig";
import { checkOperator } from "./operator-checks";
import { lacksApiHostname, NO_API_HOSTNAME, publishingOf, validateKubeVirtPublishing } from "./publishing";
import { exposeRouter } from "./router-balancer";
import { KUBEVIRT_DEFAULTS, type KubeVirtClusterSettings, kubevirtClusterShape, validateWithCluster } from "./settings";
import { KUBEVIRT_CLUSTER_KEYS } from "./spec-keys";
import { patchAnnotation, VM_PATCH_RULE } from "./vm-patch";

const ownSchema: Section<typeof kubevirtClusterShape> = section(kubevirtClusterShape, validateKubeVirtPublishing);

export interface KubeVirtClusterArgs extends Readonly<z.input<typeof ownSchema>> {
  /**
   * What publishes `*.apps` for a cluster with a base domain.
   * @default `manualDns()`, which prints the record
   */
  readonly dns?: DnsChoice;
}

const ADVISORY_CONDITIONS = [
  "ValidKubeVirtInfraNetworkMTU",
  "ValidKubeVirtInfraNetworkPolicyRBAC",
  "KubeVirtNodesLiveMigratable",
];

const infraClusters = new WeakMap<ClusterClaim, InfraCluster>();

/** Where the VMs of the cluster with this claim run. It is absent for a cluster on another platform. */
export function infraClusterOf(claim: ClusterClaim): InfraCluster | undefined {
  return infraClusters.get(claim);
}

/** The `platform` of a HostedCluster whose nodes are KubeVirt VMs. */
export function kubevirtCluster({
  dns = { provider: manualDns() },
  ...args
}: KubeVirtClusterArgs = {}): ClusterPlatform {
  const own = parseSettings(ownSchema, args, "kubevirtCluster");
  return {
    spec: () => ({ platform: { type: "KubeVirt" } }),
    defaults: KUBEVIRT_DEFAULTS,
    backup: KUBEVIRT_BACKUP,
    rules: KUBEVIRT_CLUSTER_KEYS.rules,
    annotations: patchAnnotation(own.vmPatch),
    annotationRules: [VM_PATCH_RULE],
    advisoryConditions: [...ADVISORY_CONDITIONS, ...(own.externalDnsDomain ? ["ExternalDNSReachable"] : [])],
    async checkNew(live, report, key, settings) {
      if (settings && lacksApiHostname(settings)) report.error(`${key}.overrides.services`, NO_API_HOSTNAME);
      await checkOperator(live, report, key, settings ?? {}, own.externalDnsDomain);
    },
    forCluster: (cluster) => platformFor(cluster, own, dns),
  };
}

function platformFor(cluster: DeclaredCluster, own: KubeVirtClusterSettings, dns: DnsChoice): Partial<ClusterPlatform> {
  const { name, key, settings, claim } = cluster;
  const { baseDomain } = settings;
  validateSettings({ ...settings, ...own }, validateWithCluster, key);
  const infra = new InfraCluster(cluster, own);
  infraClusters.set(claim, infra);
  // The router is on node ports unless the cluster has none, or publishes it in another way.
  const hasNodePorts =
    !settings.capabilities?.disabled?.includes("Ingress") &&
    !valueAt(settings.overrides, "operatorConfiguration.ingressOperator.endpointPublishingStrategy");
  const makesBalancer = baseDomain && hasNodePorts && own.routerLoadBalancer === "create";
  const kubeconfig = own.infraCluster?.kubeconfig;
  const credentials: Attachment = {
    role: "cloudCredentials",
    suffix: CREDENTIALS_SUFFIX,
    kind: "Secret",
    type: "Opaque",
    data: kubeconfig ? { [KUBECONFIG_ENTRY]: kubeconfig } : undefined,
  };
  return {
    spec(nameOf) {
      const context = {
        services: servicesFor(publishingOf(name, own)),
        credentialsSecret: own.infraCluster && nameOf(credentials),
      };
      const ofKeys = withoutEmpty(KUBEVIRT_CLUSTER_KEYS.write({ ...own, baseDomain }, context));
      return deepMerge({ platform: { type: "KubeVirt", kubevirt: {} } }, ofKeys);
    },
    leftToDo:
      baseDomain && hasNodePorts && !makesBalancer
        ? "give its router a load balancer and point its `*.apps` name at that"
        : undefined,
    exposeRouter: makesBalancer ? (guest) => (infra.ingress = exposeRouter(infra, guest, dns)) : undefined,
    concerns: (parsed) => kubevirtClusterConcerns(name, { ...parsed, ...own }),
    check: (existing) => checkInfraCluster(infra, existing),
  };
}
