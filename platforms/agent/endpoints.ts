import ipaddr from "ipaddr.js";
import type { HostedCluster } from "../../components/hosted-cluster/hosted-cluster";
import { controlPlaneNamespace } from "../../components/hypershift/names";
import { isInNetwork, isIpv6 } from "../../components/input/addresses";
import { valueAt } from "../../components/input/json";
import { balancerTargets, type LiveService } from "../../components/kubernetes/services";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { DONE, waiting } from "../../components/management/progress";
import { workers } from "../../components/management/requirements";
import type { WaitResult } from "../../components/run/failure";
import type { Arrival } from "./agent-host";
import { interfacesOf } from "./agents";
import { normalizeMac } from "./settings";

/**
 * Waits for the load balancer of a cluster's API. It does not wait for the control plane to be available, since the
 * control plane may need the API's DNS name first.
 */
export async function apiBalancer(cluster: HostedCluster): Promise<WaitResult<string[]>> {
  const { management, clusterName, settings } = cluster;
  // A cluster that a rollout holds back runs already, so its records need not wait for its turn.
  const isHeld = await cluster.hold.holdsObject;
  if (!isHeld && !(await cluster.object.written())) return { ok: true, seen: cluster.paused ? [] : undefined };
  const namespace = controlPlaneNamespace(settings.namespace, clusterName);
  // A control plane that has failed or is paused gets no load balancer, so either case ends this wait too.
  let controlPlane: WaitResult | undefined;
  if (!isHeld) void cluster.controlPlane.then((outcome) => (controlPlane = outcome));
  const waitResult = await management.until<LiveService>({
    subject: `cluster ${clusterName}`,
    shownOn: cluster,
    timeout: { key: "timeouts.controlPlane", duration: management.timeouts.controlPlane },
    of: { apiVersion: "v1", kind: "Service", namespace, name: "kube-apiserver" },
    assess: ([service]) =>
      balancerTargets(service).length > 0 || cluster.paused || controlPlane?.ok === false
        ? DONE
        : waiting(
            "its API has no load balancer yet",
            "a management cluster with no load balancers, such as MetalLB's, needs apiServerAddress",
          ),
  });
  if (controlPlane?.ok === false) return { ok: false, error: controlPlane.error };
  const targets = balancerTargets(waitResult.seen?.[0]);
  return { ...waitResult, seen: targets.length > 0 || cluster.paused ? targets : undefined };
}

/** The addresses of the management cluster's node ports. Cordoning a node for an upgrade does not change the list. */
export async function nodeAddresses(live: Snapshot): Promise<string[]> {
  const all = await live.list({ apiVersion: "v1", kind: "Node" });
  const labelled = all.filter(({ metadata }) => metadata.labels?.["node-role.kubernetes.io/worker"] !== undefined);
  const nodes = labelled.length > 0 ? labelled : await workers(live);
  const ofNode = (node: unknown): string[] => {
    const addresses = (valueAt(node, "status.addresses") ?? []) as { type: string; address: string }[];
    const ofType = (type: string): string[] => addresses.flatMap((found) => (found.type === type ? found.address : []));
    return ofType("ExternalIP").length > 0 ? ofType("ExternalIP") : ofType("InternalIP");
  };
  return nodes.flatMap(ofNode).sort();
}

/**
 * One address of a host per IP family of its cluster. Only addresses in `machineNetwork` count if that is set, and the
 * interface with the declared MAC is preferred.
 */
export function hostAddresses(
  { agent, mac }: Arrival,
  { clusterNetwork, machineNetwork }: { clusterNetwork: string[]; machineNetwork?: string[] },
): string[] {
  const declaredFirst = interfacesOf(agent).toSorted(
    (a, b) => Number(normalizeMac(b.macAddress ?? "") === mac) - Number(normalizeMac(a.macAddress ?? "") === mac),
  );
  const usable = declaredFirst
    .flatMap(({ ipV4Addresses = [], ipV6Addresses = [] }) => [...ipV4Addresses, ...ipV6Addresses])
    .map((withPrefix) => ipaddr.parseCIDR(withPrefix)[0])
    .filter((address) => address.range() !== "linkLocal")
    .map(String)
    .filter((address) => machineNetwork?.some((network) => isInNetwork(address, network)) ?? true);
  const families = new Set(clusterNetwork.map(isIpv6));
  return [...families].flatMap((six) => usable.find((address) => isIpv6(address) === six) ?? []);
}
