import { clusterConcerns } from "../components/hosted-cluster/concerns";
import { type Endpoint, endpointsOf, sharedEndpointConcerns } from "../components/hosted-cluster/endpoint-concerns";
import { namespaceConcerns } from "../components/hypershift/namespaces";
import { appsDomain } from "../components/hypershift/names";
import type { PlatformDefaults } from "../components/hosted-cluster/settings";
import { below, type Concern, warning } from "../components/input/concerns";
import { valueAt } from "../components/input/json";
import { clusterNameConcerns } from "../components/mce/cluster-names";
import { engineSchema } from "../components/mce/settings";
import { poolConcerns } from "../components/node-pool/concerns";
import { podNetworkConcerns } from "../components/node-pool/pod-network";
import { type ClusterConfig, clusterName, type CommonConfig, withStackSecrets } from "./schema/stack";

/** What a platform has a cluster take on the management cluster. */
interface Footprint {
  readonly endpoints?: Endpoint[];
  readonly agentNamespace?: string;
}

/** `kubeAPIServerDNSName` must lead to this cluster's API alone, unless a node port tells the clusters apart. */
function withCustomApiName({ kubeAPIServerDNSName: hostname }: ClusterConfig, endpoints: Endpoint[]): Endpoint[] {
  const api = endpoints.find(({ service }) => service === "APIServer");
  if (!hostname || api?.type === "NodePort" || api?.hostname === hostname) return endpoints;
  return [...endpoints, { service: "APIServer", type: "Route", hostname, keyOf: () => "kubeAPIServerDNSName" }];
}

/**
 * HyperShift's `IngressDomain` prefers `appsDomain` for the router, its certificate and its routes. The stack's record
 * does not follow it: the owner of a running cluster has published that name by hand, perhaps in another zone.
 */
function appsDomainConcerns(name: string, cluster: ClusterConfig): Concern[] {
  const own = valueAt(cluster.overrides, "configuration.ingress.appsDomain");
  const published = appsDomain(name, cluster);
  if (!own || typeof own !== "string" || own === published) return [];
  return [
    warning(
      "overrides.configuration.ingress.appsDomain",
      `puts the cluster's routes under ${own}, and the stack's record is \`*.${published}\`. Ingress is not healthy until \`*.${own}\` leads to the same addresses. Publish that yourself, or give a new cluster this name in \`domain\` instead.`,
    ),
  ];
}

/** The concerns that the clusters and pools of any platform can have, each by itself and with each other. */
export function fleetConcerns<Cluster extends ClusterConfig>(
  stack: CommonConfig & { clusters: Record<string, Cluster> },
  defaults?: PlatformDefaults,
  footprintOf: (name: string, cluster: Cluster) => Footprint = () => ({}),
): Concern[] {
  const clusters = Object.entries(stack.clusters).map(([at, cluster]) => {
    const name = clusterName(at, cluster);
    const { endpoints, agentNamespace } = footprintOf(name, cluster);
    const { namespace } = cluster;
    return { key: `clusters.${at}`, name, namespace, agentNamespace, cluster, usualEndpoints: endpoints };
  });
  const usualUpgrade = ["agent", "libvirt"].includes(stack.platform) ? "InPlace" : "Replace";
  const own = clusters.flatMap(({ key, name, cluster }) =>
    below(key, [
      ...clusterConcerns({ ...withStackSecrets(cluster, stack), name }, defaults),
      // On Azure the ingress operator publishes the record.
      ...(stack.platform === "azure" ? [] : appsDomainConcerns(name, cluster)),
      ...podNetworkConcerns(cluster, Object.values(cluster.nodePools), usualUpgrade),
      ...Object.entries(cluster.nodePools).flatMap(([at, pool]) => below(`nodePools.${at}`, poolConcerns(pool))),
    ]),
  );
  const endpoints = clusters.map(({ key, cluster, usualEndpoints }) => [
    key,
    withCustomApiName(cluster, endpointsOf(cluster, usualEndpoints)),
  ]);
  const { source, mce } = stack.management.operator;
  return [
    ...own,
    ...namespaceConcerns(clusters),
    ...sharedEndpointConcerns(Object.fromEntries(endpoints)),
    ...(source === "mce" ? clusterNameConcerns(clusters, mce ?? engineSchema.parse({})) : []),
  ];
}
