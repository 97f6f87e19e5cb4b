import { clusterConcerns } from "../components/hosted-cluster/concerns";
import { type Endpoint, endpointsOf, sharedEndpointConcerns } from "../components/hosted-cluster/endpoint-concerns";
import { disconnectedConcerns, releaseConcerns } from "../components/hosted-cluster/with-mirror";
import { clusterField } from "../components/hypershift/hosted-cluster-api";
import { appsDomain } from "../components/hypershift/names";
import { namespaceConcerns } from "../components/hypershift/namespaces";
import { below, type Concern, warning } from "../components/input/concerns";
import { clusterNameConcerns } from "../components/mce/cluster-names";
import { mceSchema } from "../components/mce/settings";
import { autoscalerConcerns } from "../components/node-pool/autoscaler-concerns";
import { mirrorOf } from "../components/mirror/mirror";
import { poolConcerns } from "../components/node-pool/concerns";
import { podNetworkConcerns } from "../components/node-pool/pod-network";
import { type ClusterConfig, clusterName, type StackConfig, withStackSecrets } from "../components/platform/config";
import type { Platform } from "../components/platform/platform";

/** Adds `kubeAPIServerDNSName` to the endpoints that clusters may not share, unless a node port tells them apart. */
function withCustomApiName({ kubeAPIServerDNSName: hostname }: ClusterConfig, endpoints: Endpoint[]): Endpoint[] {
  const api = endpoints.find(({ service }) => service === "APIServer");
  if (!hostname || api?.type === "NodePort" || api?.hostname === hostname) return endpoints;
  return [...endpoints, { service: "APIServer", type: "Route", hostname, keyOf: () => "kubeAPIServerDNSName" }];
}

/**
 * HyperShift's `IngressDomain` prefers `appsDomain` for the router, its certificate and its routes. The stack's DNS
 * record does not follow `appsDomain`, since a running cluster's owner has published that by hand, perhaps in another
 * zone. So this only warns.
 */
function appsDomainConcerns(name: string, cluster: ClusterConfig): Concern[] {
  const own = clusterField(cluster.overrides, "configuration.ingress.appsDomain");
  const published = appsDomain(name, cluster);
  if (!own || typeof own !== "string" || own === published) return [];
  return [
    warning(
      "overrides.configuration.ingress.appsDomain",
      `puts the cluster's routes under ${own}, and the stack's record is \`*.${published}\`. Ingress is not healthy until \`*.${own}\` leads to the same addresses. Publish that yourself, or give a new cluster this name in \`domain\` instead.`,
    ),
  ];
}

/** All concerns of a valid config: those of each cluster and pool, those between clusters, and the platform's own. */
export function stackConcerns(platform: Platform, stack: StackConfig): Concern[] {
  const schema = platform.schema();
  const mirror = mirrorOf(stack.mirror);
  const clusters = Object.entries(stack.clusters).map(([at, cluster]) => {
    const name = clusterName(at, cluster);
    const { endpoints, otherNamespaces } = schema.footprint?.(name, cluster, stack) ?? {};
    const { namespace } = cluster;
    return { key: `clusters.${at}`, name, namespace, otherNamespaces, cluster, usualEndpoints: endpoints };
  });
  const own = clusters.flatMap(({ key, name, cluster }) =>
    below(key, [
      ...clusterConcerns({ ...withStackSecrets(cluster, stack), name }, schema.cluster.defaults),
      ...disconnectedConcerns(withStackSecrets(cluster, stack), mirror),
      ...Object.entries(cluster.nodePools).flatMap(([at, { release }]) =>
        below(`nodePools.${at}`, releaseConcerns(mirror, release)),
      ),
      ...(schema.publishesDns ? appsDomainConcerns(name, cluster) : []),
      ...autoscalerConcerns(cluster, Object.values(cluster.nodePools)),
      ...podNetworkConcerns(cluster, Object.values(cluster.nodePools), schema.pool.limits.defaultUpgradeType),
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
    ...(source === "mce" ? clusterNameConcerns(clusters, mce ?? mceSchema.parse({})) : []),
    ...schema.concerns(stack),
  ];
}
