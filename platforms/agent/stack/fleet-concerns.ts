import { isIP } from "node:net";
import { boundsOf } from "../../../components/changes/forecast";
import { unreachableAddressConcerns } from "../../../components/hosted-cluster/endpoint-concerns";
import { clusterField } from "../../../components/hypershift/hosted-cluster-api";
import { appsDomain, clusterDomain } from "../../../components/hypershift/names";
import { below, type Concern, refusedIfNew, warning } from "../../../components/input/concerns";
import { clusterName, type StackConfig } from "../../../components/platform/config";
import type { Footprint } from "../../../components/platform/platform";
import { usualAgentNamespace } from "../names";
import { agentNamespaceConcerns } from "../namespace-concerns";
import { publishedEndpoints, apiEndpoint, publishingConcerns } from "../../../components/hosted-cluster/publishing";
import { type AgentClusterConfig, sizeOfPool } from "./cluster-schema";

/** The address or hostname at which nodes reach the API. A load balancer's is unknown until the cluster exists. */
function apiHost(cluster: AgentClusterConfig): string | undefined {
  const endpoint = apiEndpoint(cluster);
  return endpoint?.address ?? endpoint?.hostname;
}

/**
 * The names that hosts must resolve and that the cluster's own records lack, by role. The assisted service looks under
 * `<name>.<baseDomain>` whatever the cluster's domain is, and skips the check if nodes reach the API by an IP address.
 */
export function extraHostNames(
  name: string,
  cluster: AgentClusterConfig,
): Record<"api" | "apps", Record<string, string>> {
  const domain = `${name}.${cluster.baseDomain}`;
  if (isIP(apiHost(cluster) ?? "")) return { api: {}, apps: {} };
  // The endpoint's own name is the user's to publish.
  const starts = ["api", "api-int"].filter((start) => `${start}.${domain}` !== apiHost(cluster));
  const api = Object.fromEntries(starts.map((start) => [`hosts-${start}`, `${start}.${domain}`]));
  const apps = { "hosts-console": `console-openshift-console.apps.${domain}` };
  return {
    api: clusterDomain(name, cluster) === domain ? {} : api,
    apps: appsDomain(name, cluster) === `apps.${domain}` ? {} : apps,
  };
}

/**
 * The extra names are never published to a DNS service, because for a running cluster the user has already made those
 * records by hand.
 */
function hostNameConcerns(name: string, cluster: AgentClusterConfig): Concern[] {
  const { api, apps } = extraHostNames(name, cluster);
  const names = Object.values({ ...api, ...apps }).join(", ");
  if (!names) return [];
  const key = Object.keys(api).length > 0 ? "baseDomainPrefix" : "overrides.configuration.ingress.domain";
  const problem = `hosts install only once they resolve ${names}, which this key keeps out of the cluster's records.`;
  if (!apiHost(cluster))
    return [
      warning(key, `if the API's load balancer has a name and no address, ${problem} Publish them in that case.`),
    ];
  const fix = "Remove it, publish the API at an IP address, or set `dns.provider: manual` and publish what is printed.";
  return [refusedIfNew(key, `${problem} ${fix}`)];
}

/**
 * Mirrors the assisted service's `isDottedDecimalDomain`: hosts do not look up a name that contains an IPv4 address.
 */
function baseDomainConcerns(cluster: AgentClusterConfig): Concern[] {
  const [dotted] = /(\d+\.){3}\d+/.exec(cluster.baseDomain) ?? [];
  if (!dotted || isIP(apiHost(cluster) ?? "")) return [];
  return [
    warning(
      "baseDomain",
      `holds ${dotted}, and hosts refuse to look up such a name. They need to, unless nodes reach the API at an IP address. Write ${dotted.replaceAll(".", "-")}.`,
    ),
  ];
}

/** The ingress operator's canary tries only the first address of `*.apps`, and only a host with a router answers. */
function ingressConcerns(cluster: AgentClusterConfig): Concern[] {
  const pools = Object.values(cluster.nodePools)
    .map((pool) => ({ hosts: Object.keys(pool.hosts).length, bounds: boundsOf(sizeOfPool(pool)) }))
    .filter(({ bounds }) => bounds[1] > 0);
  const published = pools.reduce((sum, { hosts }) => sum + hosts, 0);
  if (cluster.dnsTargets.apps || cluster.ingress?.address || published === 0) return [];
  const policy =
    clusterField(cluster.overrides, "infrastructureAvailabilityPolicy") ?? cluster.infrastructureAvailabilityPolicy;
  const routers = policy === "HighlyAvailable" ? 2 : 1;
  const hostsAreTheNodes = pools.every(({ hosts, bounds }) => bounds.every((nodes) => nodes === hosts));
  if (hostsAreTheNodes && published <= routers) return [];
  const alternative =
    hostsAreTheNodes && published === 2
      ? "or give a new cluster `infrastructureAvailabilityPolicy: HighlyAvailable`"
      : "or to the hosts on which you pin the router";
  return [
    warning(
      "dnsTargets.apps",
      `is not set, so \`*.apps\` points at ${published === 1 ? "the one declared host" : `all ${published} hosts`}, and the router runs on ${routers === 1 ? "one node" : "two nodes"} of the cluster's choice. ` +
        "While the first address has no router, ingress is Degraded and a change of `release` fails. " +
        `Set ingress.address, or set this to a load balancer in front of the nodes, ${alternative}.`,
    ),
  ];
}

function targetConcerns(cluster: AgentClusterConfig): Concern[] {
  const { api = [], apps = [] } = cluster.dnsTargets;
  const usedByNodes = { api: isIP(apiHost(cluster) ?? "") ? [] : api, apps };
  return Object.entries(usedByNodes).flatMap(([key, targets]) =>
    targets.flatMap((target) => unreachableAddressConcerns(cluster, `dnsTargets.${key}`, target)),
  );
}

export function agentFootprint(name: string, cluster: AgentClusterConfig): Footprint {
  const { agentNamespace = usualAgentNamespace(cluster.namespace, name) } = cluster;
  return { endpoints: publishedEndpoints(cluster), otherNamespaces: { agentNamespace } };
}

/** The concerns about the endpoints, DNS records and namespaces of clusters whose nodes are Agents. */
export function agentFleetConcerns(stack: StackConfig<AgentClusterConfig>): Concern[] {
  const hasDnsService = stack.dns !== undefined && stack.dns.provider !== "manual";
  const own = Object.entries(stack.clusters).flatMap(([key, cluster]) =>
    below(`clusters.${key}`, [
      ...publishingConcerns(cluster),
      ...targetConcerns(cluster),
      ...baseDomainConcerns(cluster),
      ...ingressConcerns(cluster),
      ...(hasDnsService ? hostNameConcerns(clusterName(key, cluster), cluster) : []),
    ]),
  );
  const placed = Object.entries(stack.clusters).map(([key, cluster]) => ({
    ...cluster,
    key: `clusters.${key}`,
    name: clusterName(key, cluster),
  }));
  return [...agentNamespaceConcerns(placed), ...own];
}
