import { Resolver } from "node:dns/promises";
import { AGENT } from "../common/assisted-kinds";
import { valueAt } from "../common/json";
import type { AnyObject } from "../common/kubernetes";
import { guestReports } from "./guest-reports";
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
  // Any other address must be a load balancer's, which `isDeadAddress` looks into.
  if (!agents.flatMap(addressesOf).includes(first)) return true;
  const routers = valueAt(cluster.spec, "infrastructureAvailabilityPolicy") === "HighlyAvailable" ? 2 : 1;
  return agents.filter(isNode).flatMap(addressesOf).sort().slice(-routers).includes(first);
}

/** Whether `*.apps` points at no host, and its first address is none of the load balancers that lead to a router. */
export function isDeadAddress(
  agents: AnyObject[],
  published: readonly string[],
  balancers: readonly string[],
): boolean {
  const [first] = published.toSorted();
  const atHosts = agents.flatMap(addressesOf).some((address) => published.includes(address));
  return first !== undefined && !atHosts && !balancers.includes(first);
}

/** The addresses of `*.apps`. There are none to judge without `dns.server`, or behind a CNAME that leaves its zone. */
async function publishedAddresses(cluster: AnyObject, world: World): Promise<string[]> {
  const server = world.fault("dns", "server");
  if (!server || valueAt(cluster.spec, "platform.type") !== "Agent") return [];
  const prefix = valueAt(cluster.spec, "dns.baseDomainPrefix") ?? cluster.metadata.name;
  const domain = [prefix, valueAt(cluster.spec, "dns.baseDomain")].filter(Boolean).join(".");
  const resolver = new Resolver({ timeout: 500, tries: 1 });
  resolver.setServers([server]);
  return resolver.resolve4(`canary-openshift-ingress-canary.apps.${domain}`).catch(() => []);
}

/** The console then never answers, which holds an installation too. `outside-balancer` names the site's own balancer. */
export async function appsLeadNowhere(cluster: AnyObject, world: World): Promise<boolean> {
  const { name, uid } = cluster.metadata;
  const published = await publishedAddresses(cluster, world);
  const outside = world.fault(name, "outside-balancer")?.split(",") ?? [];
  const balancers = [...outside, ...(guestReports.get(uid)?.routerAddresses ?? [])];
  return published.length > 0 && isDeadAddress(await world.all(AGENT), published, balancers);
}

/** What the cluster version operator says while the ingress canary fails. It holds an upgrade, but no installation. */
export async function canaryFault(cluster: AnyObject, world: World): Promise<string | undefined> {
  const published = await publishedAddresses(cluster, world);
  if (published.length === 0) return undefined;
  const passes =
    canaryReachesRouter(cluster, await world.all(AGENT), published) && !(await appsLeadNowhere(cluster, world));
  return passes ? undefined : "Cluster operator ingress is degraded";
}
