import ipaddr from "ipaddr.js";
import type { HostedCluster } from "../../components/hosted-cluster/hosted-cluster";
import { controlPlaneNamespace } from "../../components/hypershift/names";
import { isInNetwork, isIpv6 } from "../../components/input/addresses";
import { valueAt } from "../../components/input/json";
import type { KubeObject } from "../../components/kubernetes/objects";
import type { Snapshot } from "../../components/kubernetes/snapshot";
import { DONE, waiting } from "../../components/management/progress";
import { workers } from "../../components/management/requirements";
import type { WaitResult } from "../../components/run/failure";
import type { Arrival } from "./agent-host";
import { interfacesOf } from "./agents";
import { normalizeMac } from "./settings";

// What a cluster's DNS records point at: addresses, or one other name.

type Service = KubeObject<unknown, { loadBalancer?: { ingress?: { ip?: string; hostname?: string }[] } }>;

function balancerTargets(service: Service | undefined): string[] {
  const entries = service?.status?.loadBalancer?.ingress ?? [];
  const addresses = entries.flatMap(({ ip }) => ip ?? []).sort();
  return addresses.length > 0 ? addresses : entries.flatMap(({ hostname }) => hostname ?? []).slice(0, 1);
}

/** The load balancer of a cluster's API. It comes before the control plane is available, which may need its name. */
export async function apiBalancer(cluster: HostedCluster): Promise<WaitResult<string[]>> {
  const { management, clusterName, settings } = cluster;
  if (!(await cluster.object.written())) return { ok: true, seen: cluster.paused ? [] : undefined };
  const namespace = controlPlaneNamespace(settings.namespace, clusterName);
  // A control plane that has failed gets no load balancer, so its verdict ends this wait too. Nor does a paused one.
  let controlPlane: WaitResult | undefined;
  void cluster.controlPlane.then((outcome) => (controlPlane = outcome));
  const waitResult = await management.until<Service>({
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

/** Where the management cluster's node ports answer. Cordoning a node for an upgrade does not change them. */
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

/** A host's addresses: one per IP family of its cluster, in the machine network or else on the declared interface. */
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
