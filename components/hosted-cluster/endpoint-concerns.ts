import { isIP } from "node:net";
import { clusterField } from "../hypershift/hosted-cluster-api";
import { isInNetwork } from "../input/addresses";
import { type Concern, refusedIfNew, warning } from "../input/concerns";
import { valueAt } from "../input/json";
import { groupBy } from "../input/lists";
import { networksOf } from "./network-concerns";
import type { ClusterSettings } from "./settings";

type Field = "address" | "port" | "hostname";

/** Where one service of a control plane is published. */
export interface Endpoint {
  readonly service: string;
  readonly type: string;
  readonly address?: string;
  readonly port?: number;
  readonly hostname?: string;
  /** The key, below the cluster, that gives this field. */
  keyOf(field: Field): string;
}

export const USUAL_NODE_PORTS = "30000-32767";

const GUEST_NODE_PORTS = "configuration.network.serviceNodePortRange";

/** The entries of a spec's `services`, which may be unchecked data. */
export function endpointsIn(services: unknown, keyOf: (service: string, field: Field) => string): Endpoint[] {
  return (Array.isArray(services) ? services : []).map((entry: unknown) => {
    const service = String(valueAt(entry, "service"));
    const type = String(valueAt(entry, "servicePublishingStrategy.type"));
    const details = { NodePort: "nodePort", Route: "route", LoadBalancer: "loadBalancer" }[type];
    const text = (field: Field): string | undefined =>
      String(valueAt(entry, `servicePublishingStrategy.${details}.${field}`) ?? "").toLowerCase() || undefined;
    // The port 0 asks for a free one.
    const port = Number(text("port")) || undefined;
    const fields = { address: text("address"), port, hostname: text("hostname") };
    return { service, type, ...fields, keyOf: (field) => keyOf(service, field) };
  });
}

/** A cluster's endpoints: those of its platform, unless `overrides` replace the list. */
export function endpointsOf({ overrides }: Pick<ClusterSettings, "overrides">, usual: Endpoint[] = []): Endpoint[] {
  if (overrides?.services === undefined) return usual;
  return endpointsIn(overrides.services, (service, field) => `overrides.services.${service}.${field}`);
}

/**
 * The node port or hostname that no other endpoint on the management cluster may have. The address does not matter,
 * since a node port is open on every node.
 */
export function exclusivePartOf({ port, hostname, keyOf }: Endpoint): { key: string; thing: string } | undefined {
  if (port) return { key: keyOf("port"), thing: `node port ${port}` };
  return hostname ? { key: keyOf("hostname"), thing: `hostname ${hostname}` } : undefined;
}

export function isInPortRange(port: number, range: string): boolean {
  const [first = 0, last = 0] = range.split("-").map(Number);
  return first <= port && port <= last;
}

/** Nodes cannot reach an outside address that lies in their cluster's pod or service network: they route it inward. */
export function unreachableAddressConcerns(settings: ClusterSettings, key: string, address: string): Concern[] {
  if (!isIP(address)) return [];
  return [...networksOf(settings, "clusterNetwork"), ...networksOf(settings, "serviceNetwork")]
    .filter(({ cidr }) => isInNetwork(address, cidr))
    .map((network) =>
      refusedIfNew(
        key,
        `${address} lies inside the cluster's own ${network.key}, ${network.cidr}, so its nodes cannot reach it. Choose another ${network.key}.`,
      ),
    );
}

/** From 4.21, HyperShift's `validateNodePortPortRange` compares the API's port with the hosted cluster's own range. */
function portConcerns({ overrides }: ClusterSettings, { service, port, keyOf }: Endpoint): Concern[] {
  if (!port) return [];
  const ownRange = String(clusterField(overrides, GUEST_NODE_PORTS) || USUAL_NODE_PORTS);
  const problems = [
    !isInPortRange(port, USUAL_NODE_PORTS) &&
      `${port} is outside ${USUAL_NODE_PORTS}, the node ports of a management cluster whose range nobody has widened. Choose one of those: it cannot change later.`,
    service === "APIServer" &&
      !isInPortRange(port, ownRange) &&
      `Operators from 4.21 refuse the API's port ${port} unless overrides.${GUEST_NODE_PORTS} holds it.`,
  ].filter(Boolean);
  return problems.length > 0 ? [warning(keyOf("port"), problems.join(" "))] : [];
}

/** The concerns about one cluster's endpoints. Their keys are relative to the cluster. */
export function endpointConcerns(settings: ClusterSettings, endpoints = endpointsOf(settings)): Concern[] {
  return endpoints.flatMap((endpoint) => [
    ...portConcerns(settings, endpoint),
    ...unreachableAddressConcerns(settings, endpoint.keyOf("address"), endpoint.address ?? ""),
  ]);
}

/** Every endpoint that shares a node port or a hostname gets a concern, since any of them may be the new one. */
export function sharedEndpointConcerns(endpointsByKey: Record<string, Endpoint[]>): Concern[] {
  const claims = Object.entries(endpointsByKey).flatMap(([cluster, endpoints]) =>
    endpoints
      .flatMap((endpoint) => exclusivePartOf(endpoint) ?? [])
      .map(({ key, thing }) => ({ key: `${cluster}.${key}`, thing })),
  );
  return [...groupBy(claims, ({ thing }) => thing)].flatMap(([thing, rivals]) => {
    const [first, second] = new Set(rivals.map(({ key }) => key));
    return rivals.flatMap(({ key }) => {
      const other = key === first ? second : first;
      if (!other) return [];
      return refusedIfNew(key, `gives the ${thing}, as ${other} does, and only one can have it. Give each its own.`);
    });
  });
}
