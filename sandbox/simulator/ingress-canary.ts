import { Resolver } from "node:dns/promises";
import { AGENT } from "../common/assisted-kinds";
import { valueAt } from "../common/json";
import type { AnyObject } from "../common/kubernetes";
import type { World } from "./world";

function addressesOf(agent: AnyObject): string[] {
  const interfaces = (valueAt(agent, "status.inventory.interfaces") ?? []) as { ipV4Addresses?: string[] }[];
  return interfaces.flatMap(({ ipV4Addresses = [] }) => ipV4Addresses).map((cidr) => cidr.replace(/\/.*/, ""));
}

/**
 * The canary's requests leave the control plane through a proxy that dials the first address alone
 * (support/konnectivityproxy/resolver.go of openshift/hypershift). Some servers never rotate their answers, so the
 * lowest address counts as the first here, and the routers run on the nodes with the highest.
 */
export function canaryReachesRouter(cluster: AnyObject, agents: AnyObject[], published: readonly string[]): boolean {
  const { name, namespace } = cluster.metadata;
  const isNode = (agent: AnyObject): boolean =>
    valueAt(agent, "spec.clusterDeploymentName.namespace") === `${namespace}-${name}` &&
    valueAt(agent, "status.debugInfo.state") === "added-to-existing-cluster";
  const [first = ""] = published.toSorted();
  // Any other address is taken for a load balancer's.
  if (!agents.flatMap(addressesOf).includes(first)) return true;
  const routers = valueAt(cluster.spec, "infrastructureAvailabilityPolicy") === "HighlyAvailable" ? 2 : 1;
  return agents.filter(isNode).flatMap(addressesOf).sort().slice(-routers).includes(first);
}

/** What the cluster version operator says while the ingress canary fails. It holds an upgrade, but no installation. */
export async function canaryFault(cluster: AnyObject, world: World): Promise<string | undefined> {
  const server = world.fault("dns", "server");
  if (!server || valueAt(cluster.spec, "platform.type") !== "Agent") return undefined;
  const prefix = valueAt(cluster.spec, "dns.baseDomainPrefix") ?? cluster.metadata.name;
  const domain = [prefix, valueAt(cluster.spec, "dns.baseDomain")].filter(Boolean).join(".");
  const resolver = new Resolver({ timeout: 500, tries: 1 });
  resolver.setServers([server]);
  const published = await resolver.resolve4(`canary-openshift-ingress-canary.apps.${domain}`).catch(() => []);
  return canaryReachesRouter(cluster, await world.all(AGENT), published)
    ? undefined
    : "Cluster operator ingress is degraded";
}
